"""The rules that decide a mark, case by case, on rows that are written directly."""

from datetime import timedelta
from fractions import Fraction

import pytest
from sqlalchemy import select

from arena.ranking.formats.base import PlannedMatch, Result, Showing
from arena.ranking.marks import read_scheme
from arena.records.limits import Limits
from arena.service.access import ORGANISER
from arena.service.actions import acting
from arena.service.home import Home
from arena.service.tournaments.marks.lateness import Deadlines, count_as_late
from arena.service.tournaments.marks.of_entries import EntryMark, mark_entries, score_range
from arena.service.tournaments.marks.of_students import marks_of
from arena.service.tournaments.marks.releasing import changing_marks, release_marks, released_marks
from arena.service.tournaments.plan import TournamentPlan
from arena.store.assignments import Choice, Enrolment, HandIn, HandInStage, OwnDeadline, Remark, SetMark, ShownMark
from arena.store.base import now
from arena.store.matches import Match, Purpose
from arena.store.operations.history import Event
from arena.store.people import Person
from arena_sdk import Rules
from tests.support.rows import add, add_assignment, add_entry, add_tournament, add_version

ADA, BO, CY = 1, 2, 3
START = now()
SCHEME = ["0=80", "broken=10", "missing=0", "late=-10%/day"]


def day(number):
    return None if number is None else START + timedelta(days=number)


class Homework:
    """It was due five days ago, and takes late work for two days."""

    def __init__(self, session):
        self.session, self.sent = session, 0
        terms = {"deals": 1, "mirror": False, "validation_deals": 1, "matches": 1, "rounds": None, "precision": None}
        plan = TournamentPlan(format="gauntlet", rules=Rules(), limits=Limits(), **terms).model_dump(mode="json")
        # The other assignment's rows must count for nothing here.
        self.tournament, other = (add_tournament(session, name, marks=SCHEME, held=True) for name in ("hw", "other"))
        self.tournament.plan = plan
        self.assignment = add_assignment(session, self.tournament, deadline=day(-5), late_days=2, practice_id=other.id)
        add_assignment(session, other)
        for person in (ADA, BO, CY):
            add(session, Person(id=person, on_roster=True, handle=f"student{person}"))
            self.decide(Enrolment, person)
            add(session, OwnDeadline(assignment_id=other.id, person_id=person, deadline=day(99)))
            add(session, SetMark(assignment_id=other.id, person_id=person, mark="1", reason=""))
            add(session, ShownMark(assignment_id=other.id, person_id=person, mark="1", excused=False, working=""))
        stray = add_version(session, "stray", ADA, BO, CY, received_at=day(0))
        add(session, HandIn(id=stray.id, assignment_id=other.id, position=0, file_name="", practises=False))
        add_entry(session, other, stray)

    def decide(self, table, person, **fields):
        return add(self.session, table(assignment_id=self.assignment.id, person_id=person, **fields))

    def upload(self, at, *people):
        self.sent += 1
        return add_version(self.session, f"bot{self.sent}", *people, received_at=day(at))

    def hand_in(self, at, *people, stage=HandInStage.DONE, problem=None):
        fields = {"position": 0, "file_name": "", "practises": False, "stage": stage, "problem": problem}
        return add(self.session, HandIn(version=self.upload(at, *people), assignment_id=self.assignment.id, **fields))

    def enter(self, version, **fields):
        self.assignment.grading = True
        return add_entry(self.session, self.tournament, version, **{"graded": True, **fields})

    @property
    def deadlines(self):
        return Deadlines(self.session, self.assignment)

    def mark(self, person):
        whole, alone = (marks_of(self.session, self.assignment, people)[person] for people in (None, [person]))
        assert whole == alone
        return whole

    def released(self):
        return {person: str(each) for person, each in released_marks(self.session, self.assignment).items()}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("marks"))
    yield home
    home.close()


@pytest.fixture
def hw(home):
    """Nothing is committed."""
    with home.db.read() as session:
        yield Homework(session)


