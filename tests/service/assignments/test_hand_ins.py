"""Which work counts, and for whom."""

import pytest

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.service.access import ORGANISER
from arena.service.accounts.invitations import invite
from arena.service.accounts.signing_in import sign_up
from arena.service.accounts.users import add_user
from arena.service.assignments import decisions, hand_ins, releasing
from arena.service.assignments.agenda import HandInPlay
from arena.service.assignments.setting_up import set_students
from arena.service.ladders.ladders import list_ladders
from arena.service.reports.matches import list_matches
from arena.service.tournaments.agenda import TournamentPlay, cancel_tournament
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report
from arena.service.views import MatchFilter
from arena.shipped import example_bots
from tests.support.classes.assignments import ROSTER, Course, at
from tests.support.classes.people import member
from tests.support.contest import write_bot
from tests.support.organising import PASSWORD


def counted(course, who):
    return next(each.id for each in course.own(who).hand_ins if each.counts)


@pytest.mark.slow
def test_grading_waits_for_a_hand_in_that_is_still_queued(contest):
    course = Course(contest)
    course.enrol(ROSTER)
    course.set()
    course.hand_in("ada", "crash")
    course.play()
    newer = course.hand_in("ada")
    assert releasing.grade(course.home, ORGANISER, "hw").students[0].state == "checking"
    assert course.table()["ada"] is None
    course.play()
    assert (course.table()["ada"], course.table("bot")["ada"]) == ("80", newer.bot)
    course.release()
    assert course.own("ada").mark == "80"


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["gauntlet", "round-robin"])
def test_a_tournament_waits_for_the_uploads_that_its_ladder_is_still_validating(contest, layout):
    for name in ("ace", "bee"):
        contest.submit(name, by=name)
    for name, style in (("ace", "passer"), ("bee", "crash"), ("new", "lowest"), ("bad", "crash")):
        contest.queue(name, style, by=name)
    create_tournament(contest.home, TournamentRequest(name="cup", format=layout, matches=1, deals=1, mirror=False))
    contest.submit("ace", by="ace") if layout == "round-robin" else contest.queue("after", by="after")
    contest.run(TournamentPlay())
    rows = tournament_report(contest.home, "cup", ORGANISER).standings
    broken = {"bad": (1, "bad", 0)} if layout == "gauntlet" else {}
    played = {"ace": (2, "ace", 1), "bee": (1, "bee", 1), "new": (1, "new", 1)}
    assert {row.bot: (row.version, row.account, row.matches) for row in rows} == played | broken


def test_the_mark_goes_to_those_who_handed_it_in(course):
    course.set()
    course.team("Red", "ada", "bo")
    course.hand_in("ada")
    course.team("Green", "bo")
    course.team("Red", "cy")
    course.change(deadline=at(minutes=1))
    course.grade_now()
    course.release()
    assert course.table() == {"ada": "80", "bo": "80", "cy": "0", "dan": "0"}
    assert course.own("cy").hand_ins == []


@pytest.mark.slow
def test_someone_who_hands_in_with_a_new_team_leaves_the_old_mark_to_the_rest(course):
    course.set()
    course.team("Red", "ada", "bo")
    first = course.hand_in("ada")
    course.hand_in("cy", "crash")
    course.grade_now()
    course.team("Green", "bo", "cy")
    second = course.hand_in("bo")
    course.play()
    assert course.table("bot") == {"ada": first.bot, "bo": second.bot, "cy": second.bot, "dan": None}
    assert sorted((row.bot, row.mark) for row in course.rows()) == [("Green", "80"), ("Red", "80")]
    hand_ins.choose(course.home, member(course.home, "ada"), "hw", first.id)
    assert counted(course, "bo") == second.id


def test_an_extension_is_for_the_team_as_it_was(course):
    course.set()
    course.team("Red", "ada", "bo")
    course.change(deadline=at(days=-1))
    decisions.extend(course.home, ORGANISER, "hw", "ada", at(days=1))
    course.team("Red", "cy")
    assert course.table("state") == {"ada": "due", "bo": "due", "cy": "missing", "dan": "missing"}
    with pytest.raises(NotAllowedError, match="closed at"):
        course.hand_in("cy")
    decisions.extend(course.home, ORGANISER, "hw", "ada", None)
    assert set(course.table("state").values()) == {"missing"}


@pytest.mark.slow
def test_an_upload_to_a_ladder_is_no_hand_in(course):
    course.set(practice_ladder=True)
    sent = course.hand_in("ada")
    course.contest.submit("ace", "passer", ["hw"], by="ada")
    course.contest.submit("bee", by="bo")
    course.grade_now()
    assert course.table("bot") == {"ada": sent.bot, "bo": None, "cy": None, "dan": None}


