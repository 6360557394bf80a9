"""Turns scheduled matches into jobs, and played ones back into results. All of it runs in a transaction."""

import hmac
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from hashlib import sha256

from sqlalchemy import ColumnElement, exists, insert, select, true
from sqlalchemy.orm import Session, joinedload, subqueryload

from arena.ranking.formats.base import PlannedMatch, Result, Showing
from arena.ranking.formats.knockout import Knockout
from arena.records.match import MatchSpec, new_seed
from arena.service.bots.house import house_version
from arena.service.bots.jobs import queue_match
from arena.service.bots.validation import OPPONENT, validation_spec
from arena.service.bots.versions import entrant_of
from arena.service.scheduling.match_ids import reserve_match_ids
from arena.service.scheduling.results import reference_seats
from arena.service.tournaments.plan import format_of, plan_of
from arena.store.bots import Version
from arena.store.database import unchanging
from arena.store.jobs import Job
from arena.store.matches import Match, Purpose, SeatResult
from arena.store.people import Person
from arena.store.tournaments import EntryPerson, ScheduledMatch, Secret, Tournament, TournamentEntry

VALIDATION_ROUND = 0
STAND_IN = "greedy"
"""The house bot for an empty or forfeited seat. Its strength is middling, so it favours no neighbour."""
_FEW = 500


def schedule_matches(session: Session, tournament: Tournament, planned_matches: Sequence[PlannedMatch]) -> None:
    # There can be tens of thousands, so they go straight to the table.
    rows = [
        {"round": each.round, "table_number": each.table, "number": each.number, "lineup": each.lineup}
        for each in planned_matches
    ]
    if rows:
        session.connection().execute(insert(ScheduledMatch).values(tournament_id=tournament.id, forfeits=[]), rows)


def whole_field(session: Session, tournament: Tournament) -> Sequence[TournamentEntry]:
    """Its entries, with their versions and bots read in one query where each would otherwise take its own."""
    entries = select(TournamentEntry).where(TournamentEntry.tournament_id == tournament.id)
    with_bots = joinedload(TournamentEntry.version).joinedload(Version.bot)
    return session.scalars(entries.options(with_bots).order_by(TournamentEntry.position)).all()


def field_with_people(session: Session, tournament: Tournament) -> Sequence[TournamentEntry]:
    """As `whole_field`, with their people too."""
    people = subqueryload(TournamentEntry.people).joinedload(EntryPerson.person).selectinload(Person.outside_ids)
    loaded = (joinedload(TournamentEntry.version).joinedload(Version.bot), joinedload(TournamentEntry.team), people)
    entries = select(TournamentEntry).where(TournamentEntry.tournament_id == tournament.id)
    return session.scalars(entries.options(*loaded).order_by(TournamentEntry.position)).all()


def slot(scheduled: ScheduledMatch | PlannedMatch) -> str:
    """What links a scheduled match to all of its matches."""
    return f"{scheduled.round}.{scheduled.table}.{scheduled.number}"


def queue_next(session: Session, tournament: Tournament, *chosen: ColumnElement[bool]) -> Job | None:
    waiting = select(ScheduledMatch).where(
        ScheduledMatch.tournament_id == tournament.id,
        ScheduledMatch.match_id.is_(None),
        ScheduledMatch.job_id.is_(None),
        *chosen,
    )
    if (scheduled := session.scalar(waiting.order_by(ScheduledMatch.id).limit(1))) is None:
        return None
    plan, validating = plan_of(tournament), scheduled.round == VALIDATION_ROUND
    house = house_version(session, OPPONENT if validating else STAND_IN)
    due = [house if position is None else _version(session, tournament, position) for position in scheduled.lineup]
    # A gauntlet's references are frozen with it, and play on whatever becomes of their bots and owners.
    references = reference_seats(session, scheduled)
    disabled = (
        seat
        for seat, version in enumerate(due)
        if version.bot.disabled_reason and version is not house and seat not in references
    )
    # In a gauntlet a disqualified entry harms nobody, so it plays on and loses nothing if it is reinstated.
    barred = () if validating or plan.format == "gauntlet" else _disqualified_seats(session, scheduled)
    scheduled.forfeits = sorted({*scheduled.forfeits, *disabled, *barred})
    versions = [house if seat in scheduled.forfeits else version for seat, version in enumerate(due)]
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
    cards = str(scheduled.number) if shared else f"{slot(scheduled)}.{len(scheduled.forfeits)}"
    spec = spec.model_copy(update={"seed": _match_seed(tournament, cards)})
    secret = shared and not tournament.deals_released
    job = queue_match(
        session, Purpose.TOURNAMENT, spec, versions, tournament_id=tournament.id, slot=slot(scheduled), secret=secret
    )
    scheduled.job_id, job.validates = job.id, validating
    if tournament.held and not validating:
        job.reserved_match = _reserved_match(session, tournament, scheduled)
    return job


def _reserved_match(session: Session, tournament: Tournament, scheduled: ScheduledMatch) -> int | None:
    """Each of a knockout's tables has ids for all that it might play, so no gap tells of a tie."""
    if not isinstance(layout := format_of(tournament), Knockout):
        return None
    tables, at_most = [len(each) for each in layout.shape], layout.matches + layout.most_extra
    first = reserve_match_ids(session, tournament, sum(tables) * at_most)
    wanted = first + (sum(tables[: scheduled.round - 1]) + scheduled.table - 1) * at_most + scheduled.number - 1
    return None if session.get(Match, wanted) else wanted  # After a fault it is played again.


