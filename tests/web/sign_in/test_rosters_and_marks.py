import json
from contextlib import closing
from datetime import timedelta
from functools import partial

import pytest

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.accounts import users
from arena.service.assignments import decisions, releasing
from arena.service.home import Home
from arena.service.lti import links, marks
from arena.service.lti.keys import public_keys, rotate_key
from arena.service.lti.rosters import import_members
from arena.service.operations.backup import back_up
from arena.service.operations.restore import restore
from arena.store.base import now
from tests.support.classes.course import enrol
from tests.support.cli import arena
from tests.support.outside.stand_ins import GRADES, LEARNER, SCORE_SCOPE, CourseSite

pytestmark = pytest.mark.slow


@pytest.fixture
def later(monkeypatch):
    """Moves the sender's clock to so many seconds from now, and stops it there."""
    start = now().replace(microsecond=0) + timedelta(seconds=5)
    return lambda seconds: monkeypatch.setattr(marks, "now", lambda: start + timedelta(seconds=seconds))


@pytest.fixture
def marked(course):
    for name in ("ada", "bob"):
        course.site.add(name, email=f"{name}@example.edu")
    import_members(course.tie().home, ORGANISER, 1)
    course.mark(ada="80", bob="55")
    return course


def test_a_roster_comes_through_all_its_pages_with_a_preview(course):
    enrol(course.tie().home, "Name,Student ID\nAda Abara,417\nWei Zhang,418\n")
    course.site.add("ada", ["Learner"], lis_person_sourcedid="417")
    course.site.add("wei", name="Wei Zhang")
    course.site.add("gone", status="Inactive")
    course.site.add("trial", [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"])
    for number in range(110):
        course.site.add(f"private-{number}")
    preview = import_members(course.home, ORGANISER, 1, dry_run=True)
    assert (len(preview.changes), len(users.list_users(course.home).items)) == (110, 2)
    assert preview.skipped == ["Tia Teacher (instructor)", "gone (not active)", "trial (test student)"]
    # A name may be one that its user chose, so someone has to say that it is the same student.
    (question,) = preview.questions
    applied = import_members(course.home, ORGANISER, 1, (question.could_be[0].choice,))
    assert [each.link for each in applied.changes] == [None] * 110
    assert [course.me(user)["student_id"] for user in ("ada", "wei")] == ["417", "418"]
    del course.site.members["ada"]
    again = import_members(course.home, ORGANISER, 1)
    assert (again.changes, again.unchanged, again.absent) == ([], 111, ["Ada Abara"])


def test_no_request_goes_to_an_address_that_is_not_registered(marked):
    with closing(CourseSite("")) as elsewhere:
        marked.site.next_page = elsewhere.url
        for number in range(60):
            marked.site.add(f"student-{number}")
        with pytest.raises(ArenaError, match="not at a registered address"):
            import_members(marked.home, ORGANISER, 1)
        marked.site.claims = {GRADES: {"lineitem": f"{elsewhere.url}/7/lineitem"}}
        marked.follow("teacher")
        marked.release()
        assert (marked.send(), elsewhere.asked) == ({"ada": "failed", "bob": "failed"}, [])


def test_released_marks_and_later_changes_are_sent_but_no_draft(marked, later):
    later(0)
    assert (marked.send(), marked.site.grades) == ({"ada": "no mark", "bob": "no mark"}, {})
    marked.release()
    assert (marked.send(), marked.site.grades) == ({"ada": "sent", "bob": "sent"}, {"ada": 16, "bob": 11})
    marked.mark(ada="90")
    later(0.9)
    assert marked.send()["ada"] == "waiting"
    later(1)
    marked.site.asked.clear()
    assert (marked.send()["ada"], marked.site.grades["ada"], len(marked.site.asked)) == ("sent", 18, 2)
    releasing.withdraw(marked.home, ORGANISER, "hw1")
    marked.mark(ada="10")
    later(60)
    assert (marked.send()["ada"], marked.site.grades, marked.site.attempts) == ("no mark", {"ada": 18, "bob": 11}, 0)


@pytest.mark.parametrize("mark", ["B+", "101", None], ids=["a word", "too high", "excused"])
def test_what_the_site_cannot_take_leaves_its_grade_as_it_is(marked, later, mark):
    marked.release()
    marked.send()
    marked.mark(ada=mark) if mark else decisions.excuse(marked.home, ORGANISER, "hw1", "ada", "Ill")
    later(60)
    assert (marked.send()["ada"], marked.site.grades["ada"]) == ("cannot be sent", 16)
    assert "keeps the 80" in links.show_link(marked.home, ORGANISER, 1).students[0].remark


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("down", "503"), ("loses_answer", "504"), ("scopes_denied", "does not allow")],
)
def test_sending_is_tried_again_even_after_a_restart(marked, later, fault, cause):
    marked.release()
    sound = getattr(marked.site, fault)
    setattr(marked.site, fault, {SCORE_SCOPE})
    later(0)
    assert marked.send() == {"ada": "failed", "bob": "failed"}
    assert cause in links.show_link(marked.home, ORGANISER, 1).students[0].remark
    setattr(marked.site, fault, sound)
    later(10)
    assert marked.send()["ada"] == "failed"
    later(31)
    with closing(Home(marked.home.path)) as restarted:
        marks.send_marks(restarted)
    assert marked.site.grades == {"ada": 16, "bob": 11}


