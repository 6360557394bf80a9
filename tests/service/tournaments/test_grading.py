import pytest

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER, STRANGER, Actor
from arena.service.assignments.releasing import release
from arena.service.ladders.ladders import set_deadline
from arena.service.scheduling.agendas import Requests
from arena.service.tournaments.agenda import TournamentPlay, retry_tournament
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.entering.late_entries import add_entries
from arena.service.tournaments.feedback import entrants_reports
from arena.service.tournaments.marking import set_late, set_marks
from arena.service.tournaments.marks.gradebook import fill_sheet
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.publishing import publish_tournament
from arena.service.tournaments.reports import tournament_report
from tests.support.classes.course import BOT, CANVAS_GRADEBOOK, MOODLE_WORKSHEET, enrol, save
from tests.support.classes.people import member
from tests.support.contest import write_bot

pytestmark = pytest.mark.slow

CANVAS = {
    "abaraada_101_1_bot.py": BOT["lowest"],
    "brandtzoë_LATE_102_2_bot.py": BOT["lowest"],
    "chencai_103_3_bot.py": BOT["crash"],
}
SCHEME = ["0=40", "0.01=72.5", "late=-10%", "broken=10"]


def grade(contest, download=None, **options):
    options = {"name": "President", "format": "gauntlet", "matches": 2, "deals": 2, "mirror": False} | options
    create_tournament(contest.home, TournamentRequest(**options), download=download)
    return rows(contest)


def rows(contest):
    contest.run(TournamentPlay())
    return {row.bot: row for row in tournament_report(contest.home, "President", ORGANISER).standings}


def test_a_canvas_gradebook_gains_the_marks_and_nothing_else(local_contest, tmp_path):
    home = local_contest.home
    grade(local_contest, save(tmp_path / "sent.zip", CANVAS))
    with pytest.raises(ArenaError, match="no marks yet"):
        fill_sheet(home, "President", CANVAS_GRADEBOOK.encode())
    set_marks(home, "President", SCHEME)
    filled = fill_sheet(home, "President", CANVAS_GRADEBOOK.encode())
    expected = (
        CANVAS_GRADEBOOK.replace("17.50,,", "17.50,72.5,")
        .replace("EX,,", "EX,65.25,")
        .replace('"12.00",,', '"12.00",10,')
    )
    assert filled.data == expected.encode()
    assert (filled.report.column, filled.report.filled, filled.report.without_entry) == (
        "President (7002)",
        3,
        ["Dan Diaz"],
    )

    set_marks(home, "President", [*SCHEME, "missing=0"])
    again = fill_sheet(home, "President", filled.data)
    assert (again.data, [(each.row, each.old, each.new) for each in again.report.undecided]) == (
        filled.data,
        [(6, "5", "0")],
    )
    assert fill_sheet(home, "President", filled.data, accept=["6"]).data == expected.replace(",,5,", ",,0,").encode()
    other = fill_sheet(home, "President", "Name;Room\r\nZoë Brandt;1\r\nCy Chen;2\r\nAda Abara\r\n".encode("cp1252"))
    assert other.data.decode("cp1252") == "Name;Room;Mark\r\nZoë Brandt;1;65,25\r\nCy Chen;2;\r\nAda Abara;;72,5\r\n"
    assert (other.report.without_entry, other.report.not_in_sheet) == (["Cy Chen"], ["chencai"])
    for column, message in (("Presidnet", r"name one of: Essay \(7001\), President"), ("ID", "who the students are")):
        with pytest.raises(ArenaError, match=message):
            fill_sheet(home, "President", CANVAS_GRADEBOOK.encode(), column)
    set_marks(home, "President", [*SCHEME[:-1], "broken=15"])
    assert fill_sheet(home, "President", filled.data).data == expected.replace('"12.00",10,', '"12.00",15,').encode()


def test_a_moodle_group_fills_each_members_row_and_not_the_participant_with_its_number(local_contest, tmp_path):
    sent = {
        "Blue_12_assignsubmission_file/bot.py": BOT["lowest"],
        "Participant_7003_assignsubmission_file/bot.py": BOT["crash"],
    }
    grade(local_contest, save(tmp_path / "sent", sent), marks=["0=55"])
    filled = fill_sheet(local_contest.home, "President", MOODLE_WORKSHEET.encode())
    assert [line.split(",")[-3] for line in filled.data.decode().splitlines()] == ["Grade", "55", "55", "0", ""]
    assert filled.data.startswith(MOODLE_WORKSHEET.splitlines()[0].encode())