@pytest.mark.parametrize(
    ("extension", "released", "due", "closes", "withheld"),
    [
        (None, None, -5, -3, None),
        (None, -4, -5, -4, None),
        (None, -1, -5, -3, None),
        (-9, None, -5, -3, None),
        (-2, -1, -2, -1, None),
        (-1, -2, -1, 1, 1),
        (-3, -4, -3, -1, None),
        (3, None, 3, 5, 5),
    ],
)
def test_deadlines_of_a_pair_in_which_one_has_an_extension(hw, extension, released, due, closes, withheld):
    hw.assignment.released_at, pair = day(released), [ADA, BO]
    if extension:
        hw.decide(OwnDeadline, BO, deadline=day(extension))
    deadlines = hw.deadlines
    assert (deadlines.of(pair), deadlines.of([ADA])) == (day(due), day(-5))
    assert (deadlines.closes(pair), deadlines.withheld_until(pair)) == (day(closes), day(withheld))
    assert [deadlines.are_open(pair, day(closes + after)) for after in (0, 0.001)] == [True, False]
    assert [deadlines.days_late(pair, day(due + after)) for after in (-2, 0, 0.001, 1, 1.001)] == [0, 0, 1, 1, 2]


def test_one_that_takes_no_hand_ins_opens_only_by_an_extension_and_one_that_is_put_away_never(hw):
    hw.assignment.deadline = hw.assignment.practice_id = None
    hw.decide(OwnDeadline, BO, deadline=day(1))
    assert [hw.deadlines.are_open([each], day(0)) for each in (ADA, BO)] == [False, True]
    assert (hw.deadlines.withheld_until([BO]), hw.deadlines.days_late([ADA], day(0))) == (None, 0)
    hw.assignment.put_away = True
    assert not hw.deadlines.are_open([BO], day(0))


@pytest.mark.parametrize(
    ("who", "fields", "lateness", "mark"),
    [
        (ADA, {}, (False, 0), "80"),
        (ADA, {"late": True}, (True, None), None),
        (BO, {"late": True}, (None, None), None),
        (ADA, {"late": True, "sent_at": day(-5)}, (False, 0), "80"),
        (ADA, {"sent_at": day(-4.5)}, (True, 1), "72"),
        (BO, {"sent_at": day(-4.5)}, (False, 0), "80"),
        (ADA, {"sent_at": day(-1), "days_late": 0}, (False, 0), "80"),
        (ADA, {"days_late": 1}, (True, 1), "72"),
        (ADA, {"days_late": 11}, (True, 11), "0"),
        (ADA, {"days_late": 2, "problem": "It crashed."}, (True, 2), "10"),
        (ADA, {"disqualified": "Copied."}, (False, 0), "10"),
        (ADA, {"graded": False}, (False, 0), None),
    ],
)
def test_the_staff_outweigh_the_time_of_sending_and_that_the_course_site(hw, who, fields, lateness, mark):
    hw.decide(OwnDeadline, BO, deadline=day(-4))
    hw.enter(hw.upload(-6, who), **fields)
    own = hw.mark(who)
    assert ((own.late, own.days_late), own.mark, own.pending) == (lateness, mark, mark is None)


@pytest.mark.parametrize(
    ("rule", "sent", "late", "lateness"),
    [
        ("-10%", -6, True, (True, 1)),
        ("-10%/day", -6, True, (True, None)),
        ("-10%/day", -2.5, True, (True, 3)),
        ("-10%/day", -2.5, False, (False, 0)),
    ],
)
def test_the_staff_count_an_entry_as_late_or_not(hw, rule, sent, late, lateness):
    hw.tournament.marks, entry = ["0=80", f"late={rule}"], hw.enter(hw.upload(sent, ADA), sent_at=day(sent))
    count_as_late(hw.session, hw.tournament, entry, late)
    assert hw.deadlines.lateness(entry) == lateness


@pytest.mark.parametrize(
    ("rule", "mark", "working"),
    [
        ([], "80", "80"),
        (["late=-10"], "70", "80, less 10 for being late"),
        (["late=50"], "50", "80, but at most 50 for being late"),
        (["late=-10/day"], None, ""),
    ],
)
def test_a_mark_comes_from_the_entrys_own_matches_less_the_penalty(hw, rule, mark, working):
    entries = [hw.enter(hw.upload(-6, ADA), late=True), hw.enter(hw.upload(-6, BO))]
    results = [
        Result(PlannedMatch(1, 1, 1, (position, None, None, None)), (Showing(Fraction(score)), *[Showing()] * 3))
        for position, score in ((0, 2), (0, 2), (1, 0), (1, 1))
    ]
    ada, bo = mark_entries(entries, results, read_scheme(["0=40", "1.5=80", *rule], {}, 3), hw.deadlines).values()
    assert (ada.mark, ada.working, ada.undecided, ada.borderline) == (mark, working, mark is None, False)
    assert (ada.score, bo.score, bo.low, bo.high, bo.mark, bo.borderline) == (2, 0.5, 0, 3, "40", True)
    assert score_range([1], 4) == (1, None, None)


