"""What the viewer knows of a whole match before it opens any deal."""

from collections.abc import Iterable, Sequence
from typing import Any

from arena_sdk.president import Move, Rules, title
from arena_sdk.president.explanation import five_card_kind

Json = dict[str, Any]


def match_outline(rules: Rules, bots: Sequence[str], legs: int, deals_in_leg: int, deals: list[Json]) -> Json:
    """The outline of a match that is still running and whose hands are hidden. A replay overrides those keys."""
    return {
        "bots": list(bots),
        "titles": [title(place, rules.players) for place in range(rules.players)],
        "legs": legs,
        "deals_in_leg": deals_in_leg,
        "deals": deals,
        "running": True,
        "hands_shown": False,
        "points": None,
        "faults": [],
    }


def kinds(rules: Rules, moves: Iterable[Move]) -> Json:
    """The key `kinds`, which names each of Big Two's five-card plays among `moves` by its text; nothing if none is."""
    named = {move.text: kind for move in moves if (kind := five_card_kind(rules, move))}
    return {"kinds": named} if named else {}


def deal_outline(leg: int, number: int, players: Sequence[int] = (), finish: Sequence[int] = ()) -> Json:
    """`places` and `points` go by bot, and are None until the deal has been played out."""
    order = [players[seat] for seat in finish]
    places = [order.index(bot) for bot in range(len(order))]
    points = [len(places) - 1 - place for place in places]
    return {"leg": leg, "number": number, "places": places or None, "points": points or None}
