"""What the staff do with the presenter."""

from typing import Annotated

from pydantic import Field

from arena.service.access import Actor
from arena.service.actions import Role, action
from arena.service.home import Home
from arena.service.presenting import choosing, presenter
from arena.service.presenting.views import Scene
from arena.service.tournaments.publishing import hold_results

_By = Annotated[int, Field(ge=-1, le=1, description="1 goes on, and -1 goes back")]


@action("presenting.look", Role.STAFF, "GET /tournaments/{name}/scene")
def look(home: Home, actor: Actor, name: str, step: str | None = None, by: _By = 0) -> Scene:
    """The scene that is on show, or for a rehearsal the one at or next to `step`."""
    return presenter.look(home, name, step, by)


@action("presenting.move", Role.ORGANISER, "POST /tournaments/{name}/scene", recorded=False)
def move(home: Home, actor: Actor, name: str, step: str, by: _By = 1) -> Scene:
    """Go on or back from the step that you have on show, for the room and the public pages alike."""
    return presenter.move(home, name, step, by)


@action("presenting.hold", Role.ORGANISER, "POST /tournaments/{name}/hold")
def hold(home: Home, actor: Actor, name: str, held: bool = True) -> None:
    """Keep each result back until it is presented, or stop doing so."""
    hold_results(home, name, held)


@action("presenting.restart", Role.ORGANISER, "POST /tournaments/{name}/restart")
def start_again(home: Home, actor: Actor, name: str) -> None:
    """Put a presentation back at its opening."""
    presenter.start_again(home, name)


@action("presenting.deals", Role.ORGANISER, "POST /tournaments/{name}/deals")
def choose_deals(home: Home, actor: Actor, name: str, links: str = "") -> None:
    """Show the deals at these links to the viewer. With none, the deciding deals are shown."""
    choosing.choose_deals(home, name, links)