def test_the_last_sound_hand_in_counts_unless_another_is_chosen_or_entered_later(hw):
    first, second = hw.hand_in(-8, ADA), hw.hand_in(-7, ADA)
    hw.hand_in(-6, ADA, problem="It crashed.")
    assert hw.mark(ADA).work.hand_in is second
    hw.decide(Choice, ADA, version_id=first.id, at=day(-4))
    assert (hw.mark(ADA).work.hand_in, hw.mark(ADA).late) == (first, False)
    entry = hw.enter(first.version)
    hw.enter(hw.upload(-4.5, ADA))
    assert hw.mark(ADA).work.entry is entry
    mended = hw.enter(hw.upload(-3, ADA))
    hw.enter(hw.upload(-2, ADA), problem="It crashed.")
    assert (hw.mark(ADA).work.hand_in, hw.mark(ADA).work.entry) == (None, mended)


def test_a_students_state_from_the_first_day_to_their_mark(hw):
    def seen(person):
        own = hw.mark(person)
        return own.state, own.mark, own.pending

    assert seen(CY) == ("missing", None, False)
    hw.assignment.deadline = day(1)
    assert seen(CY) == ("due", None, False)
    sound, broken = hw.hand_in(-1, ADA, stage=HandInStage.CHECKING), hw.hand_in(-1, BO, problem="It crashed.")
    assert (seen(ADA), seen(BO)) == (("checking", None, True), ("broken", None, False))
    sound.stage, hw.assignment.deadline, hw.assignment.late_days = HandInStage.DONE, day(-1.5), 0
    assert (seen(ADA), hw.mark(ADA).late, hw.mark(ADA).days_late) == (("handed-in", None, True), True, 1)
    hw.enter(broken.version, problem="It crashed.")
    assert [seen(each) for each in (ADA, BO, CY)] == [
        ("grading", None, True),
        ("broken", "10", False),
        ("missing", "0", False),
    ]
    entry = hw.enter(sound.version, graded=False)
    assert seen(ADA) == ("grading", None, True)
    entry.graded = True
    assert seen(ADA) == ("graded", "80", False)


def test_students_see_marks_from_the_release_and_are_told_of_each_change(hw):
    hw.enter(hw.upload(-6, ADA))
    hw.decide(SetMark, CY, mark=None, reason="Ill")
    assert hw.released() == {}
    release_marks(hw.session, hw.assignment, show_matches=False)
    assert (hw.released(), hw.tournament.held) == ({ADA: "80", BO: "0", CY: "excused"}, False)
    with changing_marks(hw.session, hw.tournament):
        entry = hw.enter(hw.upload(-1, ADA), graded=False, days_late=1)
    assert hw.released()[ADA] == "80"
    with acting("grade", ORGANISER), changing_marks(hw.session, hw.tournament, [ADA]):
        entry.graded = True
    (remark,), (event,) = (hw.session.scalars(select(table)) for table in (Remark, Event))
    assert (remark.person_id, remark.text) == (ADA, "Changed from 80 to 72 (80, less 10% for one day late).")
    assert (event.old, event.new) == ({"released mark": "80"}, {"released mark": "72"})
    # Erasing her finds it by this.
    assert [each.person_id for each in event.people] == [ADA]


@pytest.mark.parametrize(
    ("show_matches", "ended", "has_news", "extension", "shown"),
    [
        (True, True, False, -4, True),
        (False, True, False, -4, False),
        (True, False, False, -4, False),
        (True, True, True, -4, False),
        (True, True, False, 1, False),
    ],
)
def test_deals_and_results_wait_for_whoever_may_still_hand_in(hw, show_matches, ended, has_news, extension, shown):
    hw.enter(hw.hand_in(-6, ADA, BO).version)
    hw.decide(OwnDeadline, BO, deadline=day(extension))
    hw.tournament.ended_at, hw.assignment.has_news = day(-1) if ended else None, has_news
    release_marks(hw.session, hw.assignment, show_matches=show_matches)
    waiting = set(hw.session.scalars(select(Enrolment.person_id).where(Enrolment.withheld_until.is_not(None))))
    assert hw.tournament.deals_released is shown
    assert (waiting, hw.released().keys()) == (({ADA, BO}, {CY}) if extension > 0 else (set(), {ADA, BO, CY}))