def test_one_refused_student_holds_up_no_other_and_can_be_tried_at_once(marked, later):
    ada = marked.site.members.pop("ada")
    marked.release()
    later(0)
    assert marked.send() == {"ada": "failed", "bob": "sent"}
    marked.site.members["ada"] = ada
    links.retry_link(marked.home, ORGANISER, 1)
    later(2)
    assert marked.send() == {"ada": "sent", "bob": "sent"}


def test_a_mark_that_goes_back_after_a_lost_answer_is_sent_again(marked, later):
    marked.release()
    marked.send()
    for seconds, mark, loses_answer in ((10, "20", True), (20, "80", False)):
        marked.mark(ada=mark)
        marked.site.loses_answer = loses_answer
        later(seconds)
        marked.send()
    assert marked.site.grades["ada"] == 16


def test_a_column_is_looked_up_if_no_launch_named_it(course):
    course.site.claims = {GRADES: {"lineitems": f"{course.site.url}/columns?type_id=3"}}
    course.tie().site.add("ada", email="ada@example.edu")
    course.follow("ada")
    course.mark(ada="80")
    course.release()
    assert (course.send(), course.site.grades) == ({"ada": "sent"}, {"ada": 16})


def test_the_key_can_be_replaced_is_in_backups_and_is_never_shown(marked, tmp_path):
    (old,) = public_keys(marked.home)["keys"]
    rotate_key(marked.home, ORGANISER)
    (new,) = marked.arena.client().get("/lti/keys").json()["keys"]
    marked.release()
    assert (marked.send()["ada"], marked.site.last_kid) == ("sent", new["kid"])
    assert (new["n"] != old["n"], new.keys() & {"d", "p", "q"}) == (True, set())
    back_up(marked.home, tmp_path / "backup.zip")
    with closing(Home(tmp_path / "new")) as restored:
        restore(restored, tmp_path / "backup.zip")
        assert public_keys(restored) == {"keys": [new]}


def test_the_commands_take_a_course_from_its_link_to_its_marks(course, tmp_path):
    server = {"ARENA_SERVER": course.arena.url, "ARENA_TOKEN": course.arena.token("olga", organiser=True)}
    sites = partial(arena, "sites", env=server | {"ARENA_HOME": str(tmp_path / "laptop")})
    course.site.add("ada", name="Ada Abara", email="ada@example.edu")
    course.follow("teacher")
    assert "Link 1: Homework, which leads to no assignment" in sites("list").stdout
    assert "Homework leads to hw1" in sites("tie", "1", "hw1", "--out-of", "100").stdout
    assert "Ada Abara" in sites("roster", "1", "--yes").stdout
    course.mark(ada="80")
    course.release()
    course.send()
    (row,) = json.loads(sites("marks", "1", "--json").stdout)["students"]
    assert (row["account"], row["mark"], row["state"]) == ("ada", "80", "sent")
