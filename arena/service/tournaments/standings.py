"""Works out a tournament's whole standings and its bracket, whoever is asking."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.ranking.formats.base import Format, Result, by_table, tallies
from arena.ranking.formats.knockout import Knockout
from arena.ranking.formats.swiss import Swiss
from arena.ranking.intervals import estimate
from arena.ranking.marks import Grade
from arena.service.names import name_key
from arena.service.reports.matches import private_log
from arena.service.tournaments.intake import student_ids
from arena.service.tournaments.plan import scheme_of
from arena.service.tournaments.schedule import VALIDATION_ROUND, slot
from arena.service.tournaments.views import (
    PERSONAL_FIELDS,
    RoundView,
    TableSeat,
    TableView,
    TournamentStanding,
)
from arena.store.matches import Match, SeatResult
from arena.store.tournaments import ScheduledMatch, Tournament, TournamentEntry, TournamentState

_LAST_WORDS = 200
# By the rounds that follow.
_LAST_ROUNDS = {0: "Final", 1: "Semi-finals", 2: "Quarter-finals"}


def standings_of(
    session: Session, tournament: Tournament, layout: Format, results: list[Result]
) -> list[TournamentStanding]:
    """As the staff see them."""
    ranks, found = _without_disqualified(tournament, layout.ranks(results)), tallies(results)
    table_points = layout.table_points(results) if isinstance(layout, Swiss) else {}
    opponents_points = layout.opponents_points(results) if isinstance(layout, Swiss) else {}
    reached = layout.rounds_reached(results) if isinstance(layout, Knockout) else {}
    left_out = [e for e in tournament.entries if (e.problem or e.disqualified) and not e.reference]
    left_out.sort(key=lambda entry: (not entry.disqualified, name_key(entry.name)))
    marks, rows = _marks(tournament, ranks, results), []
    walkover = tournament.state == TournamentState.FINISHED and len(ranks) == 1
    for entry in [*(tournament.entries[position] for position in ranks), *left_out]:
        tally, version = found[entry.position], entry.version
        score = estimate([float(showing.points_per_deal) for showing in tally.showings]) if tally.showings else None
        rows.append(
            TournamentStanding(
                rank=ranks.get(entry.position) if tally.showings or walkover else None,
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
                problem=f"Disqualified: {entry.disqualified}" if entry.disqualified else _problem(session, entry),
                disqualified=entry.disqualified,
                account=entry.account,
                student_id=student_ids(entry),
                late=entry.late,
                mark=marks[entry.position].mark if marks else None,
                borderline=marks[entry.position].borderline if marks else None,
            )
        )
    return rows


def _without_disqualified(tournament: Tournament, ranks: dict[int, int]) -> dict[int, int]:
    """The others move up, and those that were tied stay tied."""
    gone = {
        entry.position: ranks[entry.position]
        for entry in tournament.entries
        if entry.disqualified and entry.position in ranks
    }
    return {
        player: rank - sum(other < rank for other in gone.values())
        for player, rank in ranks.items()
        if player not in gone
    }


def _marks(tournament: Tournament, ranked: Collection[int], results: list[Result]) -> dict[int, Grade]:
    if tournament.state != TournamentState.FINISHED or (scheme := scheme_of(tournament)) is None:
        return {}
    marks = dict.fromkeys(range(len(tournament.entries)), Grade(scheme.broken, borderline=False))
    for position, grade in scheme.grades(ranked, results).items():
        late = tournament.entries[position].late
        marks[position] = Grade(scheme.when_late(grade.mark), grade.borderline) if late else grade
    return marks


def _possible(score: float | None, layout: Format) -> float | None:
    """After few matches, an interval can reach past what a deal can score."""
    return None if score is None else min(max(score, 0.0), layout.size - 1.0)


def public_row(row: TournamentStanding, entry: TournamentEntry) -> TournamentStanding:
    """A fault is public, as in any match. A bot's output is not, nor why it could not be read or built."""
    problem = entry.problem if entry.problem is None or _was_built(entry) else "It could not be read or built."
    problem = row.problem if entry.disqualified else problem
    return row.model_copy(update={**dict.fromkeys(PERSONAL_FIELDS), "problem": problem})


def _was_built(entry: TournamentEntry) -> bool:
    return entry.version is not None and entry.version.program is not None


def _problem(session: Session, entry: TournamentEntry) -> str | None:
    if entry.problem is None or entry.version is None or not _was_built(entry):
        return entry.problem
    own_seats = (
        select(SeatResult)
        .join(SeatResult.match)
        .where(SeatResult.bot_id == entry.version.bot_id, SeatResult.version_id == entry.version_id)
    )
    seat = session.scalar(own_seats.where(Match.tournament_id == entry.tournament_id).limit(1))
    lines = "".join(private_log(session, seat).output).strip().splitlines() if seat else []
    return f"{entry.problem}. Its last output: {lines[-1][:_LAST_WORDS]}" if lines else entry.problem


def bracket_of(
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
