"""Drafts, release, and what becomes of a mark afterwards."""

from datetime import timedelta

import pytest
from sqlalchemy import select, update

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import ORGANISER, STRANGER
from arena.service.assignments import decisions, releasing, reports, setting_up
from arena.service.course.merging import merge
from arena.service.operations.erasure import erase
from arena.service.operations.leavers import erase_leavers, list_leavers
from arena.service.operations.removal import delete_tournament
from arena.service.operations.retention import prune
from arena.service.reports.bots import list_bots
from arena.service.reports.matches import list_matches
from arena.service.tournaments import actions
from arena.service.tournaments.entering.doubts import credit
from arena.service.tournaments.marking import sent_nothing
from arena.service.views import MatchFilter
from arena.store.assignments import PER_STUDENT, HandIn
from arena.store.base import now
from arena.store.matches import Match, StoredLog
from arena.store.operations.history import Event
from arena.store.tournaments import Tournament
from tests.support.classes.assignments import ROSTER, Course, at
from tests.support.classes.course import BOT, CANVAS_GRADEBOOK, save
from tests.support.classes.people import member
from tests.support.contest import write_bot

SHEET = "Name,Student id\nAda Abara,1001\nBo Brandt,1002\nCy Chen,1003\nDan Diaz,1004\n"


def add_download(course, files):
    actions.add_entries(course.home, ORGANISER, "hw", save(course.contest.folder / "submissions.zip", files))
    course.play()


def test_marks_are_drafts_until_they_are_released(course):
    course.contest.submit("ace", by="ada")
    course.contest.submit("spare", by="ada")
    course.grade(released=False)
    assert (course.marks("ada"), course.own("ada").mark, course.table()["ada"]) == ([], None, "80")
    assert course.own("bo") is None
    course.release()
    assert (course.marks("ada"), course.own("ada").mark) == (["80"], "80")
    releasing.withdraw(course.home, ORGANISER, "hw")
    assert (course.marks("ada"), course.own("ada").mark) == ([], None)


@pytest.mark.slow
def test_marks_stay_while_a_late_entry_is_played(course, tmp_path):
    course.set()
    course.hand_in("ada")
    course.hand_in("bo", "crash")
    course.grade_now()
    course.release()
    actions.add_entries(course.home, ORGANISER, "hw", write_bot(tmp_path, "mended"), who="bo", late=True)
    assert (course.own("ada").mark, course.marks("ada"), course.own("bo").mark) == ("80", ["80"], "10")
    course.play()
    assert [each.kind for each in course.show().questions] == ["lateness"]
    decisions.set_days_late(course.home, ORGANISER, "hw", "bo", 3)
    assert [each.text for each in course.own("bo").remarks] == ["Changed from 10 to 56 (80, less 30% for 3 days late)."]
    assert course.own("ada").remarks == []


@pytest.mark.slow
@pytest.mark.parametrize("extension_ends", [-1, 1])
def test_lateness_that_cannot_be_known_is_asked_whenever_you_grade(local_contest, extension_ends):
    course = Course(local_contest)
    course.enrol(CANVAS_GRADEBOOK)
    course.set(scheme=["0=80", "late=-10%", "missing=0"])
    course.change(deadline=at(days=-3))
    decisions.extend(course.home, ORGANISER, "hw", "aabara", at(days=extension_ends))
    names = ("abaraada_LATE_101_9001_bot.py", "chencai_LATE_103_9003_bot.py", "nobodyno_777_9004_bot.py")
    add_download(course, dict.fromkeys(names, BOT["lowest"]))
    assert [each.kind for each in course.show().questions] == ["unplaced", "lateness"]
    assert course.table() == {"aabara": None, "zbrandt": None, "cchen": "72", "ddiaz": None, "nobodyno": "80"}
    with pytest.raises(ArenaError, match="How late was the work of Ada Abara"):
        course.release(anyway=False)
    decisions.set_days_late(course.home, ORGANISER, "hw", "aabara", 0)
    credit(course.home, ORGANISER, course.show().questions[0].entry, ["ddiaz"], "hw")
    course.release(anyway=False)
    assert course.table() == {"aabara": "80", "zbrandt": "0", "cchen": "72", "ddiaz": "80"}


