import stat
import zipfile

import pytest

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.accounts.extensions import set_extension
from arena.service.ladders.ladders import set_deadline
from arena.service.tournaments.creation import start_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import list_tournaments, tournament_report
from tests.support.classes.course import BOT, CANVAS_GRADEBOOK, CLASSROOM_ROSTER, enrol, save, zipped

CODE = BOT["lowest"]
zipped_or_not = pytest.mark.parametrize("suffix", ["", ".zip"])


@pytest.fixture
def home(local_contest):
    return local_contest.home


def take(home, download, **options):
    """What was found, its entries by name, and the files of each that was stored."""
    _, found = start_tournament(home, TournamentRequest(name="hw", **options), download=download)
    files = {}
    for row in tournament_report(home, "hw", ORGANISER).standings:
        if row.digest:
            with zipfile.ZipFile(home.blobs.fetch(row.digest)) as bundle:
                files[row.bot] = {name: bundle.read(name).decode("latin-1") for name in bundle.namelist()}
    return found, {entry.bot: entry for entry in found.entries}, files


@zipped_or_not
def test_canvas(home, tmp_path, suffix):
    enrol(home, CANVAS_GRADEBOOK)
    sent = {
        "abaraada_101_9001_bot.py": "an earlier try",
        "abaraada_101_9004_bot-1.py": CODE + "open('weights-2.txt')",
        "abaraada_101_9002_card_count-2.py": "helper",
        "abaraada_101_9003_weights-2.txt": "1 2 3",
        "abaraada_101_9005_Report.PDF": "%PDF",
        "brandtzoë_LATE_102_9006_hw-1.zip": zipped({"hw/bot.py": CODE, "hw/util.py": "old", "__MACOSX/._x": ""}),
        "brandtzoë_LATE_102_9007_util.py": "new",
        "chencai_103_text.html": "<p>I could not upload it</p>",
        "team_7_555_9009_main.py": CODE,
        "LATE_anon_Xy3Z9_9010_bot.py": CODE,
        "index.html": "",
    }
    found, entries, files = take(home, save(tmp_path / f"submissions{suffix}", sent))
    assert (found.site, found.sent_nothing) == ("Canvas", ["ddiaz"])
    assert found.ignored == ["index.html (no student's name is on it)"]
    assert {name: (each.account, each.student_id, each.late) for name, each in entries.items()} == {
        "aabara": ("aabara", "00417", False),
        "zbrandt": ("zbrandt", "00418", True),
        "cchen": ("cchen", "00419", False),
        "team_7": (None, "555", False),
        "anon_Xy3Z9": (None, "anon_Xy3Z9", True),
    }
    assert files["aabara"] == {
        "bot.py": CODE + "open('weights-2.txt')",
        "card_count.py": "helper",
        "weights-2.txt": "1 2 3",
    }
    assert entries["aabara"].set_aside == ["bot.py (an earlier copy)", "Report.PDF (a report)"]
    assert files["zbrandt"] == {"bot.py": CODE, "util.py": "new"}
    assert (entries["cchen"].problem, entries["cchen"].set_aside) == (
        "There is no bot in it.",
        ["text.html (typed into Canvas)"],
    )


@zipped_or_not
@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(home, tmp_path, suffix, joint):
    enrol(home, "Name,Team\nAda Abara,\nZoë Brandt,Blue\nCai Chen,Blue\nDan Diaz,\n")
    sent = {
        f"Ada Abara_7001_assignsubmission_file{joint}my_bot.zip": zipped({"bot.py": CODE}),
        f"Ada Abara_7001_assignsubmission_file{joint}report.docx": "",
        f"Ada Abara_7001_assignsubmission_onlinetext{joint}onlinetext.html": "Hello",
        f"Blue_12_assignsubmission_file{joint}bot.py": CODE,
        f"Blue_12_assignsubmission_file{joint}model.zip": zipped({"policy.pth": ""}),
    }
    found, entries, files = take(home, save(tmp_path / f"GAMES-President-88{suffix}", sent))
    assert (found.site, found.sent_nothing) == ("Moodle", ["Dan Diaz"])
    assert {name: each.account for name, each in entries.items()} == {"Ada Abara": "Ada Abara", "Blue": "Blue"}
    assert (entries["Ada Abara"].student_id, entries["Ada Abara"].set_aside) == (
        "7001",
        ["onlinetext (typed into Moodle)", "report.docx (a report)"],
    )
    assert {name: set(each) for name, each in files.items()} == {
        "Ada Abara": {"bot.py"},
        "Blue": {"bot.py", "model.zip"},
    }


GRADESCOPE_METADATA = """\
---
submission_1:
  :submitters:
  - :name: Ada A.
    :sid: 00417
    :email: ada@example.edu
  :created_at: 2020-03-01 17:00:01.000000000 Z
submission_2:
  :submitters:
  - :name: Zoë Brandt
    :sid: '00418'
  - :name: Cai Chen
    :sid:
    :email: cai@example.edu
  :created_at: 2020-03-01 12:30:00.000000000 -08:00
  :score: 0.0
"""


@zipped_or_not
def test_gradescope(home, tmp_path, suffix):
    enrol(home, "Name,SID,Email,Team\nAda Abara,417,,\nZoë Brandt,00418,,Blue\nCai Chen,00419,CAI@example.edu,Blue\n")
    set_deadline(home, ORGANISER, "main", "2020-03-01 17:00", "UTC")
    set_extension(home, "main", "Blue", "2020-03-01 21:00")
    sent = {
        "submission_metadata.yml": GRADESCOPE_METADATA,
        "submission_1/bot.py": CODE,
        "submission_2/src/bot.py": CODE,
    }
    export = {f"assignment_5_export/{name}": text for name, text in sent.items()}
    found, entries, files = take(home, save(tmp_path / f"export{suffix}", export), ladder="main")
    assert (found.site, found.sent_nothing, len(found.ignored)) == ("Gradescope", [], 1)
    assert {name: (each.student_id, each.late) for name, each in entries.items()} == {
        "Ada Abara": ("417", True),
        "Blue": ("00418 00419", False),
    }
    assert files["Blue"] == {"bot.py": CODE}


