"""Works out a tournament's whole standings, whoever is asking."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.ranking.formats.base import Format, Result, Tally, tallies
from arena.ranking.formats.knockout import Knockout
from arena.ranking.formats.swiss import Swiss
from arena.ranking.intervals import estimate
from arena.ranking.marks import Grade
from arena.service.names import name_key
from arena.service.reports.matches import private_log
from arena.service.tournaments.intake import student_ids
from arena.service.tournaments.plan import scheme_of
from arena.service.tournaments.schedule import field_with_people
from arena.service.tournaments.views import PERSONAL_FIELDS, TournamentStanding
from arena.service.views import NO_PUBLIC_REASON
from arena.store.matches import Match, SeatResult
from arena.store.tournaments import Tournament, TournamentEntry

_LAST_WORDS = 200


def standings_of(
    session: Session, tournament: Tournament, layout: Format, results: list[Result], *, finished: bool
) -> list[TournamentStanding]:
    """As the staff see them."""
    entries = field_with_people(session, tournament)
    ranks, found = _without_disqualified(tournament, layout.ranks(results)), tallies(results)
    table_points = layout.table_points(results) if isinstance(layout, Swiss) else {}
    opponents_points = layout.opponents_points(results) if isinstance(layout, Swiss) else {}
    reached = layout.rounds_reached(results) if isinstance(layout, Knockout) else {}
    by_round = {number: tallies(r for r in results if r.planned.round == number) for number in set(reached.values())}
    left_out = [e for e in entries if (e.problem or e.disqualified) and not e.reference]
    left_out.sort(key=lambda entry: (not entry.disqualified, name_key(entry.name)))
    marks, rows = _marks(tournament, ranks, results) if finished else {}, []
    still_in = layout.still_in(results) if isinstance(layout, Knockout) and not finished else ()
    walkover = finished and len(ranks) == 1
    for entry in [*(entries[position] for position in ranks), *left_out]:
        tally, version = found[entry.position], entry.version
        score, low, high = _score(tally, layout)
        there = by_round[reached[entry.position]][entry.position] if entry.position in reached else Tally()
        table_score, table_low, table_high = _score(there, layout)
        rows.append(
            TournamentStanding(
                rank=ranks.get(entry.position)
                if (tally.showings or walkover) and entry.position not in still_in
                else None,
                bot=entry.private_name or entry.name,
                owner=entry.owner,
                stored_as=version.bot.name if version else None,
                version=version.number if version else None,
                digest=version.digest if version else None,
                seed=entry.position + 1,
                score=score,
                low=low,
                high=high,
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
                table_score=table_score,
                table_low=table_low,
                table_high=table_high,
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
    if (scheme := scheme_of(tournament)) is None:
        return {}
    marks = dict.fromkeys(range(len(tournament.entries)), Grade(scheme.broken, borderline=False))
    for position, grade in scheme.grades(ranked, results).items():
        late = tournament.entries[position].late
        marks[position] = Grade(scheme.when_late(grade.mark), grade.borderline) if late else grade
    return marks


def _score(tally: Tally, layout: Format) -> tuple[float | None, float | None, float | None]:
    """With the ends of its interval."""
    if not tally.showings:
        return None, None, None
    score = estimate([float(showing.points_per_deal) for showing in tally.showings])
    return score.mean, _possible(score.low, layout), _possible(score.high, layout)


def _possible(score: float | None, layout: Format) -> float | None:
    """After few matches, an interval can reach past what a deal can score."""
    return None if score is None else min(max(score, 0.0), layout.size - 1.0)


def public_row(row: TournamentStanding, entry: TournamentEntry) -> TournamentStanding:
    """A fault is public, as in any match. A bot's output is not, nor why it could not be read or built."""
    problem = entry.problem if entry.problem is None or _was_built(entry) else "It could not be read or built."
    reason = entry.disqualified and (entry.public_reason or NO_PUBLIC_REASON)
    problem = f"Disqualified: {reason}" if reason else problem
    names = {"bot": entry.name, "owner": None} if entry.private_name not in (None, entry.name) else {}
    return row.model_copy(
        update={**dict.fromkeys(PERSONAL_FIELDS), "problem": problem, "disqualified": reason, **names}
    )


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