def test_a_student_sees_their_own_mark_and_report_alone(local_contest, tmp_path):
    home = local_contest.home
    enrol(home, CANVAS_GRADEBOOK)
    grade(local_contest, save(tmp_path / "sent", CANVAS | {"diazdan_104_4_bot.py": BOT["sly"]}), marks=SCHEME)
    assert "Mark" not in entrants_reports(home, "President", member(home, "zbrandt"))["zbrandt.txt"]
    release(home, Actor(organiser=True), "President", anyway=True, show_matches=False)
    ((name, text),) = entrants_reports(home, "President", member(home, "zbrandt")).items()
    assert (name, text.splitlines()[:4]) == (
        "zbrandt.txt",
        ["President: zbrandt (00418)", "", "Mark: 65.25", "72.5, less 10% for being late"],
    )
    assert "aabara" not in text
    assert "illegal move. Not public yet." in entrants_reports(home, "President", Actor(organiser=True))["ddiaz.txt"]
    set_late(home, "President", "00418", False)
    publish_tournament(home, "President")
    for actor, seen in ((member(home, "zbrandt"), {("72.5", "00418", False)}), (STRANGER, set())):
        shown = {(row.mark, row.student_id, row.late) for row in tournament_report(home, "President", actor).standings}
        assert shown == seen | {(None, None, None)}


def test_late_and_corrected_entries_play_the_same_deals_and_change_no_other_result(contest, tmp_path):
    home = contest.home
    enrol(home, CANVAS_GRADEBOOK)
    before = grade(contest, save(tmp_path / "sent", CANVAS), marks=SCHEME)
    found = add_entries(home, "President", write_bot(tmp_path, "mended"), "cchen")
    assert [(each.bot, each.action) for each in found.entries] == [("cchen", "replace")]
    with pytest.raises(ArenaError, match="once it has finished"):
        add_entries(home, "President", write_bot(tmp_path, "another"))
    rows(contest)
    newer = save(tmp_path / "newer.zip", CANVAS | {"diazdan_LATE_104_4_bot.py": BOT["lowest"]})
    assert [each.action for each in add_entries(home, "President", newer).entries] == ["keep", "keep", "keep", "add"]
    after = rows(contest)
    assert {(row.score, row.matches) for row in after.values()} == {(before["aabara"].score, 2)}
    assert [(after[name].mark, after[name].version) for name in ("cchen", "ddiaz")] == [("72.5", 2), ("65.25", 1)]
    assert after["aabara"] == before["aabara"]
    assert all(match.secret for match in contest.matches(purpose="tournament"))
    assert len(contest.matches(purpose="tournament")) == 8


def test_a_gauntlet_from_a_ladder_knows_who_was_late_and_who_was_broken(local_contest):
    contest, home = local_contest, local_contest.home
    enrol(home, CANVAS_GRADEBOOK)
    contest.queue("ace", by="aabara")
    contest.queue("oops", "crash", by="aabara")
    contest.queue("cub", "crash", by="cchen")
    set_deadline(home, ORGANISER, "main", "2020-01-01", "UTC")
    contest.submit("zed", owner="zbrandt", late=True)
    found = grade(contest, marks=SCHEME)
    assert {name: (row.student_id, row.mark) for name, row in found.items()} == {
        "ace": ("00417", "72.5"),
        "zed": ("00418", "65.25"),
        "cub": ("00419", "10"),
    }
    contest.queue("cub", owner="cchen", late=True)
    contest.run(Requests())
    add_entries(home, "President", "cub")
    assert (rows(contest)["cub"].mark, rows(contest)["cub"].late) == ("65.25", True)


def test_marks_that_come_after_the_end_can_have_the_borderline_play_more(local_contest, tmp_path):
    sent = {"near.py": BOT["lowest"], "far.py": BOT["passer"]}
    near = grade(local_contest, save(tmp_path / "sent", sent), matches=14, precision=3, deals=1)["near"]
    set_marks(local_contest.home, "President", [f"{near.score:.3f}=60"])
    assert {name: row.borderline for name, row in rows(local_contest).items()} == {"near": True, "far": False}
    assert retry_tournament(local_contest.home, "President").state == "running"
    assert {name: row.matches for name, row in rows(local_contest).items()} == {"near": 14, "far": 12}
    assert retry_tournament(local_contest.home, "President").state == "finished"