def test_an_appeal_is_asked_answered_and_on_the_record(course):
    course.set()
    course.team("Red", "ada", "bo")
    course.hand_in("ada")
    course.grade_now()
    ada = member(course.home, "ada")
    decisions.comment(course.home, ORGANISER, "hw", "Red", "Neat code.")
    decisions.excuse(course.home, ORGANISER, "hw", "cy", "Ill")
    decisions.extend(course.home, ORGANISER, "hw", "dan", at(days=5))
    assert course.own("ada").remarks == []
    with pytest.raises(NotAllowedError, match="no released marks"):
        decisions.ask_for_regrade(course.home, ada, "hw", "Too low")
    assert course.release().secret_deals
    decisions.ask_for_regrade(course.home, ada, "hw", "Too low")
    assert [each.text for each in course.show().questions] == ["Ada Abara (ada) asks for a regrade: Too low"]
    decisions.set_mark(course.home, ORGANISER, "hw", "ada", "90", "You are right.")
    course.change(scheme=["0=70", "missing=0"])
    course.grade_now()
    assert [each.kind for each in course.own("ada").remarks] == ["comment", "request", "answer", "change"]
    assert course.own("ada").working == "90, set by the staff: You are right."
    assert [each.text for each in course.own("bo").remarks] == ["Neat code.", "Changed from 80 to 70."]
    assert course.sheet(SHEET) == ["90", "70", "", ""]
    with course.home.db.read() as session:
        noted = [(each.subject, each.old, each.new) for each in session.scalars(select(Event))]
    assert ("ada in hw", {"mark": "80"}, {"mark": "90", "reason": "You are right."}) in noted
    assert ("bo in hw", {"released mark": "80"}, {"released mark": "70"}) in noted
    with pytest.raises(NotAllowedError, match="closed"):
        course.hand_in("bo", seconds=1)
    course.hand_in("dan")
    course.play()
    assert course.table()["dan"] == "70"


@pytest.mark.slow
def test_an_extension_that_outlasts_the_release_shows_nothing_until_it_ends(course):
    def seen(who):
        own, matches = course.own(who), list_matches(course.home, MatchFilter(), actor=member(course.home, who))
        return own.mark, own.score is not None, len(own.remarks), len(course.rows(viewer=who)), bool(matches.items)

    course.set(late_days=2)
    course.team("Red", "ada", "bo")
    course.change(deadline=at(hours=-2))
    decisions.extend(course.home, ORGANISER, "hw", "ada", at(days=1))
    decisions.extend(course.home, ORGANISER, "hw", "cy", at(hours=-1))
    for who in ("ada", "cy"):
        course.hand_in(who)
    course.grade_now()
    decisions.comment(course.home, ORGANISER, "hw", "ada", "It wastes its aces.")
    course.release()
    assert (seen("cy"), course.own("cy").can_hand_in) == (("72", True, 0, 1, True), False)
    assert seen("ada") == seen("bo") == (None, False, 0, 0, False)
    course.hand_in("bo", "passer")
    course.play()
    assert seen("ada") == (None, False, 0, 0, False)
    assert (course.sheet(SHEET), course.table("flags")["bo"]) == (["", "", "72", "0"], ["extension", "not shown yet"])
    with course.days_later(4):
        course.play()
        assert seen("ada") == ("80", True, 1, 1, True)


@pytest.mark.slow
def test_a_second_try_keeps_the_mark_that_was_seen_until_it_is_over(course):
    course.set()
    course.hand_in("ada", "crash")
    course.grade_now()
    course.release()
    decisions.extend(course.home, ORGANISER, "hw", "ada", at(days=2))
    course.hand_in("ada")
    course.play()
    assert (course.own("ada").mark, course.own("ada").score) == ("10", None)
    with course.days_later(3):
        course.play()
        assert [each.text for each in course.own("ada").remarks] == ["Changed from 10 to 80."]


@pytest.mark.slow
def test_a_file_that_only_a_name_ties_is_listed_and_then_asked_about(course):
    course.set()
    add_download(course, dict.fromkeys(("chency_501_9001_bot.py", "easteve_502_9002_bot.py"), BOT["lowest"]))
    assert course.table("flags")["cy"] == ["matched by name"]
    (question,) = (each for each in course.show().questions if each.kind == "roster")
    assert "Cy Chen (cy)" in question.text
    course.enrol(ROSTER + "Cy Chen,1005,cy2\n")
    (question,) = (each for each in course.show().questions if each.could_be)
    assert len(question.could_be) == 2
    credit(course.home, ORGANISER, question.entry, ["cy2"], "hw")
    assert (course.table()["cy2"], course.table("flags")["cy2"], course.sources("cy")) == ("80", [], set())


def test_a_published_assignment_does_not_show_who_was_late(course, tmp_path):
    course.set()
    course.hand_in("ada", "passer")
    course.grade_now()
    actions.add_entries(course.home, ORGANISER, "hw", write_bot(tmp_path, "tardy"), who="bo", late=True)
    course.play()
    actions.publish_tournament(course.home, ORGANISER, "hw", held=False)
    rows = actions.show_tournament(course.home, STRANGER, "hw").standings
    assert [(row.seed, row.late, row.owner, row.bot[:6]) for row in rows] == [
        (1, None, None, "entry-"),
        (2, None, None, "entry-"),
    ]
    assert {each.received_at for bot in list_bots(course.home, STRANGER).items for each in bot.versions} == {None}
    assert reports.list_assignments(course.home, STRANGER) == []
    assert reports.list_assignments(course.home, member(course.home, "outsider")) == []