@pytest.mark.parametrize("name", ["hw-1-submissions", "hw-1-submissions.zip", "renamed", "renamed.zip"])
def test_github_classroom(home, tmp_path, name):
    enrol(home, CLASSROOM_ROSTER)
    sent = {
        f"{'hw-1-submissions/' * (name == 'renamed.zip')}hw-1-{who}/{file}": text
        for who in ("ada-a", "blue-jays")
        for file, text in {"bot.py": CODE, ".git/HEAD": "ref: refs/heads/main"}.items()
    }
    found, entries, files = take(home, save(tmp_path / name, sent))
    assert (found.site, found.sent_nothing) == ("GitHub Classroom", ["00420"])
    assert {name: each.student_id for name, each in entries.items()} == {"ada-a": "00417", "Blue Jays": "00418 00419"}
    assert files["ada-a"] == {"bot.py": CODE}


@pytest.mark.parametrize(
    ("sent", "names"),
    [
        (
            {"class/ada.py": CODE, "class/bob/bot.py": CODE, "class/cat.zip": zipped({"bot.py": CODE})},
            {"ada", "bob", "cat"},
        ),
        ({"hw_1_2_ada.py": CODE, "hw_1_2_bob.py": CODE}, {"hw_1_2_ada", "hw_1_2_bob"}),
        ({"bot.py": CODE, "old.py": CODE, "older.py": CODE}, {"sent"}),
        ({"agent.py": CODE, "tools/count.py": "", "cards.py": ""}, {"sent"}),
    ],
)
def test_a_plain_zip_is_a_class_or_one_bot(home, tmp_path, sent, names):
    found, _, files = take(home, save(tmp_path / "sent.zip", sent))
    assert (found.site, set(files)) == (None, names)


def test_a_name_that_fits_two_students_gives_neither_the_other_ones_row(home, tmp_path):
    enrol(home, "Name,Email\nAda Abara,a1@example.edu\nCai Chen,c1@example.edu\nCai Chen,c2@example.edu\n")
    sent = {f"{name}_assignsubmission_file/bot.py": CODE for name in ("Ada Abara_1", "Ada Abara_2", "Cai Chen_3")}
    found, _, _ = take(home, save(tmp_path / "sent", sent))
    assert [each.account for each in found.entries] == [None, None, None]


def test_one_students_bad_files_break_only_their_entry(home, tmp_path):
    (tmp_path / "secret.py").write_text(CODE)
    path = save(
        tmp_path / "sent.zip",
        {
            "a_101_1_bot.py": CODE,
            "b_102_2_bot.zip": "not a zip",
            "c_103_3_one.zip": zipped({"bot.py": CODE}),
            "c_103_4_two.zip": zipped({"bot.py": CODE}),
            "d_104_5_bot.zip": zipped({"../bot.py": CODE}),
            "d_104_6_util.py": "",
        },
    )
    with zipfile.ZipFile(path, "a") as archive:
        link = zipfile.ZipInfo("e_105_7_bot.py")
        link.external_attr = stat.S_IFLNK << 16
        archive.writestr(link, str(tmp_path / "secret.py"))
    _, entries, files = take(home, path)
    assert set(files) == {"a"}
    for name, cause in {"b": "not one", "c": "more than one archive", "d": "leaves the bundle", "e": "outside"}.items():
        assert cause in entries[name].problem
        assert str(home.path) not in entries[name].problem


def test_a_dry_run_or_a_damaged_download_leaves_nothing(home, tmp_path):
    path = save(tmp_path / "sent.zip", {"a_101_1_bot.py": CODE})
    _, found = start_tournament(home, TournamentRequest(), download=path, dry_run=True)
    assert (found.tournament, found.entries[0].files) == ("sent", ["bot.py"])
    stored = home.blobs.digests()
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ArenaError, match=r"sent\.zip cannot be opened"):
        start_tournament(home, TournamentRequest(), download=path)
    assert (list_tournaments(home, ORGANISER), len(stored)) == ([], 8)


def test_teams_whose_names_differ_only_in_punctuation_are_not_confused(home, tmp_path):
    enrol(home, "Name,Team\nAda Abara,Team 1.1\nBob Birch,TEAM 1.1.\nCai Chen,Team 11\n")
    sent = {f"hw-submissions/hw-{team}/bot.py": CODE for team in ("team-1-1", "team-11", "team11")}
    found, _, _ = take(home, save(tmp_path / "sent", sent))
    assert ([each.account for each in found.entries], found.sent_nothing) == (["Team 1.1", "Team 11", None], [])


@pytest.mark.parametrize(
    ("heading", "sender", "tie"),
    [("ID", 101, ("Team 11", False)), ("ID", 777, (None, False)), ("Number", 777, ("Team 11", True))],
)
def test_a_stripped_team_name_yields_to_an_id_and_is_otherwise_listed(home, tmp_path, heading, sender, tie):
    enrol(home, f"Student,{heading},SIS User ID,Section,Team\nAda Abara,101,1001,A,Team 11\n")
    found, _, _ = take(home, save(tmp_path / "sent", {f"team11_{sender}_9001_bot.py": CODE}))
    assert [(each.account, each.by_name) for each in found.entries] == [tie]