def take_in_results(session: Session, tournament: Tournament) -> None:
    """Settle each scheduled match whose job is over, or leave it to be played again."""
    over = select(ScheduledMatch).where(
        ScheduledMatch.tournament_id == tournament.id,
        ScheduledMatch.match_id.is_(None),
        ScheduledMatch.job_id.is_not(None),
        ~exists().where(Job.id == ScheduledMatch.job_id),
    )
    for scheduled in session.scalars(over).all():
        match = session.scalar(select(Match).where(Match.job_id == scheduled.job_id))
        scheduled.job_id = None
        if match is not None:
            _take_in(session, scheduled, match)


def results_of(session: Session, tournament: Tournament) -> list[Result]:
    """In the order of the draw."""
    settled = (ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.round != VALIDATION_ROUND)
    # Every match raises the revision, and to read all of the earlier ones each time would take far longer.
    by_match: dict[int, Result] = unchanging(session).get((results_of, tournament.id), dict)
    query = select(ScheduledMatch.id, Match.id).join_from(ScheduledMatch, Match).where(*settled)
    played = sorted(map(tuple, session.connection().execute(query)))
    if new := {scheduled_id: match_id for scheduled_id, match_id in played if match_id not in by_match}:
        read = _read_results(session, *settled, ScheduledMatch.id.in_(new) if len(new) <= _FEW else true())
        by_match.update({match_id: read[scheduled_id] for scheduled_id, match_id in new.items()})
    return [by_match[match_id] for _, match_id in played]


def results_of_entries(session: Session, entries: Sequence[TournamentEntry]) -> list[Result]:
    """Those of a few entries of one tournament. In a gauntlet, the cost does not grow with the field."""
    if not (sound := [entry for entry in entries if entry.problem is None]):
        return []
    tournament, positions = session.get_one(Tournament, sound[0].tournament_id), {entry.position for entry in sound}
    # Where a house bot took an entry's seat, the match that counts may not have the entry's own bot in it.
    if plan_of(tournament).format != "gauntlet" or any(e.version and e.version.bot.disabled_reason for e in sound):
        found = results_of(session, tournament)
    else:
        own = select(SeatResult.match_id).where(SeatResult.version_id.in_([entry.version_id for entry in sound]))
        settled = (ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.round != VALIDATION_ROUND)
        read = _read_results(session, *settled, ScheduledMatch.match_id.in_(session.scalars(own).all()))
        found = [read[each] for each in sorted(read)]
    return [result for result in found if not positions.isdisjoint(result.planned.lineup)]


def _read_results(session: Session, *chosen: ColumnElement[bool]) -> dict[int, Result]:
    connection, showings = session.connection(), defaultdict[int, list[Showing]](list)
    seats = select(ScheduledMatch.id, SeatResult.points, SeatResult.presidents, Match.deals).join_from(
        ScheduledMatch, Match
    )
    for scheduled_id, *scores in connection.execute(
        seats.join(SeatResult).where(*chosen).order_by(SeatResult.position)
    ):
        showings[scheduled_id].append(_showing(*scores))
    drawn = ScheduledMatch.round, ScheduledMatch.table, ScheduledMatch.number
    rows = select(ScheduledMatch.id, ScheduledMatch.lineup, ScheduledMatch.forfeits, *drawn).join_from(
        ScheduledMatch, Match
    )
    return {
        scheduled_id: Result(
            PlannedMatch(round_number, table, number, tuple(lineup)),
            tuple(
                Showing(faulted=True) if seat in forfeits else each for seat, each in enumerate(showings[scheduled_id])
            ),
        )
        for scheduled_id, lineup, forfeits, round_number, table, number in connection.execute(rows.where(*chosen))
    }


@lru_cache(maxsize=4_096)
def _showing(points: int, presidents: int, deals: int) -> Showing:
    return Showing(Fraction(points, max(1, deals)), presidents)


def _take_in(session: Session, scheduled: ScheduledMatch, match: Match) -> None:
    faulted = [seat for seat in match.seats if seat.verdict]
    scheduled.forfeits = [*scheduled.forfeits, *(seat.position for seat in faulted)]
    left = [
        session.get_one(TournamentEntry, (scheduled.tournament_id, position))
        for seat, position in enumerate(scheduled.lineup)
        if position is not None and seat not in scheduled.forfeits
    ]
    if not faulted or all(entry.reference for entry in left):
        scheduled.match_id = match.id
    if faulted and scheduled.round == VALIDATION_ROUND:
        entry = session.get_one(TournamentEntry, (scheduled.tournament_id, scheduled.lineup[0]))
        entry.problem = f"{str(faulted[0].verdict).replace('_', ' ')}: {faulted[0].detail}"


def _disqualified_seats(session: Session, scheduled: ScheduledMatch) -> list[int]:
    return [
        seat
        for seat, position in enumerate(scheduled.lineup)
        if position is not None and session.get_one(TournamentEntry, (scheduled.tournament_id, position)).disqualified
    ]


def _version(session: Session, tournament: Tournament, position: int) -> Version:
    return session.get_one(Version, session.get_one(TournamentEntry, (tournament.id, position)).version_id)


def _match_seed(tournament: Tournament, label: str) -> str:
    return sha256(f"{tournament.seed}/match/{label}".encode()).hexdigest()[:32]


def tournament_seed(session: Session, text: str | None) -> str:
    """The same text gives the same seed in this arena alone, since a bot could guess a text such as `cs101-2026`."""
    if not text:
        return new_seed()
    if (secret := session.get(Secret, "seeds")) is None:
        session.add(secret := Secret(name="seeds", value=new_seed()))
    return hmac.new(secret.value.encode(), text.encode(), "sha256").hexdigest()