@pytest.mark.slow
def test_output_is_kept_until_students_could_read_it(course):
    course.set()
    course.hand_in("ada", "noting")
    course.grade_now()

    def after_a_year(column):
        with course.home.db.write() as session:
            session.execute(
                update(column.class_).where(column.is_not(None)).values({column: now() - timedelta(days=365)})
            )
        return prune(course.home).logs

    with course.home.db.write() as session:
        for match in session.scalars(select(Match).where(Match.secret)):
            session.merge(StoredLog(match_id=match.id, position=0, data=b"x"))
    after_a_year(Match.finished_at)
    assert not course.release().secret_deals
    assert prune(course.home).logs == 0
    assert after_a_year(Tournament.deals_released_at) == 2


@pytest.mark.slow
def test_next_year(course):
    course.set()
    course.hand_in("ada")
    course.grade_now()
    course.release()
    setting_up.copy_assignment(course.home, ORGANISER, "hw", "hw-again", at(days=300))
    before = course.table()
    course.enrol("Name,Student id,Login\nDan Diaz,1004,dan\nEve East,2001,eve\n")
    assert (course.table(), sent_nothing(course.home, "hw"), course.own("eve")) == (before, ["bo", "cy", "dan"], None)
    assert list_leavers(course.home, ORGANISER) == []
    setting_up.put_away(course.home, ORGANISER, "hw")
    assert course.table("state", "hw-again") == {"dan": "due", "eve": "due"}
    assert (course.own("ada").mark, course.show("hw-again").scheme) == ("80", course.show().scheme)
    leavers = list_leavers(course.home, ORGANISER)
    assert [each.account for each in leavers] == ["ada", "bo", "cy"]
    assert erase_leavers(course.home, ORGANISER, [each.key for each in leavers]).erased == 3
    assert course.table() == {"dan": "0"}
    delete_tournament(course.home, "hw")
    course.hand_in("eve", name="hw-again")
    course.grade_now("hw-again")
    assert course.table(name="hw-again")["eve"] == "80"


@pytest.mark.slow
def test_all_that_is_a_students_survives_a_merge_and_goes_when_they_are_erased(contest):
    course = Course(contest)
    course.enrol(ROSTER)
    course.set()
    twin = member(course.home, "ada2")
    setting_up.set_students(course.home, ORGANISER, "hw", add=["ada2"])
    course.hand_in("ada2")
    course.grade_now()
    decisions.set_mark(course.home, ORGANISER, "hw", "ada2", "95", "A fine idea")
    decisions.extend(course.home, ORGANISER, "hw", "ada", at(days=9))
    course.release()
    decisions.ask_for_regrade(course.home, twin, "hw", "More, please")
    merge(course.home, ORGANISER, "ada", "ada2")
    own = course.own("ada")
    assert (own.mark, len(own.hand_ins), own.regrade_asked, own.can_hand_in) == ("95", 1, True, True)
    person_id = member(course.home, "ada").person_id
    erase(course.home, "ada")
    with course.home.db.read() as session:
        assert not any(session.scalar(select(each).where(each.person_id == person_id)) for each in PER_STUDENT)
        assert session.scalar(select(HandIn)) is None
    assert course.sheet(SHEET)[1:] == ["0", "0", "0"]
    delete_tournament(course.home, "hw")
    assert list_bots(course.home, ORGANISER).items == []


@pytest.mark.slow
def test_a_groups_file_that_names_one_member_is_asked_about(local_contest):
    course = Course(local_contest)
    course.enrol(CANVAS_GRADEBOOK)
    course.set()
    course.change(deadline=at(days=-1))
    add_download(course, {"owls_103_9001_bot.py": BOT["lowest"]})
    (question,) = course.show().questions
    course.team("Owls", "cchen", "zbrandt")
    credit(course.home, ORGANISER, question.entry, ["Owls"], "hw")
    assert (course.show().questions, course.table()["zbrandt"]) == ([], "80")


@pytest.mark.slow
@pytest.mark.parametrize(
    "form", ["hw_{login}_attempt_2020-03-01-{hour}-30-00_{file}", "{id}-9300 - {name} - Mar 1, 2020 {hour}30 - {file}"]
)
def test_a_time_with_no_zone_is_read_in_the_deadlines(course, form):
    course.set()
    course.change(deadline="2020-03-01 17:00", time_zone="Asia/Tokyo")
    ada, bo = {"login": "ada", "id": 1, "name": "Ada Abara"}, {"login": "bo", "id": 2, "name": "Bo Brandt"}
    sent = [(ada, 16, "bot.py"), (ada, 18, "report.pdf"), (bo, 16, "bot.py"), (bo, 17, "bot.py")]
    add_download(course, {form.format(**who, hour=hour, file=file): BOT["lowest"] for who, hour, file in sent})
    assert course.table() == {"ada": "80", "bo": "72", "cy": "0", "dan": "0"}
