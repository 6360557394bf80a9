"""Finds tournaments, and reports their progress, standings and brackets."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.ranking.formats.base import Format, Result, by_table, tallies
from arena.ranking.formats.gauntlet import Gauntlet
from arena.ranking.formats.knockout import Knockout
from arena.ranking.formats.swiss import Swiss
from arena.ranking.intervals import estimate
from arena.records.text import spreadsheet_text
from arena.service.access import ORGANISER, Actor
from arena.service.home import Home
from arena.service.ladders.ladders import preset_name
from arena.service.names import name_key, no_such
from arena.service.reports.matches import private_log
from arena.service.tournaments.plan import format_of, plan_of
from arena.service.tournaments.schedule import VALIDATION_ROUND, results_of, slot
from arena.service.tournaments.views import (
    RoundView,
    TableSeat,
    TableView,
    TournamentReport,
    TournamentStanding,
    TournamentView,
)
from arena.store.base import LARGEST_ID
from arena.store.jobs import Job, JobState
from arena.store.matches import Match, SeatResult
from arena.store.tournaments import ScheduledMatch, Tournament, TournamentEntry

_LAST_WORDS = 200
# By the rounds that follow.
_LAST_ROUNDS = {0: "Final", 1: "Semi-finals", 2: "Quarter-finals"}


def find_tournament(session: Session, name: str) -> Tournament:
    if (tournament := session.scalar(select(Tournament).where(Tournament.key == name_key(name)))) is None:
        raise no_such("tournament", name, session.scalars(select(Tournament.name)))
    return tournament


def abandoned_job(session: Session, tournament: Tournament) -> Job | None:
    """A job that the arena gave up. The tournament stalls on it, since no entry may pay for that."""
    return session.scalar(
        select(Job).where(Job.tournament_id == tournament.id, Job.state == JobState.ABANDONED).limit(1)
    )


def list_tournaments(home: Home, actor: Actor = ORGANISER) -> list[TournamentView]:
    """Newest first."""
    with home.db.read() as session:
        tournaments = session.scalars(select(Tournament).order_by(Tournament.id.desc())).all()
        return [summary(session, tournament, actor) for tournament in tournaments]


def tournament_name(home: Home, tournament_id: int | None) -> str | None:
    if tournament_id is None or not 0 < tournament_id <= LARGEST_ID:
        return None
    with home.db.read() as session:
        return session.scalar(select(Tournament.name).where(Tournament.id == tournament_id))


def tournament_progress(home: Home, name: str) -> TournamentView:
    with home.db.read() as session:
        return summary(session, find_tournament(session, name))


def tournament_report(home: Home, name: str, actor: Actor = ORGANISER) -> TournamentReport:
    with home.db.read() as session:
        tournament = find_tournament(session, name)
        layout, results = format_of(tournament), results_of(session, tournament)
        return TournamentReport(
            **dict(summary(session, tournament, actor)),
            standings=_standings(session, tournament, layout, results, actor),
            references=[entry.name for entry in tournament.entries if entry.reference],
            bracket=_bracket(session, tournament, layout, results) if isinstance(layout, Swiss | Knockout) else [],
        )


def standings_csv(standings: Sequence[TournamentStanding]) -> str:
    """It starts with a byte order mark, without which Excel misreads accents."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(TournamentStanding.model_fields)
    for row in standings:
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for _, cell in row)
    return "\ufeff" + text.getvalue()


def summary(session: Session, tournament: Tournament, actor: Actor = ORGANISER) -> TournamentView:
    plan, layout = plan_of(tournament), format_of(tournament)
    proper = (ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.round != VALIDATION_ROUND)
    drawn, played = session.execute(select(func.count(), func.count(ScheduledMatch.match_id)).where(*proper)).one()
    field = [entry for entry in tournament.entries if not entry.reference]
    stalled_on, reason = abandoned_job(session, tournament), tournament.reason
    if stalled_on:
        reason = "The arena could not run one of its jobs" + (f": {stalled_on.error}" if actor.organiser else ".")
    return TournamentView(
        id=tournament.id,
        name=tournament.name,
        format=plan.format,
        state="stalled" if stalled_on else tournament.state.value,
        reason=reason,
        ladder=tournament.ladder.name if tournament.ladder else None,
        rules=plan.rules,
        preset=preset_name(plan.rules),
        deals=plan.deals,
        mirror=plan.mirror,
        precision=layout.precision if isinstance(layout, Gauntlet) else None,
        entries=len(field),
        broken=sum(entry.problem is not None for entry in field),
        round=tournament.round,
        rounds=layout.last if isinstance(layout, Swiss | Knockout) else None,
        matches_played=played,
        matches_planned=drawn + layout.matches_after(tournament.round),
        created_at=tournament.created_at,
        ended_at=tournament.ended_at,
    )


