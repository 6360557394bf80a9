"""A tournament's report as far as it has been presented. It is worked out from the presented results alone."""

from sqlalchemy.orm import Session

from arena.service.tournaments.bracket import bracket_of, matches_by_slot, rounds_to_come
from arena.service.tournaments.plan import format_of
from arena.service.tournaments.schedule import results_of, slot
from arena.service.tournaments.standings import standings_of
from arena.service.tournaments.steps import CHAMPION, STANDINGS, Reveals, Step
from arena.service.tournaments.views import TournamentReport, TournamentStanding
from arena.store.tournaments import Tournament

_NO_MARK = {"mark": None, "borderline": None}


def as_presented(session: Session, tournament: Tournament, whole: TournamentReport, step: Step) -> TournamentReport:
    """Until the champion is known it reads as running, since even the time at which it ended can tell of a tie."""
    # A late entry can reopen a gauntlet.
    step = step if whole.state == "finished" else Step()
    final_rows = [row.model_copy(update=_NO_MARK) for row in whole.standings]
    if step >= CHAMPION:
        return whole.model_copy(update={"standings": final_rows})
    layout = format_of(tournament)
    reveals = Reveals(layout, results_of(session, tournament))
    known, all_ids = reveals.known_at(step), matches_by_slot(session, tournament)
    match_ids = {name: all_ids[name] for name in (slot(each.planned) for each in known)}
    bracket = [each for each in bracket_of(session, tournament, layout, known, match_ids) if each.number <= step.round]
    rows = standings_of(session, tournament, layout, known, finished=False)
    if step.round == STANDINGS or whole.format == "knockout":
        rows = _with_revealed_ranks(rows, final_rows, step)
    changes: dict[str, object] = {
        "standings": rows,
        "bracket": bracket,
        "to_come": rounds_to_come(layout, len(bracket)),
        "round": len(bracket),
        "matches_played": len(known),
        "matches_planned": layout.matches_after(0) + sum(reveals.extra(each.planned.number) > 0 for each in known),
    }
    if whole.state in ("stalled", "finished"):
        changes |= {"state": "running", "reason": None, "ended_at": None}
    return whole.model_copy(update=changes)


def _with_revealed_ranks(
    so_far: list[TournamentStanding], final: list[TournamentStanding], step: Step
) -> list[TournamentStanding]:
    """Those who wait for their rank come first, in the order that they had."""
    revealed = {row.seed: row for row in final if row.rank and step.reveals(row.rank)}
    waiting = [row.model_copy(update={"rank": None}) for row in so_far if row.seed not in revealed and not row.problem]
    return [*waiting, *revealed.values(), *(row for row in so_far if row.problem)]