def test_each_mark_says_where_it_came_from(hw):
    hw.enter(hw.upload(-6, ADA), problem="It crashed.")
    hw.enter(hw.upload(-6, BO), disqualified="Copied.")
    assert [hw.mark(each).working for each in (ADA, BO, CY)] == [
        "10, as the bot could not play",
        "10, as the bot was disqualified",
        "0, as nothing was handed in",
    ]
    assert (hw.mark(CY).late, hw.mark(CY).days_late) == (False, 0)
    release_marks(hw.session, hw.assignment, show_matches=False)
    with changing_marks(hw.session, hw.tournament):
        hw.enter(hw.upload(-1, ADA), graded=False)
        hw.decide(SetMark, BO, mark="55", reason="Cleared, on appeal")
        hw.decide(SetMark, CY, mark=None, reason="Ill")
    assert hw.session.scalars(select(Remark.text).order_by(Remark.person_id)).all() == [
        "Changed from 10 to 55, set by the staff: Cleared, on appeal.",
        "Changed from 0 to excused (Ill).",
    ]


@pytest.mark.parametrize(
    ("sender", "enrolled", "mark"),
    [({}, False, None), ({}, True, "0"), ({"handle": "eve"}, False, "0"), ({"on_roster": True}, False, "0")],
)
def test_nobody_is_marked_as_missing_while_a_file_may_be_theirs(hw, sender, enrolled, mark):
    add(hw.session, Person(id=9, **sender))
    if enrolled:
        hw.decide(Enrolment, 9)
    hw.enter(hw.upload(-6, 9))
    assert (hw.mark(CY).state, hw.mark(CY).mark) == ("missing", mark)


def test_with_no_deadline_work_is_due_until_grading_starts(hw):
    hw.assignment.deadline = None
    assert hw.mark(CY).state == "due"
    hw.assignment.grading = True
    assert hw.mark(CY).state == "missing"


def test_the_release_opens_its_own_deals_and_no_others(hw):
    for number, owner in enumerate((hw.assignment.id, hw.assignment.practice_id)):
        fields = {"purpose": Purpose.TOURNAMENT, "deals": 1, "faulted": False, "secret": True}
        add(hw.session, Match(job_id=number, tournament_id=owner, **fields))
    hw.tournament.ended_at = day(-1)
    release_marks(hw.session, hw.assignment, show_matches=True)
    assert hw.session.scalars(select(Match.secret).order_by(Match.id)).all() == [False, True]


def test_a_change_to_one_student_leaves_another_waiting_until_their_extension_is_taken_back(hw):
    def waiting():
        return set(hw.session.scalars(select(Enrolment.person_id).where(Enrolment.withheld_until.is_not(None))))

    hw.enter(hw.upload(-6, ADA))
    hw.enter(hw.upload(-6, BO))
    extension = hw.decide(OwnDeadline, BO, deadline=day(1))
    release_marks(hw.session, hw.assignment, show_matches=False)
    with changing_marks(hw.session, hw.tournament, [ADA]):
        hw.decide(SetMark, ADA, mark="55", reason="Appeal")
    assert (waiting(), hw.mark(ADA).state) == ({BO}, "graded")
    assert (hw.mark(ADA).deadline, hw.mark(BO).deadline) == (day(-5), day(1))
    with changing_marks(hw.session, hw.tournament):
        extension.deadline = day(-5)
    assert waiting() == set()


def test_a_mark_that_goes_away_is_told_as_a_change(hw):
    hw.tournament.marks, by_hand = ["0=80"], hw.decide(SetMark, ADA, mark="55", reason="Appeal")
    release_marks(hw.session, hw.assignment, show_matches=False)
    with changing_marks(hw.session, hw.tournament):
        hw.session.delete(by_hand)
    assert hw.session.scalars(select(Remark.text)).all() == ["Changed from 55 to no mark."]


def test_a_reference_bot_is_nobodys_work_and_no_unplaced_file(hw):
    hw.enter(hw.upload(-6, ADA), reference=True)
    hw.enter(hw.upload(-6), reference=True)
    assert (hw.mark(ADA).state, hw.mark(ADA).mark) == ("missing", "0")


def test_with_no_scheme_an_entry_has_a_score_and_no_mark(hw):
    entries = [hw.enter(hw.upload(-6, ADA), days_late=2), hw.enter(hw.upload(-6, BO), problem="It crashed.")]
    results = [Result(PlannedMatch(1, 1, 1, (0, None, None, None)), (Showing(Fraction(2)), *[Showing()] * 3))]
    assert mark_entries(entries, results, None, hw.deadlines) == {
        0: EntryMark(True, 2, score=2),
        1: EntryMark(False, 0),
    }
