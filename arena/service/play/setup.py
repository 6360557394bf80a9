"""Whom a person may play against, and the match that their choices make."""

from collections.abc import Sequence

from sqlalchemy import select

from arena.records.errors import ArenaError
from arena.records.match import Entrant, MatchSpec
from arena.service.access import ORGANISER
from arena.service.bots.house import HOUSE_BOTS, ensure_house_bots
from arena.service.bots.versions import entrant_of, playable_version
from arena.service.home import Home
from arena.service.ladders.entries import PLAYING
from arena.service.ladders.ladders import find_ladder, ladder_limits
from arena.store.bots import Bot, Entry
from arena_sdk.president import Rules

MOST_DEALS = 20
TABLE_SIZES = range(3, 11)
HOUSE_OPPONENTS = tuple(f"house:{name}" for name in reversed(HOUSE_BOTS))


def ladder_opponents(home: Home, ladder: str | None) -> list[str]:
    """The names of the bots that play on a ladder, best first."""
    with home.db.read() as session:
        playing = (Entry.ladder_id == find_ladder(session, ladder).id, PLAYING)
        query = select(Bot.name).join(Entry, Entry.bot_id == Bot.id).where(*playing, Bot.house.is_(False))
        return list(dict.fromkeys(session.scalars(query.order_by(Entry.score.desc(), Bot.key))))


def game_spec(
    home: Home, person: str, ladder: str | None, preset: str | None, opponents: Sequence[str], deals: int
) -> MatchSpec:
    """One unmirrored leg under the ladder's limits, and its rules unless `preset` names others. The person is first."""
    if not 1 <= deals <= MOST_DEALS:
        raise ArenaError(f"A game has from 1 to {MOST_DEALS} deals.")
    if len(opponents) + 1 not in TABLE_SIZES:
        raise ArenaError(f"A game has from {TABLE_SIZES[0] - 1} to {TABLE_SIZES[-1] - 1} opponents.")
    allowed = {*HOUSE_OPPONENTS, *ladder_opponents(home, ladder)}
    for name in opponents:
        if name not in allowed:
            raise ArenaError(f"No bot named {name!r} plays on this ladder.")
    if set(opponents) & set(HOUSE_OPPONENTS):
        ensure_house_bots(home)
    with home.db.read() as session:
        found = find_ladder(session, ladder)
        rules = Rules.preset(preset) if preset else Rules.from_stored(found.rules)
        bots = [entrant_of(playable_version(session, name, found, actor=ORGANISER)) for name in opponents]
        return MatchSpec(
            rules=rules.with_players(1 + len(bots)),
            entrants=_told_apart([Entrant(name=person, clocked=False), *bots]),
            deals=deals,
            mirror=False,
            limits=ladder_limits(home.settings, found),
        )


def told_apart(names: Sequence[str]) -> list[str]:
    """A name that comes again gets a number."""
    return [f"{name} ({copy + 1})" if (copy := names[:at].count(name)) else name for at, name in enumerate(names)]


def _told_apart(entrants: Sequence[Entrant]) -> tuple[Entrant, ...]:
    names = told_apart([entrant.name for entrant in entrants])
    return tuple(each.model_copy(update={"name": name}) for each, name in zip(entrants, names, strict=True))
