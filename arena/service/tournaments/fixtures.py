"""Turns a tournament's fixtures into jobs, and their matches back into results. All of it runs in a transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from fractions import Fraction
from hashlib import sha256

from sqlalchemy import exists, insert, select
from sqlalchemy.orm import Session

from arena.ladder.formats.base import Game, Result, Showing
from arena.records.match import MatchSpec
from arena.service.house import house_version
from arena.service.jobs import queue_match
from arena.service.tournaments.plan import plan_of
from arena.service.validation import OPPONENT, validation_spec
from arena.service.versions import entrant_of
from arena.store.bots import Version
from arena.store.jobs import Job
from arena.store.matches import Match, Purpose, Seat
from arena.store.tournaments import Fixture, Tournament, TournamentEntry

VALIDATION_ROUND = 0
STAND_IN = "greedy"
"""The house bot for an empty or forfeited seat. It is neither a gift nor a threat to its neighbours."""


def add_fixtures(session: Session, tournament: Tournament, games: Sequence[Game]) -> None:
    if games:
        session.execute(insert(Fixture), [{**asdict(game), "tournament_id": tournament.id} for game in games])


def slot(fixture: Fixture) -> str:
    """What links a fixture to all of its matches."""
    return f"{fixture.round}.{fixture.table}.{fixture.number}"


def queue_next(session: Session, tournament: Tournament) -> Job | None:
    waiting = select(Fixture).where(
        Fixture.tournament_id == tournament.id, Fixture.match_id.is_(None), Fixture.job_id.is_(None)
    )
    if (fixture := session.scalar(waiting.order_by(Fixture.id).limit(1))) is None:
        return None
    plan, validating = plan_of(tournament), fixture.round == VALIDATION_ROUND
    house = house_version(session, OPPONENT if validating else STAND_IN)
    due = [house if position is None else _version(session, tournament, position) for position in fixture.lineup]
    disabled = (seat for seat, version in enumerate(due) if version.bot.disabled_reason and version is not house)
    fixture.forfeits = sorted({*fixture.forfeits, *disabled})
    versions = [house if seat in fixture.forfeits else version for seat, version in enumerate(due)]
    entrants = tuple(map(entrant_of, versions))
    # Only a gauntlet deals the same cards twice. Other tables get new ones after a fault, so their replays are public.
    shared = plan.format == "gauntlet" and not validating
    if validating:
        spec = validation_spec(plan.rules, plan.limits, plan.validation_deals, entrants[0], entrants[1])
    else:
        seating = tuple(range(len(entrants)))
        spec = MatchSpec(
            rules=plan.rules,
            entrants=entrants,
            deals=plan.deals,
            mirror=plan.mirror,
            limits=plan.limits,
            seating=seating,
        )
    cards = str(fixture.number) if shared else f"{slot(fixture)}.{len(fixture.forfeits)}"
    spec = spec.model_copy(update={"seed": _match_seed(tournament, cards)})
    job = queue_match(
        session, Purpose.TOURNAMENT, spec, versions, tournament_id=tournament.id, slot=slot(fixture), secret=shared
    )
    fixture.job_id = job.id
    return job


def take_in_results(session: Session, tournament: Tournament) -> None:
    """Settle each fixture whose job is over, or leave it to be played again."""
    over = select(Fixture).where(
        Fixture.tournament_id == tournament.id,
        Fixture.match_id.is_(None),
        Fixture.job_id.is_not(None),
        ~exists().where(Job.id == Fixture.job_id),
    )
    for fixture in session.scalars(over).all():
        match = session.scalar(select(Match).where(Match.job_id == fixture.job_id))
        fixture.job_id = None
        if match is not None:
            _take_in(session, fixture, match)


def results_of(session: Session, tournament: Tournament) -> list[Result]:
    settled = (Fixture.tournament_id == tournament.id, Fixture.round != VALIDATION_ROUND)
    rows = session.execute(
        select(Fixture.id, Seat.points, Seat.presidents, Match.deals)
        .join_from(Fixture, Match)
        .join(Seat)
        .where(*settled)
        .order_by(Fixture.id, Seat.position)
    )
    showings = defaultdict[int, list[Showing]](list)
    for fixture_id, points, presidents, deals in rows:
        showings[fixture_id].append(Showing(Fraction(points, max(1, deals)), presidents))
    results = []
    for fixture in session.scalars(select(Fixture).where(*settled, Fixture.match_id.is_not(None)).order_by(Fixture.id)):
        seats = (Showing(faulted=True) if i in fixture.forfeits else s for i, s in enumerate(showings[fixture.id]))
        results.append(Result(Game(fixture.round, fixture.table, fixture.number, tuple(fixture.lineup)), tuple(seats)))
    return results


def _take_in(session: Session, fixture: Fixture, match: Match) -> None:
    faulted = [seat for seat in match.seats if seat.verdict]
    fixture.forfeits = [*fixture.forfeits, *(seat.position for seat in faulted)]
    left = [
        session.get_one(TournamentEntry, (fixture.tournament_id, position))
        for seat, position in enumerate(fixture.lineup)
        if position is not None and seat not in fixture.forfeits
    ]
    if not faulted or all(entry.reference for entry in left):
        fixture.match_id = match.id
    if faulted and fixture.round == VALIDATION_ROUND:
        entry = session.get_one(TournamentEntry, (fixture.tournament_id, fixture.lineup[0]))
        entry.problem = f"{str(faulted[0].verdict).replace('_', ' ')}: {faulted[0].detail}"


def _version(session: Session, tournament: Tournament, position: int) -> Version:
    return session.get_one(Version, session.get_one(TournamentEntry, (tournament.id, position)).version_id)


def _match_seed(tournament: Tournament, label: str) -> str:
    return sha256(f"{tournament.seed}/match/{label}".encode()).hexdigest()[:32]
