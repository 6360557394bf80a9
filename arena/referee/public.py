"""What a spectator may see of a running match: no hidden card, think time, offer or seed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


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
