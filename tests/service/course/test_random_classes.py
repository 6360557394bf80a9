"""Random classes hand in on each course site, and get their marks back in its sheet."""

import csv
import io
import random
import re
import uuid
import zipfile
from collections import Counter
from dataclasses import dataclass, replace
from types import SimpleNamespace

import pytest

from arena.service.access import ORGANISER
from arena.service.tournaments.creation import start_tournament
from arena.service.tournaments.entering.doubts import credit
from arena.service.tournaments.marks import gradebook
from arena.service.tournaments.marks.of_students import marks_of
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report
from tests.support.classes.course import BOT, enrol, save

pytestmark = pytest.mark.slow

NAMES = [
    *[("Wei", "Zhang"), ("Ada", "Abara"), ("Ada", "Zhang"), ("Zoë", "O'Brien-Li"), ("Chris", "Null"), ("伟", "张")],
    *[("Иван", "Петров"), ("محمد", "حسن"), ("Thị Hà", "Nguyễn"), ("प्रिया", "शर्मा"), ("민준", "김"), ("Zhang", "Wei")],
]
GROUPS = ["Owls", "Team 1.1", "Team 11", "Сквад", "R&D"]


@dataclass
class Student:
    number: int
    first: str
    last: str
    group: str
    old: str
    """What a teacher has already put in their cell."""
    mark: str | None = None

    def __post_init__(self):
        self.name, self.login, self.id = f"{self.first} {self.last}", f"u_{self.number}x", f"00{self.number + 400}"
        self.email = f"{self.login}@example.edu"


def bot(mark):
    return f"# mark {mark}\n{BOT['lowest']}"


def canvas(rng, students, senders):
    files, numbers = {}, iter(range(9000, 9999))
    for sender in senders:
        name = re.sub(r"[\s,.'&-]", "", (sender.group or sender.last + sender.first).lower())
        start, addition = (
            f"{name}_{sender.number + 100}",
            rng.choice(["", "-1", f"-{uuid.UUID(int=rng.getrandbits(128))}"]),
        )
        if addition and rng.random() < 0.5:
            files[f"{start}_{next(numbers)}_bot.py"] = bot(99)
        files[f"{start}_{next(numbers)}_bot{addition}.py"] = bot(sender.mark)
    headings = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Essay (1)", "President (2)"]
    rows = [
        [f"{each.last}, {each.first}", each.number + 100, each.id, each.login, "A", "7.50", each.old]
        for each in students
    ]
    return files, [headings, ["    Points Possible", "", "", "", "", "20.00", "100.00"], *rows], 6


def moodle(rng, students, senders):
    blind, files = rng.random() < 0.4, {}
    for sender in senders:
        # A group's number is also some participant's.
        owner = f"{sender.group.replace('&', '')}_{GROUPS.index(sender.group) + 1}" if sender.group else None
        owner = owner or f"{'Participant' if blind else sender.name.replace(chr(39), '')}_{sender.number}"
        files[f"{owner}_assignsubmission_file/bot.py"] = bot(sender.mark)
    table = [
        [
            "Identifier",
            "Full name",
            "Email address",
            "Status",
            "Group",
            "Grade",
            "Maximum grade",
            "Last modified (grade)",
        ]
    ]
    for each in students:
        status = "Submitted for grading" if each.mark else "No submission"
        table.append([f"Participant {each.number}", each.name, each.email, status, each.group, each.old, "100.00", "-"])
    dropped = {1, 2} if blind else set()
    dropped |= set() if students[0].group else {4}
    return files, [[cell for at, cell in enumerate(row) if at not in dropped] for row in table], 5 - len(dropped)


def blackboard(rng, students, senders):
    files = {}
    for sender in senders:
        for hour, mark in [(9, 99), (16, sender.mark)][rng.randrange(2) :]:
            stem = f"HW_1_{sender.login}_attempt_2027-03-01-{hour:02}-20-11"
            files |= {f"{stem}.txt": f"Name: {sender.name} ({sender.login})\n", f"{stem}_bot.py": bot(mark)}
    headings = ["Last Name", "First Name", "Username", "Student ID", "President [Total Pts: 100 Score] |4"]
    cells = [each.old or ("Needs Grading" if each.mark else "") for each in students]
    return (
        files,
        [headings, *([s.last, s.first, s.login, s.id, cell] for s, cell in zip(students, cells, strict=True))],
        4,
    )


def brightspace(rng, students, senders):
    files = {"index.html": ""}
    for sender in senders:
        for time, mark in [("1001 AM", 99), ("915 PM", sender.mark)][rng.randrange(2) :]:
            files[f"{sender.number}-93 - {sender.name} - Mar 1, 2027 {time}/bot.py"] = bot(mark)
    headings = ["OrgDefinedId", "Username", "Last Name", "First Name", "President Points Grade <Numeric MaxPoints:100>"]
    rows = [[f"#{each.id}", f"#{each.login}", each.last, each.first, each.old, "#"] for each in students]
    return files, [[*headings, "End-of-Line Indicator"], *rows], 4


def gradescope(rng, students, senders):
    files, metadata = {}, "---\n"
    for sender in senders:
        files[f"export/submission_{sender.number}/bot.py"] = bot(sender.mark)
        metadata += f"submission_{sender.number}:\n  :submitters:\n"
        for each in [each for each in students if each is sender or (each.group and each.group == sender.group)]:
            metadata += f"  - :name: {each.name}\n    :sid: '{each.id}'\n"
        metadata += rng.choice(["", "...\n"])
    rows = [[each.name, each.id, each.old] for each in students]
    return files | {"export/submission_metadata.yml": metadata}, [["Name", "SID", "President"], *rows], 2


