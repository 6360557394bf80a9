"""A name is for display. It decides nothing where it could be someone else's, and is private if it came from a file."""

import pytest

from arena.records import replay_file
from arena.records.errors import ArenaError
from arena.service.access import ORGANISER, STRANGER
from arena.service.bots.renaming import rename_bot
from arena.service.cheating.field import field_of
from arena.service.reports.bots import list_bots
from arena.service.reports.matches import list_matches, replay_data
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.entering.doubts import credit, list_doubts
from arena.service.tournaments.entering.late_entries import add_entries
from arena.service.tournaments.feedback import entrants_reports
from arena.service.tournaments.marking import set_late
from arena.service.tournaments.publishing import publish_tournament, release_deals
from arena.service.tournaments.reports import tournament_report
from arena.service.views import MatchFilter
from tests.support.classes.course import BOT, save

pytestmark = pytest.mark.slow

NAMESAKES = "Name,Student ID,Login\nWei Zhang,501,wz1\nWei Zhang,502,wz2\n"
CANVAS = {"zhangwei_101_1_bot.py": BOT["lowest"], "zhangwei_102_2_bot.py": BOT["lowest"]}


def test_marking_a_namesake_late_asks_which(room):
    room.enrol(NAMESAKES)
    room.grade(files={"wz1.py": BOT["lowest"], "wz2.py": BOT["lowest"]})
    with pytest.raises(ArenaError, match=r"Which do you mean: entry:1 \(wz., 50.\) or entry:2"):
        set_late(room.home, "hw", "Wei Zhang", True)
    set_late(room.home, "hw", "502", True)
    assert (room.marks("wz1"), room.marks("wz2")) == (["80"], ["72"])


def test_a_file_that_fits_two_students_is_nobodys_until_the_organiser_decides(room):
    room.enrol(NAMESAKES)
    files = {"Wei Zhang.py": BOT["lowest"]}
    assert "nobody's until you choose" in room.grade(files=files).entries[0].note
    sheet = "Student ID,Name,Mark\n501,Wei Zhang,\n502,Wei Zhang,\n"
    (doubt,) = list_doubts(room.home, ORGANISER)
    assert (list(doubt.could_be), room.sheet(sheet), room.sources("wz1")) == (["person:1", "person:2"], ["", ""], set())
    credit(room.home, ORGANISER, doubt.work, ["wz1"], "hw")
    credit(room.home, ORGANISER, doubt.work, ["wz2"], "hw")
    assert add_entries(room.home, "hw", save(room.contest.folder / "again", files)).entries[0].action == "keep"
    assert (list_doubts(room.home, ORGANISER), room.sheet(sheet)) == ([], ["", "80"])
    assert (room.sources("wz1"), room.sources("wz2")) == (set(), {"hw:Wei Zhang@1"})


@pytest.mark.parametrize(
    "files", [CANVAS, {f"Wei Zhang_{number}_assignsubmission_file/bot.py": BOT["lowest"] for number in (7001, 7002)}]
)
def test_namesakes_with_no_roster_are_two_owners_in_an_audit(room, files):
    room.grade(files=files)
    with room.home.db.read() as session:
        assert len({each.side for each in field_of(session, None, "hw").members.values()}) == 2


def test_a_bot_that_takes_a_classmates_login_gets_neither_her_report_nor_her_penalty(room):
    room.enrol("Name,Login\nAda Abara,ada\nBob Birch,bob\n")
    room.contest.submit("ace", by="ada")
    room.contest.submit("bee", by="bob")
    room.grade()
    rename_bot(room.home, ORGANISER, "bee", "ada")
    reports = entrants_reports(room.home, "hw", ORGANISER)
    assert {name: text.splitlines()[0] for name, text in reports.items()} == {
        "ada.txt": "hw: ace",
        "bob.txt": "hw: ada",
    }
    with pytest.raises(ArenaError, match="Which do you mean"):
        set_late(room.home, "hw", "ada", True)


def public_text(home):
    matches = list_matches(home, MatchFilter(), actor=STRANGER).items
    replays = [replay_file.decode(replay_data(home, each.id)).bots for each in matches]
    assert replays
    return repr([tournament_report(home, "hw", STRANGER), list_bots(home, STRANGER), matches, replays]).lower()


def test_names_from_a_course_sites_files_are_published_only_if_the_organiser_asks(room):
    home = room.home
    room.grade(files=CANVAS)
    release_deals(home, "hw")
    publish_tournament(home, "hw")
    add_entries(home, "hw", save(room.contest.folder / "late", CANVAS | {"zhanglei_103_3_bot.py": BOT["random"]}))
    room.contest.run(TournamentPlay())
    assert "zhang" not in public_text(home)
    assert [row.bot[:6] for row in tournament_report(home, "hw", STRANGER).standings] == ["entry-"] * 3
    assert {row.bot for row in room.rows()} == {"zhangwei", "zhangwei-2", "zhanglei"}
    publish_tournament(home, "hw", names=True)
    assert "entry-" not in public_text(home)
