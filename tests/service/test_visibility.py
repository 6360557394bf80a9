"""The table in `visibility.py`, row by row. Each list is all that someone sees, so nothing can leak or go missing."""

from contextlib import closing
from itertools import count

import pytest
from sqlalchemy import select, update

from arena.service import visibility
from arena.service.access import STRANGER, Actor
from arena.service.home import Home
from arena.store.assignments import Assignment, Enrolment
from arena.store.base import now
from arena.store.bots import Bot, Entry, EntryState, Ladder
from arena.store.jobs import Job
from arena.store.matches import Match, Purpose, SeatResult
from arena.store.people import Person
from arena.store.tournaments import Tournament, TournamentState
from tests.support.rows import add, add_assignment, add_entry, add_tournament, add_version

# Cy was invited and has entered nothing. Dan signed up by himself.
ADA, BO, CY, DAN = (Actor(name, person_id=number) for number, name in enumerate(("ada", "bo", "cy", "dan"), 1))
STAFF = Actor("tess", assistant=True, person_id=5)


def fill(session):
    for actor in (ADA, BO, CY, DAN):
        add(session, Person(id=actor.person_id, invited=actor is not DAN))
    practice = session.scalar(select(Ladder))
    practice.name, practice.key, practice.for_class = "class", "class", True
    main = add(session, Ladder(name="main", key="main", **ladder_terms(practice)))
    add(session, Ladder(name="of no class", key="none", for_class=True, **ladder_terms(practice)))
    ace, spare, bee = (add_version(session, *each) for each in (("ace", 1), ("spare", 1), ("bee", 2)))

    def tournament(name, *versions, **fields):
        made = add_tournament(session, name, **fields)
        for version in versions:
            add_entry(session, made, version)
        return made

    public = tournament("public", ace, bee, published=True, format="swiss")
    held = tournament("held", ace, bee, published=True, held=True, format="swiss")
    private = tournament("private", ace, bee, format="swiss")
    tournament("private and held", ace, held=True)
    exam = tournament("exam", ace, bee)
    add_entry(session, exam, bee, reference=True)
    checks = tournament("checks", ace, state=TournamentState.PRACTICE).id
    draft, graded = tournament("draft", ace, held=True, ladder=practice), tournament("graded", ace, bee)
    add_assignment(session, draft, practice_id=checks)
    add_assignment(session, graded, practice_id=checks, released_at=now())
    add_assignment(session, tournament("adopted", ace, held=True), entrants_only=True)
    add_assignment(session, tournament("old"), put_away=True)
    for name, people in (("draft", (1, 2)), ("graded", (1, 2)), ("adopted", (2,)), ("old", (2,))):
        number = session.scalar(select(Tournament.id).where(Tournament.name == name))
        for person in people:
            waits = now() if (name, person) == ("graded", 2) else None
            add(session, Enrolment(assignment_id=number, person_id=person, withheld_until=waits))

    add_version(session, "sent in private", 1, tournament_id=private.id)
    add_version(session, "sent in public", tournament_id=public.id)
    house, both = add_version(session, "house", house=True), add_version(session, "on both")
    classmate = add_version(session, "in class")
    for version, ladder in ((house, practice), (both, practice), (both, main), (classmate, practice), (ace, main)):
        add(session, Entry(ladder=ladder, bot=version.bot, version=version, state=EntryState.ACTIVE))

    jobs = count(1)

    def match(label, where, *versions, purpose=Purpose.TOURNAMENT, **fields):
        """And a job like it."""
        place = {"ladder_id" if isinstance(where, Ladder) else "tournament_id": where.id, "purpose": purpose}
        seats = [
            SeatResult(position=at, bot=each.bot, version=each, points=0, presidents=0, scums=0)
            for at, each in enumerate(versions)
        ]
        add(session, Match(job_id=next(jobs), slot=label, deals=1, faulted=False, seats=seats, **place, **fields))
        add(session, Job(slot=label, task={}, **place))

    match("ladder", main, ace, bee, purpose=Purpose.LADDER)
    match("class", practice, classmate, purpose=Purpose.LADDER)
    match("public", public, ace, bee)
    match("secret", public, ace, bee, secret=True)
    match("to come", held, ace, bee)
    match("presented", held, ace, bee, presented=True)
    match("held check", held, ace, purpose=Purpose.VALIDATION)
    match("private", private, ace, bee)
    match("ada's check", private, ace, purpose=Purpose.VALIDATION)
    match("ada's exam", exam, ace, bee, secret=True)
    match("not entered", exam, spare)
    match("ada's draft", draft, ace)
    match("ada's graded", graded, ace)
    match("bo's graded", graded, bee)
    match("bo's check", graded, bee, purpose=Purpose.VALIDATION)
    add(session, Job(slot="review", task={}, purpose=Purpose.REVIEW))


