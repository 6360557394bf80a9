"""What a spectator may see of a running match: no hidden card, think time, offer or seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from arena_sdk.president import Event
from arena_sdk.wire import plain_event

_PRIVATE_FIELDS = {"deal_started": ("number", "seat", "hand"), "cards_given": ("cards",)}


@dataclass(frozen=True, slots=True)
class PublicEvent:
    """`data` holds plain JSON values. By `kind`:

    - `match_started`: `rules`, `bots` (names), `legs`, `deals` (in each leg)
    - `leg_started`: `seating` (the index in `bots` of each seat's first player)
    - `deal_started`: `players` (the index in `bots` of each seat's player), `dealer`, `counts`, `places`
    - `cards_given`: `giver`, `receiver`, `count`
    - `play_started`, `played`, `passed`, `skipped`, `cleared`, `revolution`, `went_out`, `deal_ended`: the fields of
      the protocol's event of that name, by seat
    - `match_ended`: `points` (by bot), `faults` (as in a replay)
    """

    kind: str
    leg: int
    deal: int
    data: dict[str, Any]


Sink = Callable[[PublicEvent], None]

Stage = Literal["installing", "playing"]
"""How far a worker has come with a match. It is sent to the sink too, as the `data` of an event of kind `stage`."""


def stage_event(stage: Stage) -> PublicEvent:
    return PublicEvent("stage", 0, 0, {"stage": stage})


def public_event(event: Event, leg: int, deal: int, seating: Sequence[int]) -> PublicEvent:
    """`event` as anyone may see it, whichever seat it was told to."""
    kind, data = plain_event(event)
    for name in _PRIVATE_FIELDS.get(kind, ()):
        del data[name]
    if kind == "deal_started":
        data["players"] = [seating[player] for player in data["players"]]
    return PublicEvent(kind, leg, deal, data)