def classroom(rng, students, senders):
    files = {f"hw-submissions/hw-gh-{sender.number}/bot.py": bot(sender.mark) for sender in senders}
    rows = [[each.id, f"gh-{each.number}", each.name, each.old] for each in students]
    return files, [["identifier", "github_username", "name", "President"], *rows], 3


def random_class(rng, with_groups):
    students = [
        Student(
            number,
            *rng.choice(NAMES),
            rng.choice(GROUPS) if with_groups else "",
            rng.choice([""] * 6 + ["85.00", "EX"]),
        )
        for number in range(1, rng.randint(8, 14))
    ]
    by_work = {}
    for student in students:
        by_work.setdefault(student.group or student.number, []).append(student)
    senders = []
    for mark, members in enumerate(by_work.values(), start=10):
        if not senders or rng.random() < 0.75:
            senders.append(rng.choice(members))
            for member in members:
                member.mark = str(mark)
    return students, senders


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def mark_by_their_files(home, monkeypatch):
    """No match is played. Each bot's first line says what it earns, so a mark shows whose file was graded."""

    def mark_of(digest):
        with zipfile.ZipFile(home.blobs.fetch(digest)) as bundle:
            return bundle.read("bot.py").split()[2].decode()

    def report(*asked):
        standings = [
            row.model_copy(update={"mark": mark_of(row.digest)}) for row in tournament_report(*asked).standings
        ]
        return SimpleNamespace(state="finished", standings=standings)

    def graded(own):
        entry = own.work.entry
        return replace(own, state="graded", earned=None, mark=mark_of(entry.version.digest)) if entry else own

    monkeypatch.setattr(gradebook, "tournament_report", report)
    monkeypatch.setattr(
        gradebook, "marks_of", lambda *asked: {who: graded(own) for who, own in marks_of(*asked).items()}
    )


@pytest.mark.parametrize("seed", [*range(6), 29])
@pytest.mark.parametrize("site", [canvas, moodle, blackboard, brightspace, gradescope, classroom])
def test_each_student_gets_their_own_mark_or_is_listed(local_contest, tmp_path, monkeypatch, site, seed):
    rng, home = random.Random(f"{site.__name__} {seed}"), local_contest.home
    with_groups = seed % 2 and site in (canvas, moodle, gradescope)
    students, senders = random_class(rng, with_groups)
    files, table, column = site(rng, students, senders)
    # No roster, a whole one, or one that lacks some of the class.
    if on_roster := [each for each in students if rng.random() < (0, 1, 0.7)[seed // 2 % 3]]:
        rows = [[each.name, each.id, each.email, each.login, each.group] for each in on_roster]
        enrol(home, as_csv([["Name", "Student ID", "Email", "Login", "Team"], *rows]))
    request = TournamentRequest(name="President", format="gauntlet", marks=["0=1", "missing=0"])
    _, found = start_tournament(home, request, download=save(tmp_path / "sent.zip", files))
    assert len(found.entries) == len(senders)

    mark_by_their_files(home, monkeypatch)
    separator, encoding = ("\t", "utf-16") if site is blackboard else (",", "utf-8-sig")
    sheet = as_csv(table, delimiter=separator)
    filled = gradebook.fill_sheet(home, "President", sheet.encode(encoding))
    before, after = (
        list(csv.reader(io.StringIO(text), delimiter=separator)) for text in (sheet, filled.data.decode(encoding))
    )
    report, first, namesakes = (
        filled.report,
        len(table) - len(students),
        Counter(frozenset(s.name.split()) for s in students),
    )
    for row, student in enumerate(students, start=first):
        cell, after[row][column] = after[row][column], before[row][column]
        if cell != before[row][column]:
            assert (student.old, cell) == ("", student.mark or "0"), student
            continue
        held = row + 1 in [each.row for each in report.undecided]
        labels = (student.name, str(student.number))
        assert held or any(each.startswith(labels) for each in report.without_entry + report.in_doubt), student
        # Listing everyone would pass too, so whoever the files do tell apart must have their mark.
        unknown = (site is canvas and with_groups) or (
            site is brightspace and namesakes[frozenset(student.name.split())] > 1
        )
        assert student.old or not student.mark or unknown, student
    assert after == before
    assert report.rejections == []


@pytest.mark.parametrize("site", [canvas, moodle, brightspace])
def test_a_namesake_whom_the_roster_lacks_gives_their_mark_to_nobody_else(local_contest, tmp_path, monkeypatch, site):
    home, students = local_contest.home, [Student(1, "Wei", "Zhang", "", ""), Student(2, "Wei", "Zhang", "", "", "70")]
    files, table, column = site(random.Random(0), students, students[1:])
    enrol(home, f"Name,Student ID,Email\nWei Zhang,{students[0].id},{students[0].email}\n")
    request = TournamentRequest(name="President", format="gauntlet", marks=["0=1"])
    start_tournament(home, request, download=save(tmp_path / "sent.zip", files))
    mark_by_their_files(home, monkeypatch)

    def filled():
        result = gradebook.fill_sheet(home, "President", as_csv(table).encode())
        return [row[column] for row in csv.reader(io.StringIO(result.data.decode()))][-2:], result.report

    cells, report = filled()
    if site is not brightspace:
        assert (cells, len(report.mistaken)) == (["", "70"], 1)
        return
    assert (cells, len(report.in_doubt)) == (["", ""], 2)
    credit(home, ORGANISER, "entry:1", [students[0].id], "President")
    assert filled()[0] == ["70", ""]
