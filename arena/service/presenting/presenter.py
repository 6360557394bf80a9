"""Moves a presentation on, or rehearses it. For the staff alone."""

from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.actions import note
from arena.service.home import Home
from arena.service.presenting.running_order import RunningOrder
from arena.service.presenting.scenes import scene_at
from arena.service.presenting.views import Scene
from arena.service.tournaments.presented import as_presented
from arena.service.tournaments.publishing import present_up_to
from arena.service.tournaments.reports import find_tournament, tournament_report
from arena.service.tournaments.standings import public_row
from arena.service.tournaments.steps import Step, step_of
from arena.service.tournaments.views import TournamentReport


def look(home: Home, name: str, step: str | None = None, by: int = 0) -> Scene:
    """The scene that is on show, or for a rehearsal the one at or beside `step`. Nothing changes."""
    whole = tournament_report(home, name, ORGANISER)
    with home.db.read() as session:
        return _scene(session, whole, step, by)


def move(home: Home, name: str, shown: str, by: int) -> Scene:
    """Go on or back from the step that the caller has on show, for the room and the public pages alike.

    A caller who is out of date is only brought up to date, so a key press that is sent twice counts once.
    """
    whole = tournament_report(home, name, ORGANISER)
    with home.db.read() as session:
        before = step_of(find_tournament(session, name, ORGANISER))
        if (on_show := _scene(session, whole, before.text, 0)).step != Step.parse(shown).text:
            return on_show
        scene = _scene(session, whole, before.text, by)
    with home.db.write() as session:
        if step_of(tournament := find_tournament(session, name, ORGANISER)) == before:
            present_up_to(session, tournament, Step.parse(scene.step))
            return scene
    return look(home, name)


def start_again(home: Home, name: str) -> None:
    with home.db.write() as session:
        present_up_to(session, tournament := find_tournament(session, name, ORGANISER), Step())
        note(session, tournament.name)


def _scene(session: Session, whole: TournamentReport, start: str | None, by: int) -> Scene:
    if by > 0 and whole.state != "finished":
        when = (
            "so it cannot be presented" if whole.state == "cancelled" else "and can be presented once it has finished"
        )
        raise ArenaError(f"{whole.name} is {whole.state}, {when}.")
    tournament = find_tournament(session, whole.name, ORGANISER)
    order = RunningOrder(session, tournament, whole)
    step = order.moved(step_of(tournament) if start is None else Step.parse(start), by)
    shown = as_presented(session, tournament, whole, step)
    rows = [public_row(row, tournament.entries[row.seed - 1]) for row in shown.standings]
    if shown.format == "gauntlet":  # Its seeds decide nothing, and the last ones would show who was late.
        numbers = {name: number for number, name in enumerate(sorted(row.bot for row in rows), 1)}
        rows = [row.model_copy(update={"seed": numbers[row.bot]}) for row in rows]
    scene = scene_at(step, tournament, shown.model_copy(update={"standings": rows}), order)
    return scene.model_copy(update={"step": step.text})