def ladder_terms(ladder):
    return {name: getattr(ladder, name) for name in ("rules", "limits", "deals", "mirror", "rating_system")}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with closing(Home(tmp_path_factory.mktemp("visibility"))) as home:
        with home.db.write() as session:
            fill(session)
        yield home


@pytest.fixture
def session(home):
    with home.db.read() as session:
        yield session


def check(session, query, rule, everyone, more, hidden_from_staff=()):
    """`more` has what some actors see beside what `everyone` does."""
    for actor in (STRANGER, ADA, BO, CY, DAN):
        assert set(session.scalars(query.where(rule(actor)))) == everyone | more.get(actor, set()), actor.name
    assert set(session.scalars(query.where(rule(STAFF)))) == set(session.scalars(query)) - set(hidden_from_staff)


OPEN_MATCHES = {"ladder", "public", "secret", "presented", "held check"}
ASSIGNMENTS = select(Tournament.name).join(Assignment, Assignment.id == Tournament.id)


def test_tournaments(session):
    more = {ADA: {"private", "private and held", "exam", "graded", "adopted"}, BO: {"private", "exam"}}
    check(session, select(Tournament.name), visibility.visible_tournaments, {"public", "held"}, more, ["checks"])


def test_assignments(session):
    more = {ADA: {"draft", "graded", "adopted"}, BO: {"draft", "graded", "old"}}
    check(session, ASSIGNMENTS, visibility.visible_assignments, set(), more | {CY: {"draft"}})
    # The session is never committed.
    session.execute(update(Person).where(Person.id == 1).values(on_roster=True))
    check(session, ASSIGNMENTS, visibility.visible_assignments, set(), more)


def test_ladders(session):
    check(
        session, select(Ladder.name), visibility.visible_ladders, {"main"}, {each: {"class"} for each in (ADA, BO, CY)}
    )


def test_bots(session):
    everyone = {"ace", "spare", "bee", "sent in public", "house", "on both"}
    more = {ADA: {"in class", "sent in private"}, BO: {"in class"}, CY: {"in class"}}
    check(session, select(Bot.name), visibility.visible_bots, everyone, more)


def test_matches_and_their_cards(session):
    more = {ADA: {"class", "ada's check", "ada's graded"}, BO: {"class", "bo's check"}, CY: {"class"}}
    check(session, select(Match.slot), visibility.visible_cards, OPEN_MATCHES - {"secret"}, more)
    more[ADA].add("ada's exam")
    check(session, select(Match.slot), visibility.visible_matches, OPEN_MATCHES, more)
    for actor, hidden in ((ADA, {"secret", "ada's exam"}), (STAFF, set())):
        assert {each.slot for each in session.scalars(select(Match)) if visibility.hides_cards(each, actor)} == hidden


def test_the_times_of_matches_that_are_held(session):
    everyone = set(session.scalars(select(Match.slot))) - {"to come", "presented", "ada's draft"}
    check(session, select(Match.slot), visibility.visible_timing, everyone, {})


def test_jobs(session):
    more = {each: {"class"} for each in (ADA, BO, CY)}
    check(session, select(Job.slot), visibility.visible_jobs, {"ladder", "public", "secret"}, more, ["review"])


@pytest.mark.parametrize("actor", [STRANGER, ADA, STAFF], ids=["stranger", "entrant", "staff"])
def test_the_whole_field_needs_publishing_and_all_results_need_no_hold(actor):
    for published in (False, True):
        for held in (False, True):
            tournament = Tournament(published=published, held=held)
            seen = visibility.sees_whole_field(tournament, actor), visibility.sees_all_results(tournament, actor)
            assert seen == ((True, True) if actor is STAFF else (published, not held))
