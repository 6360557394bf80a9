"""An account is a student's only if a roster made it, or the organiser says so."""

import pytest
from sqlalchemy import delete

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.accounts import users
from arena.service.accounts.signing_in import finish_reset, reset_holder
from arena.service.course import merging
from arena.service.operations.erasure import erase, plan_erasure
from arena.store.accounts import Credential
from tests.support.classes.course import BOT
from tests.support.classes.people import member
from tests.support.cli import arena

pytestmark = pytest.mark.slow

ROSTER = "Name,Student ID,Login,Team\nGina Green,11,ggreen,Red\nRob Rossi,12,rrossi,Red\n"
PASSWORD = "a long password"


def secret(change):
    return change.link.partition("=")[2]


def let_links_run_out(home):
    with home.db.write() as session:
        session.execute(delete(Credential))


def test_a_roster_never_touches_a_staff_account(room):
    users.add_user(room.home, "boss", organiser=True)
    let_links_run_out(room.home)
    roster = "Name,Email\nBo Sanders,boss@students.example.edu\n"
    for choice in ("boss", "2=boss"):
        with pytest.raises(ArenaError, match=r"staff account|not clear which"):
            room.enrol(roster, link=[choice])
    (change,) = room.enrol(roster).changes
    assert (reset_holder(room.home, secret(change)), change.could_be) == ("boss-2", [])
    users.set_role(room.home, "boss-2", assistant=True)
    let_links_run_out(room.home)
    again = room.enrol(roster)
    assert (again.changes, again.skipped) == ([], ["boss-2 (staff here)"])


def test_a_stranger_with_a_students_login_gets_nothing_until_the_organiser_links_them(room):
    room.contest.submit("theirs", by="ggreen")
    gina = room.enrol(ROSTER).changes[0]
    assert (gina.account, [each.choice for each in gina.could_be]) == ("ggreen-2", ["2=person:1"])
    room.contest.submit("red", by="rrossi")
    room.grade(bots=["red"])
    assert (room.sources("ggreen"), room.rows("hw", "ggreen")) == ({"theirs@1"}, [])
    with pytest.raises(ArenaError, match=r"fits several people.*account ggreen\).*account ggreen-2"):
        room.contest.queue("late", owner="ggreen")

    merging.link(room.home, ORGANISER, "ggreen", "11")
    assert (room.sources("ggreen"), room.marks("ggreen")) == ({"theirs@1", "red@1"}, ["80"])
    assert [each.name for each in users.list_users(room.home).items] == ["ggreen", "rrossi"]
    assert [each.details for each in room.enrol(ROSTER).changes] == [["gets a new link"]]

    merging.unlink(room.home, ORGANISER, "ggreen")
    assert (room.sources("ggreen"), room.rows("hw", "ggreen")) == ({"theirs@1"}, [])
    assert room.enrol(ROSTER).changes[0].account == "ggreen-2"
    assert (room.sources("ggreen-2"), room.marks("ggreen-2")) == ({"red@1"}, ["80"])


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("choice", ["2=person:1", "2=ggreen"])
def test_a_roster_links_the_account_that_its_preview_offered(room, earlier, choice):
    room.contest.submit("theirs", by="ggreen")
    if earlier:
        room.enrol(ROSTER)
    assert room.enrol(ROSTER, link=[choice]).changes[0].account == "ggreen"
    assert {each.name: each.student_id for each in users.list_users(room.home).items} == {
        "ggreen": "11",
        "rrossi": "12",
    }


def test_a_chosen_name_puts_no_mark_in_a_students_row(room):
    room.contest.submit("Rob Rossi", by="rob.rossi")
    room.grade()
    sheet = "Name,Email,Login,Mark\nRob Rossi,rob.rossi@example.edu,rob.rossi,\n"
    assert room.sheet(sheet) == [""]
    room.enrol(sheet, link=["rob.rossi"])
    assert room.sheet(sheet) == ["80"]


def test_erasing_an_account_takes_only_its_own_and_lists_that_first(room):
    room.contest.submit("theirs", by="bob")
    room.grade(files={"bob.py": BOT["lowest"], "ada.py": BOT["random"]})
    plan = plan_erasure(room.home, "bob")
    assert plan.lines[1:] == ["Account: bob", "Bots: theirs"]
    erase(room.home, plan.person)
    assert {row.bot: row.mark for row in room.rows()} == {"bob": "80", "ada": "80"}
    assert plan_erasure(room.home, "bob").entries == ["hw: bob"]


def test_two_people_become_one_unless_their_ids_differ(room):
    changes = room.enrol(ROSTER, teams=False).changes
    finish_reset(room.home, secret(changes[0]), PASSWORD)
    room.contest.submit("first", by="ggreen")
    room.contest.submit("second", by="gina")
    with pytest.raises(ArenaError, match="differ in their student id"):
        merging.merge(room.home, ORGANISER, "ggreen", "rrossi")
    with pytest.raises(ArenaError, match="already uses the account ggreen"):
        merging.link(room.home, ORGANISER, "gina", "Gina Green")
    assert merging.merge(room.home, ORGANISER, "gina", "ggreen").ids == ["11", "ggreen"]
    assert room.sources("gina") == {"first@1", "second@1"}
    assert [each.name for each in users.list_users(room.home).items] == ["rrossi", "gina"]


@pytest.mark.parametrize(
    "later",
    [
        "Name,ID\nNew Student,1\n",
        "Name,ID,Email\nWei Zhang,9,wei@example.edu\n",
        "Name\nWei Zhang\n",
    ],
    ids=["an id that only counts rows", "an address that is used again", "a namesake"],
)
def test_a_row_that_could_be_someone_else_waits_for_a_choice(room, later):
    room.enrol("Name,ID,Email\nWei Zhang,1,wei@example.edu\nWei Zhang,2,wz@example.edu\n")
    result = room.enrol(later)
    assert (result.changes, result.questions[0].could_be[0].choice) == ([], "2=person:1")
    assert [each.action for each in room.enrol(later, link=["2=new"]).changes] == ["add"]


def test_a_student_who_is_known_from_a_file_finds_their_mark_once_the_roster_comes(room):
    room.grade(files={"greengina_101_1_bot.py": BOT["lowest"], "rossirob_102_2_bot.py": BOT["crash"]})
    room.enrol('Student,ID,SIS Login ID,Section\n"Green, Gina",101,ggreen,A\n"Rossi, Rob",999,rrossi,A\n')
    assert (room.marks("ggreen"), room.marks("rrossi")) == (["80"], [])


@pytest.mark.parametrize("links", ["/dev/full", "missing/links.csv"])
def test_a_roster_changes_nothing_if_its_links_cannot_be_saved(room, tmp_path, links):
    (roster := tmp_path / "roster.csv").write_text(ROSTER)
    done = arena("users", "import", roster, "--links", tmp_path / links, "--yes", status=1)
    assert "cannot be written" in done.stderr
    assert users.list_users(room.home).items == []


def test_lost_links_can_be_given_again(room):
    first = room.enrol(ROSTER).changes
    finish_reset(room.home, secret(first[0]), PASSWORD)
    (again,) = room.enrol(ROSTER, new_links=True).changes
    assert reset_holder(room.home, secret(again)) == member(room.home, "rrossi").name
