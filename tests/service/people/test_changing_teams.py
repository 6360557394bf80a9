"""Work stays with those who did it, whatever becomes of their team."""

import pytest

from arena.service.access import ORGANISER
from arena.service.accounts import users
from arena.service.accounts.teams import list_teams, move_bot
from arena.service.operations.erasure import erase
from arena.service.reports.bots import get_bot

pytestmark = pytest.mark.slow

TEAMS = "Name,Student ID,Login,Team\nDan Diaz,1,dan,Red\nEve Eng,2,eve,Red\nGus Gray,3,gus,Green\n"


def teams(room):
    return [(each.name, each.members) for each in list_teams(room.home, ORGANISER)]


def test_a_moment_in_the_wrong_team_changes_nothing(room):
    room.enrol(TEAMS)
    room.contest.submit("own", by="ada")
    room.team("Red", "ada")
    assert room.sources("dan") == set()
    room.team(None, "ada")
    assert (get_bot(room.home, "own").owner, room.sources("ada")) == ("ada", {"own@1"})
    assert erase(room.home, "ada").bots == ["own"]


@pytest.mark.parametrize("how", ["emptied", "without teams"])
def test_lab_groups_are_explained_and_undone(room, how):
    alone = TEAMS.replace("Red", "").replace("Green", "")
    room.enrol(alone)
    room.contest.submit("before", by="dan")
    assert "from now on" in room.enrol(TEAMS, apply=False).about_teams
    room.enrol(TEAMS)
    room.contest.submit("meanwhile", by="eve")
    assert "stay in theirs" in room.enrol("Student ID\n1\n2\n", apply=False).about_teams
    room.enrol(alone) if how == "emptied" else room.enrol("Student ID\n1\n2\n3\n", teams=False)
    assert [get_bot(room.home, bot).owner for bot in ("before", "meanwhile")] == ["dan", "eve"]
    assert (teams(room), room.sources("eve")) == ([], {"meanwhile@1"})


def test_a_student_who_changes_teams_keeps_his_mark_and_upload(room):
    room.enrol(TEAMS)
    room.contest.submit("red", by="dan")
    room.contest.submit("green", "crash", by="gus")
    room.grade()
    room.team("Green", "dan")
    room.contest.submit("red", by="eve")
    room.contest.submit("green", by="gus")
    assert [(row.mark, row.student_id) for row in room.rows("hw", "dan")] == [("80", "1 2")]
    assert room.sources("dan") == {"red@1", "green@2"}
    assert room.sheet("Student ID,Team,Mark\n1,Green,\n2,Red,\n3,Green,\n") == ["80", "80", "40"]


def test_the_mark_goes_to_those_who_were_in_the_team_at_the_upload(room):
    room.enrol(TEAMS)
    room.contest.submit("red", by="dan")
    room.team("Green", "eve")
    room.team("Red", "gus")
    room.grade()
    assert [room.marks(name) for name in ("dan", "eve", "gus")] == [["80"], ["80"], []]


@pytest.mark.parametrize("repeater", ["", "Dan Diaz,1,dan,Red\n"], ids=["all new", "one takes the course again"])
def test_next_years_team_of_the_same_name_is_another_team(room, repeater):
    room.enrol(TEAMS)
    room.contest.submit("old", by="eve")
    room.grade()
    (*_, nia) = room.enrol(f"Name,Student ID,Login,Team\n{repeater}Nia New,7,nia,Red\n").changes
    assert "not the earlier one" in nia.details[0]
    room.contest.submit("new", by="nia")
    assert (room.sources("nia"), room.rows("hw", "nia"), room.sources("eve")) == ({"new@1"}, [], {"old@1"})


def test_a_later_roster_keeps_its_teams_and_can_rename_one(room):
    room.enrol(TEAMS)
    room.contest.submit("green", by="gus")
    room.enrol(TEAMS.replace("Green", "Lime") + "Nia New,7,nia,red\n")
    assert teams(room) == [("Red", ["dan", "eve", "nia"]), ("Lime", ["gus"])]
    assert get_bot(room.home, "green").owner == "Lime"


def test_two_who_worked_alone_share_only_what_their_team_makes(room):
    for name in ("ada", "bob"):
        room.contest.submit(f"{name}-hw1", by=name)
    room.team("Pair", "ada", "bob")
    room.contest.submit("ours", by="ada")
    assert (room.sources("ada"), room.sources("bob")) == ({"ada-hw1@1", "ours@1"}, {"bob-hw1@1", "ours@1"})


def test_a_teams_bots_stop_while_all_its_members_are_disabled(room):
    room.enrol(TEAMS)
    room.contest.submit("red", by="dan")
    room.contest.submit("green", by="gus")
    for name in ("dan", "gus"):
        users.disable_user(room.home, name, "")
    assert list(room.contest.board()) == ["red"]
    room.team("Green", "eve")
    assert list(room.contest.board()) == ["green"]
    users.enable_user(room.home, "dan")
    assert set(room.contest.board()) == {"red", "green"}


def test_erasing_takes_a_persons_own_versions_out_of_a_shared_bot(room):
    room.contest.submit("ace", by="ada")
    room.contest.submit("other", by="bob")
    room.team("Pair", "ada", "bob")
    move_bot(room.home, ORGANISER, "ace", "Pair")
    room.contest.submit("ace", by="ada")
    files = len(room.home.blobs.digests())
    erased = erase(room.home, "ada")
    assert (erased.bots, erased.versions, erased.shared) == ([], ["ace@1"], ["ace"])
    assert (room.sources("bob"), len(room.home.blobs.digests())) == ({"other@1", "ace@2"}, files - 2)
    assert room.contest.board()["ace"].version == 2
