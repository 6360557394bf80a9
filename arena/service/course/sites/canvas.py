"""Canvas, as its source has it: `content_zipper.rb`, `attachment.rb` and `gradebook_importer.rb`."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.service.course.hand_ins import HandIn, looks_like_a_bot, start_of
from arena.service.course.headings import Table
from arena.service.course.identity import Identity, squashed
from arena.service.course.sites.site import (
    Mark,
    MarkColumn,
    Objection,
    Site,
    Sorted,
    headings_not_first,
    misfits,
    number,
)
from arena.service.course.unpacking import ARCHIVES, REPORTS, SCRIPTS, is_folder

_ENDING = r"_(?:(?P<file>[1-9]\d*)_(?P<own>.+)|(?P<typed>text|link)\.html)"
# Canvas puts a name in lower case, and keeps only its letters and digits.
_NAME = r"(?P<name>[^\sA-Z@.,()]*?)_(?P<late>(?i:late)_)?"
_FILES = [
    re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+){_ENDING}"),
    # A group's name may end in a small number, so a long id is looked for first.
    re.compile(rf"{_NAME}(?P<id>[1-9]\d{{2,}}){_ENDING}"),
    re.compile(rf"{_NAME}(?P<id>[1-9]\d*){_ENDING}"),
]
_RESENT = re.compile(
    r"(.+?)-(?:[1-9]\d?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})((?:\.[A-Za-z][A-Za-z0-9]*)*\.[A-Za-z0-9]*|)"
)
_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
_TEST_STUDENT = ("studenttest", "teststudent")


class Canvas(Site):
    key, name, example = "canvas", "Canvas", "lastfirst_101_9001_bot.py"
    column_example = "Title (501)"
    excused = "EX"

    def sort_download(self, folder: Path, items: Sequence[Path]) -> Sorted | None:
        read = {item: next(filter(None, (form.fullmatch(item.name) for form in _FILES)), None) for item in items}
        named = {item: parts for item, parts in read.items() if parts and not is_folder(item)}
        found, students = Sorted(against=_evidence_against(list(named.values()))), dict[str, HandIn]()
        for item, parts in sorted(named.items(), key=lambda each: int(each[1]["file"] or 0)):
            if parts["name"] in _TEST_STUDENT:
                found.set_aside[item] = "Canvas's test student sent it"
                continue
            person = Identity(name=parts["name"], canvas=parts["id"])
            hand_in = found.owners[item] = students.setdefault(parts["id"], HandIn(person.label, [person]))
            hand_in.late |= bool(parts["late"])
            if parts["typed"] or not parts["own"].strip("."):
                hand_in.set_aside.append(f"{item.name.rpartition('_')[2]} (typed into Canvas)")
                continue
            if parts["own"] in hand_in.sent:
                hand_in.set_aside.append(f"{parts['own']} (an earlier copy)")
            hand_in.sent[parts["own"]] = item
        for hand_in in students.values():
            _restore_names(hand_in)
        if len({each.name for each in students.values()}) == 1 and any(map(_has_several_bots, students.values())):
            found.doubt = f"then several bots would be the one entry of {next(iter(students.values())).name!r}"
        return found if named else None

    def sheet_columns(self, table: Table) -> dict[str, int] | None:
        own_id = table.column("ID")
        if own_id is None or table.column("Section") is None or table.column("Student", "LastName") is None:
            return None
        # A list that somebody made can have these three headings too, and its ID is then the student id.
        if table.column("SIS User ID", "SIS Login ID") is None and not any(map(_ASSIGNMENT.fullmatch, table.headings)):
            return None
        return {fact: at for fact, at in table.columns.items() if at != own_id} | {"canvas": own_id}

    def read_row(self, facts: dict[str, str]) -> dict[str, str] | None:
        name = squashed(facts.get("name") or facts.get("last", "") + facts.get("first", ""))
        # The rows about assignments, such as Points Possible, have no id.
        has_id = any(facts.get(fact) for fact in ("canvas", "student_id", "login"))
        return facts if has_id and (name not in _TEST_STUDENT or facts.get("student_id")) else None

    def rows_of(self, table: Table, rows: Mapping[int, Identity], sent: Sequence[Identity]) -> dict[int, list[int]]:
        by_id = defaultdict[str, list[int]](list)
        for row, student in rows.items():
            by_id[student.canvas].append(row)
        return {index: by_id[sender.canvas] for index, sender in enumerate(sent) if sender.canvas.isdigit()}

    def mark_columns(self, table: Table) -> list[MarkColumn]:
        names = table.column("Student", "LastName")
        points = next((row for row in table.below if squashed(table.text(row, names)) == "pointspossible"), None)
        maximums = [table.text(points, at) if points else "" for at in range(len(table.headings))]
        return [
            MarkColumn(at, title[1], number(maximums[at]))
            for at, heading in enumerate(table.headings)
            if (title := _ASSIGNMENT.fullmatch(heading)) and "read only" not in maximums[at]
        ]

    def objections(self, table: Table, column: MarkColumn, marks: Mapping[int, Mark]) -> dict[int, list[Objection]]:
        found, groups = defaultdict[int, list[Objection]](list), _groups(table, marks)
        for row, mark in marks.items():
            if mark.missing and groups:
                found[row].append(
                    Objection(
                        f"the download is by group, such as {groups[0]!r}, and names only one member of each. If this "
                        "student is in a group, Canvas would give this mark to all of it"
                    )
                )
            if mark.text and number(mark.text) is None:
                found[row].append(Objection("Canvas takes a word only if the assignment's grading scheme has it"))
            found[row] += misfits(self, column, mark.text or "", may_exceed=True)
        return found

    def advice(self, table: Table, marks: Mapping[int, Mark]) -> list[str]:
        advice = ["In Canvas, open Grades, choose Import, and check the changes that it shows."]
        if _groups(table, marks):
            advice.append(
                "Canvas gives each row's mark to the student's whole group, so the last row wins. If members have "
                'different marks, first tick "Assign grades to each student individually" in the assignment.'
            )
        return [*advice, "An anonymous assignment takes no marks until you post its grades."]

    def rejections(self, table: Table) -> list[str]:
        found = headings_not_first(table)
        if table.column("Student", "LastName") != 0:
            found.append("Its columns must stay in the order that Canvas gave them.")
        if table.grid.separator not in ",;" or not table.grid.encoding.startswith("utf_8"):
            found.append("It must be saved as CSV UTF-8.")
        return found


def _evidence_against(files: Sequence[re.Match[str]]) -> str | None:
    numbers = Counter(parts["file"] for parts in files if parts["file"])
    if repeated := [each for each, count in numbers.items() if count > 1]:
        return f"several files have the number {repeated[0]}"
    ids = Counter(user for user, _ in {(parts["id"], parts["name"]) for parts in files})
    return next((f"several names have the id {user}" for user, count in ids.items() if count > 1), None)


def _has_several_bots(hand_in: HandIn) -> bool:
    return "bot.py" not in hand_in.sent and sum(map(looks_like_a_bot, hand_in.sent.values())) > 1


def _restore_names(hand_in: HandIn) -> None:
    """Canvas calls a file that was sent again bot-1.py. A numbered file that the code names, or one of a set, stays."""
    earlier = {name: _earlier_names(name) for name in hand_in.sent}
    if all(len(names) == 1 for names in earlier.values()):
        return
    code = "".join(
        start_of(path) for name, path in hand_in.sent.items() if not name.lower().endswith(ARCHIVES + REPORTS)
    )
    shared, restored, sent_as = Counter(names[-1] for names in earlier.values()), dict[str, Path](), dict[str, str]()
    for name, names in earlier.items():
        is_one_of_a_set = shared[names[-1]] > 1 and not name.lower().endswith((*SCRIPTS, *ARCHIVES, *REPORTS))
        own = next((each for each in names[:-1] if each in code), name if is_one_of_a_set else names[-1])
        if own in sent_as:
            hand_in.set_aside.append(f"{sent_as[own]} (an earlier copy)")
        restored[own], sent_as[own] = hand_in.sent[name], name
    hand_in.sent = restored


def _earlier_names(name: str) -> list[str]:
    """The name itself, and then without each of Canvas's additions in turn."""
    parts = _RESENT.fullmatch(name)
    return [name, *(_earlier_names(parts[1] + parts[2]) if parts else ())]


def _groups(table: Table, marks: Mapping[int, Mark]) -> list[str]:
    """A group's files bear its name and one member's id, where a student's own bear the name that the sheet has."""
    names = [table.columns.get(fact) for fact in ("name", "last", "first")]
    return [
        mark.sent_as
        for row, mark in marks.items()
        if mark.sent_as
        and sorted(squashed(mark.sent_as)) != sorted(squashed(" ".join(table.text(row, at) for at in names)))
    ]
