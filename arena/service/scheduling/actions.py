"""What the organiser does with ratings."""

from typing import Annotated

from pydantic import Field

from arena.ranking.rating import RatingSystemName
from arena.service.access import Actor
from arena.service.actions import Progress, Role, action, no_progress
from arena.service.home import Home
from arena.service.scheduling import ratings
from arena.service.scheduling.ratings import Annulment
from arena.service.scheduling.rebuilding import Rebuilt

_OneLadder = Annotated[str | None, Field(description="By default, all")]


@action("ratings.rebuild", Role.ORGANISER, "POST /ratings/rebuild", long=True)
def rebuild_ratings(
    home: Home, actor: Actor, ladder: _OneLadder = None, check: bool = False, progress: Progress = no_progress
) -> list[Rebuilt]:
    """Work out the ratings again from the results, of one ladder or of all that are not closed.

    With `check`, compare them and change nothing.
    """
    return ratings.rebuild_ratings(home, ladder, check=check, progress=progress)


@action("ratings.annul", Role.ORGANISER, "POST /ratings/annul", long=True)
def annul(
    home: Home,
    actor: Actor,
    bot: str | None = None,
    matches: tuple[int, ...] = (),
    ladder: _OneLadder = None,
    undo: bool = False,
    progress: Progress = no_progress,
) -> Annulment:
    """Take a bot's ladder matches, or those with the given ids, out of the ratings. The results are kept."""
    return ratings.annul(home, bot, matches, ladder, undo=undo, progress=progress)


@action("ratings.switch", Role.ORGANISER, "POST /ladders/{name}/ratings", long=True)
def switch_rating_system(
    home: Home, actor: Actor, name: str, rating_system: RatingSystemName, progress: Progress = no_progress
) -> Rebuilt:
    """Give a ladder another rating system, and rate all of its matches again."""
    return ratings.switch_rating_system(home, name, rating_system, progress)
