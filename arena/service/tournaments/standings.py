"""Works out a tournament's whole standings, whoever is asking."""

from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.ranking.formats.base import Format, Result, Tally, tallies
from arena.ranking.formats.gauntlet import Gauntlet
from arena.ranking.formats.knockout import Knockout
from arena.ranking.formats.swiss import Swiss
from arena.service.names import name_key
from arena.service.reports.matches import private_log
from arena.service.tournaments.entering.intake import student_ids
from arena.service.tournaments.marks.lateness import Deadlines
from arena.service.tournaments.marks.of_entries import EntryMark, mark_entries, score_range
from arena.service.tournaments.plan import scheme_of
from arena.service.tournaments.schedule import field_with_people
from arena.service.tournaments.views import PERSONAL_FIELDS, TournamentStanding
from arena.service.views import NO_PUBLIC_REASON
from arena.store.assignments import Assignment, SetMark
from arena.store.matches import Match, SeatResult
from arena.store.tournaments import Tournament, TournamentEntry

_MOST_OUTPUT = 200


def standings_of(
    session: Session,
    tournament: Tournament,
    layout: Format,
    results: list[Result],
    *,
    finished: bool,
    with_marks: bool = False,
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
    marks, rows = _marks(session, tournament, results) if with_marks else {}, []
    still_in = layout.still_in(results) if isinstance(layout, Knockout) and not finished else ()
    walkover = finished and len(ranks) == 1
    ranked = [entries[position] for position in ranks]
    if isinstance(layout, Gauntlet):  # In the order of their seeds, the last of equals would be the late ones.
        ranked.sort(key=lambda entry: (ranks[entry.position], name_key(entry.name)))
    for entry in [*ranked, *left_out]:
        tally, version = found[entry.position], entry.version
        score, low, high = _score(tally, layout)
        mark = marks.get(entry.position) or EntryMark(entry.late, None)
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
                late=mark.late is not False,
                mark=mark.mark,
                borderline=mark.borderline if mark.mark else None,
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


def _marks(session: Session, tournament: Tournament, results: list[Result]) -> dict[int, EntryMark]:
    """An entry shows a mark that was set by hand if all of its people have the same one."""
    if (assignment := session.get(Assignment, tournament.id)) is None:
        return {}
    field = [entry for entry in tournament.entries if not entry.reference]
    marks = mark_entries(field, results, scheme_of(tournament), Deadlines(session, assignment))
    by_hand = select(SetMark.person_id, SetMark.mark).where(SetMark.assignment_id == tournament.id)
    set_marks = dict(session.execute(by_hand).all())
    for entry in field:
        own = {set_marks.get(each, marks[entry.position].mark) for each in entry.person_ids}
        if len(own) == 1 and not entry.person_ids.isdisjoint(set_marks):
            marks[entry.position] = replace(marks[entry.position], mark=own.pop(), borderline=False)
    return marks


def _score(tally: Tally, layout: Format) -> tuple[float | None, float | None, float | None]:
    """With the ends of its interval."""
    scores = [float(showing.points_per_deal) for showing in tally.showings]
    return score_range(scores, layout.size) if scores else (None, None, None)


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
    return f"{entry.problem}. Its last output: {lines[-1][:_MOST_OUTPUT]}" if lines else entry.problem