def _standings(
    session: Session, tournament: Tournament, layout: Format, results: list[Result], actor: Actor
) -> list[TournamentStanding]:
    ranks, found = layout.ranks(results), tallies(results)
    table_points = layout.table_points(results) if isinstance(layout, Swiss) else {}
    opponents_points = layout.opponents_points(results) if isinstance(layout, Swiss) else {}
    reached = layout.rounds_reached(results) if isinstance(layout, Knockout) else {}
    broken = sorted((e for e in tournament.entries if e.problem and not e.reference), key=lambda e: name_key(e.name))
    rows = []
    for entry in [*(tournament.entries[position] for position in ranks), *broken]:
        tally, version = found[entry.position], entry.version
        score = estimate([float(showing.points_per_deal) for showing in tally.showings]) if tally.showings else None
        rows.append(
            TournamentStanding(
                rank=ranks.get(entry.position),
                bot=entry.name,
                owner=entry.owner,
                stored_as=version.bot.name if version else None,
                version=version.number if version else None,
                digest=version.digest if version else None,
                seed=entry.position + 1,
                score=score.mean if score else None,
                low=_possible(score.low if score else None, layout),
                high=_possible(score.high if score else None, layout),
                matches=len(tally.showings),
                faults=tally.faults,
                table_points=table_points.get(entry.position),
                opponents_points=opponents_points.get(entry.position),
                round_reached=reached.get(entry.position),
                problem=_problem(session, entry, actor),
            )
        )
    return rows


def _possible(score: float | None, layout: Format) -> float | None:
    """After few matches, an interval can reach past what a deal can score."""
    return None if score is None else min(max(score, 0.0), layout.size - 1.0)


def _problem(session: Session, entry: TournamentEntry, actor: Actor) -> str | None:
    """A fault is public, as in any match. A bot's output is not, nor why it could not be read or built."""
    if entry.problem is None:
        return None
    trusted = actor.speaks_for(entry.version.bot.owner if entry.version else None)
    if entry.version is None or entry.version.program is None:
        return entry.problem if trusted else "It could not be read or built."
    if not trusted:
        return entry.problem
    own_seats = (
        select(SeatResult)
        .join(SeatResult.match)
        .where(SeatResult.bot_id == entry.version.bot_id, SeatResult.version_id == entry.version_id)
    )
    seat = session.scalar(own_seats.where(Match.tournament_id == entry.tournament_id).limit(1))
    lines = "".join(private_log(session, seat).output).strip().splitlines() if seat else []
    return f"{entry.problem}. Its last output: {lines[-1][:_LAST_WORDS]}" if lines else entry.problem


def _bracket(
    session: Session, tournament: Tournament, layout: Swiss | Knockout, results: list[Result]
) -> list[RoundView]:
    match_ids = defaultdict[str | None, list[int]](list)
    for match_id, match_slot in session.execute(
        select(Match.id, Match.slot).where(Match.tournament_id == tournament.id)
    ):
        match_ids[match_slot].append(match_id)
    rounds = defaultdict[int, defaultdict[int, list[ScheduledMatch]]](lambda: defaultdict(list))
    drawn = select(ScheduledMatch).where(
        ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.round != VALIDATION_ROUND
    )
    for scheduled in session.scalars(drawn.order_by(ScheduledMatch.round, ScheduledMatch.table)):
        rounds[scheduled.round][scheduled.table].append(scheduled)
    played, views = by_table(results), []
    for number, tables in rounds.items():
        name = _LAST_ROUNDS.get(layout.last - number) if isinstance(layout, Knockout) else None
        shown = [
            _table(tournament, layout, scheduled_matches, played.get((number, table), []), match_ids)
            for table, scheduled_matches in tables.items()
        ]
        views.append(RoundView(number=number, name=name or f"Round {number}", tables=shown))
    return views


def _table(
    tournament: Tournament,
    layout: Swiss | Knockout,
    scheduled_matches: list[ScheduledMatch],
    at_table: list[Result],
    match_ids: dict[str | None, list[int]],
) -> TableView:
    found, lineup = tallies(at_table), scheduled_matches[0].lineup
    players = sorted(position for position in lineup if position is not None)
    advancing = layout.advancing(at_table) if isinstance(layout, Knockout) else []
    seats = [
        TableSeat(
            bot=tournament.entries[player].name,
            seed=player + 1,
            score=float(found[player].points_per_deal) if at_table else None,
            faults=found[player].faults,
            advances=player in advancing,
        )
        for player in sorted(players, key=lambda player: found[player].merit, reverse=True)
    ]
    return TableView(
        number=scheduled_matches[0].table,
        seats=seats,
        house_bots=lineup.count(None),
        matches=sorted(match_id for scheduled in scheduled_matches for match_id in match_ids[slot(scheduled)]),
        finished=len(at_table) == len(scheduled_matches),
    )