@pytest.mark.slow
def test_one_hand_in_counts_and_the_student_sees_which(course):
    course.set()
    first, second = course.hand_in("ada"), course.hand_in("ada", "passer")
    failed = course.hand_in("ada", "crash")
    course.play()
    ada = member(course.home, "ada")
    receipt = hand_ins.show_hand_in(course.home, ada, "hw", failed.id)
    assert (receipt.check, receipt.counts, receipt.instead) == ("failed", False, second.id)
    assert "my own bug" in receipt.problem + receipt.output
    assert course.table("flags")["ada"] == ["last hand-in failed"]
    with pytest.raises(ArenaError, match="failed its check"):
        hand_ins.choose(course.home, ada, "hw", failed.id)
    with pytest.raises(NotFoundError):
        hand_ins.choose(course.home, member(course.home, "bo"), "hw", first.id)
    hand_ins.choose(course.home, ada, "hw", first.id)
    course.grade_now()
    assert (counted(course, "ada"), course.table("bot")["ada"], len(course.rows())) == (first.id, first.bot, 1)
    third = course.hand_in("ada", "random")
    course.play()
    assert (counted(course, "ada"), course.table("bot")["ada"], len(course.rows())) == (third.id, third.bot, 1)


@pytest.mark.slow
def test_practice_has_a_quota_and_deals_of_its_own(course, tmp_path):
    course.set(practice_a_day=2, references=["greedy"], reference_files=[write_bot(tmp_path, "teacher")])
    course.hand_in("ada", "crash")
    course.play()
    sent = [course.hand_in("ada") for _ in range(3)]
    pool = course.contest.run(HandInPlay())
    newest, second, first, _ = course.own("ada").hand_ins
    assert (newest.practice, newest.check, newest.counts) == ("none", "passed", True)
    assert first.low <= first.score == second.score <= first.high
    practice = [task.spec for _, task in pool.started if hasattr(task, "spec") and task.spec.deals == 1]
    assert {each.name for spec in practice for each in spec.entrants} == {
        "house:greedy",
        "hw:teacher",
        sent[0].bot,
        sent[1].bot,
    }
    watched = list_matches(course.home, MatchFilter(bot=sent[0].bot), actor=member(course.home, "ada")).items
    assert [match.secret for match in watched] == [False] * 2
    course.grade_now()
    assert course.own("ada").score is None
    assert course.rows(viewer="ada") == []


@pytest.mark.slow
def test_grading_starts_at_the_deadline_and_takes_late_work_as_it_comes(course):
    course.set(late_days=2)
    course.hand_in("ada", days=-3)
    course.play()
    assert course.table("state")["ada"] == "handed-in"
    course.change(deadline=at(hours=-30))
    course.play()
    assert course.table() == {"ada": "80", "bo": None, "cy": None, "dan": None}
    course.hand_in("bo", hours=-20)
    course.hand_in("cy")
    with pytest.raises(NotAllowedError, match="closed at"):
        course.hand_in("dan", hours=19)
    course.play()
    assert course.table("working") == {
        "ada": "80",
        "bo": "80, less 10% for one day late",
        "cy": "80, less 20% for 2 days late",
        "dan": "",
    }
    decisions.extend(course.home, ORGANISER, "hw", "cy", at(hours=1))
    assert course.table() == {"ada": "80", "bo": "72", "cy": "80", "dan": None}


@pytest.mark.slow
def test_a_cancelled_grading_goes_on_and_new_limits_grade_again(course):
    course.set()
    course.hand_in("ada")
    course.hand_in("bo", "crash")
    course.play()
    releasing.grade(course.home, ORGANISER, "hw")
    cancel_tournament(course.home, "hw")
    assert [each.kind for each in course.show().questions if each.kind == "stalled"] == ["stalled"]
    course.grade_now()
    decisions.set_mark(course.home, ORGANISER, "hw", "cy", "55", "By email")
    course.change(matches=3, limits={"move_ms": 5_000})
    assert course.table()["ada"] is None
    course.play()
    assert course.table() == {"ada": "80", "bo": "10", "cy": "55", "dan": None}
    assert course.rows()[0].matches == 3
    with pytest.raises(ArenaError, match="reference bots are fixed"):
        course.change(references=["lowest"])


def test_the_staff_are_told_of_work_that_was_only_handed_back(course, tmp_path):
    handout = write_bot(tmp_path, "start")
    course.set(handout=handout, references=["lowest"])
    (copy := tmp_path / "mine.py").write_bytes(
        (example_bots()["thrifty"] / "bot.py").read_bytes().replace(b"\n", b"\r\n")
    )
    course.hand_in("ada", source=copy)
    course.hand_in("bo", source=handout)
    course.hand_in("cy")
    assert course.table("flags") == {
        "ada": ["same as thrifty"],
        "bo": ["same as the handout"],
        "cy": [],
        "dan": [],
    }
    assert course.own("ada").flags == []


def test_with_no_roster_a_stranger_who_signs_up_is_no_student(local_contest):
    course, home = Course(local_contest), local_contest.home
    add_user(home, "made")
    course.set(practice_ladder=True)
    sign_up(home, "invited", PASSWORD, invite(home))
    stranger = sign_up(home, "stranger", PASSWORD)
    assert (course.own("stranger"), [each.name for each in list_ladders(home, stranger)]) == (None, ["main"])
    with pytest.raises(NotFoundError):
        course.hand_in("stranger")
    with pytest.raises(NotFoundError, match="stranger is not a student of hw"):
        decisions.excuse(home, ORGANISER, "hw", "stranger", "Ill")
    course.hand_in("invited")
    assert course.table("state") == {"invited": "checking", "made": "due"}
    set_students(home, ORGANISER, "hw", add=["stranger"])
    assert course.own("stranger").can_hand_in
