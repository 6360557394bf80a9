"""Orders round the table. Neighbours matter, so a series of matches spreads them evenly."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import permutations
from random import Random
from typing import Generic, TypeVar

_Player = TypeVar("_Player", bound=Hashable)

_ALL_ORDERS_UP_TO = 5
_SAMPLED_ORDERS = 40


def against(player: _Player, opponents: Sequence[_Player], size: int, match: int) -> tuple[_Player, ...]:
    """The table of a player's match number `match` against fixed opponents, clockwise from the first seat.

    The opponents take turns to be its neighbours, and to sit out if they are too many. If too few, they sit twice.
    """
    turn, backwards = divmod(match, 2)
    others = [opponents[(turn + seat) % len(opponents)] for seat in range(size - 1)]
    table = [player, *(reversed(others) if backwards else others)]
    return _rotated(table, turn)


class Seater(Generic[_Player]):
    """Seats one table after another so that each player follows each other one about equally often."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._follows = Counter[tuple[_Player, _Player]]()
        self._seats = Counter[tuple[int, _Player]]()

    def seat(self, players: Sequence[_Player]) -> tuple[_Player, ...]:
        order = min(self._orders(players), key=lambda each: sum(self._follows[pair] for pair in _neighbours(each)))
        self._follows.update(_neighbours(order))
        # A mirrored match starts everyone from every seat, but a single leg does not.
        turns = (_rotated(order, turn) for turn in range(len(order)))
        table = min(turns, key=lambda each: sum(self._seats[place] for place in enumerate(each)))
        self._seats.update(enumerate(table))
        return table

    def _orders(self, players: Sequence[_Player]) -> list[tuple[_Player, ...]]:
        first, *rest = self._rng.sample(players, len(players))
        if len(players) <= _ALL_ORDERS_UP_TO:
            return [(first, *order) for order in permutations(rest)]
        return [(first, *self._rng.sample(rest, len(rest))) for _ in range(_SAMPLED_ORDERS)]


def _neighbours(order: Sequence[_Player]) -> list[tuple[_Player, _Player]]:
    return [(order[seat - 1], order[seat]) for seat in range(len(order))]


def _rotated(order: Sequence[_Player], turn: int) -> tuple[_Player, ...]:
    return tuple(order[(seat + turn) % len(order)] for seat in range(len(order)))
