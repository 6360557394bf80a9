"""Makes a ladder's row. It needs no `Home`, because a new home makes its first ladder with it."""

from typing import Any

from sqlalchemy import select

from arena.ranking.rating import DEFAULT_SYSTEM, RatingSystemName
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.match import DEFAULT_DEALS, MAX_DEALS
from arena.service.names import name_key
from arena.service.settings import Settings, checked
from arena.store.bots import Ladder
from arena.store.database import Database
from arena_sdk.president import Rules

MAIN = "main"


def ensure_main_ladder(db: Database, settings: Settings) -> None:
    any_ladder = select(Ladder.id).limit(1)
    with db.read() as session:
        if session.scalar(any_ladder) is not None:
            return
    with db.write() as session:
        if session.scalar(any_ladder) is None:
            session.add(new_ladder(settings, MAIN, Rules.preset("classic"), {}, None, mirror=True))


def new_ladder(
    settings: Settings,
    name: str,
    rules: Rules,
    limits: dict[str, Any],
    deals: int | None,
    mirror: bool,
    rating_system: RatingSystemName | None = None,
) -> Ladder:
    """With no `deals`, it chooses the length of its rated matches."""
    return Ladder(
        name=name,
        key=name_key(name),
        rules=rules.to_dict(),
        limits=checked_limits(limits),
        deals=DEFAULT_DEALS if deals is None else checked_deals(deals),
        auto_deals=deals is None,
        mirror=mirror,
        rating_system=rating_system or settings.ladder.rating_system or DEFAULT_SYSTEM,
        own_rating_system=rating_system is not None,
    )


def checked_limits(limits: dict[str, Any]) -> dict[str, Any]:
    return checked(Limits, limits).model_dump(exclude_unset=True)


def checked_deals(deals: int) -> int:
    if not 1 <= deals <= MAX_DEALS:
        raise ArenaError(f"A leg has from 1 to {MAX_DEALS:,} deals, not {deals}.")
    return deals
