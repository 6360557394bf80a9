"""All of a match's luck, derived one way from its seed: nothing that a bot is given helps it to guess the rest."""

from collections.abc import Iterable
from hashlib import shake_256
from typing import TypeVar

from arena_sdk.president import Card, Rules
from arena_sdk.president.rules import as_rules

_T = TypeVar("_T")
_DRAW_BYTES = 8
_JSON_SAFE_BITS = 53


def shuffles(seed: str, rules: Rules | str, deals: int) -> list[list[Card]]:
    """One shuffled deck for each deal. Every leg of a match uses the same ones."""
    deck = as_rules(rules).deck()
    return [_shuffled(deck, seed, "deck", deal) for deal in range(deals)]


def seating(seed: str, players: int) -> tuple[int, ...]:
    """The bots' indexes round the table in the first leg."""
    return tuple(_shuffled(range(players), seed, "seating"))


def rotations(first: Iterable[int], mirror: bool = True) -> list[tuple[int, ...]]:
    """The seating of each leg: every bot starts once from every seat, between the same neighbours."""
    order = tuple(first)
    return [order[leg:] + order[:leg] for leg in range(len(order) if mirror else 1)]


def bot_seed(seed: str, leg: int, bot: int, salt: str = "") -> int:
    """The seed of a bot's own random numbers in one leg. `bot` is its index among the entrants."""
    return int.from_bytes(_stream(8, seed, "bot", leg, bot, salt), "big") >> (64 - _JSON_SAFE_BITS)


def _shuffled(items: Iterable[_T], *label: object) -> list[_T]:
    """A Fisher-Yates shuffle. With 64 bits for each draw, the bias of the remainder is below 2^-56."""
    order = list(items)
    stream = _stream(_DRAW_BYTES * len(order), *label)
    for last in range(len(order) - 1, 0, -1):
        other = int.from_bytes(stream[_DRAW_BYTES * last : _DRAW_BYTES * (last + 1)], "big") % (last + 1)
        order[last], order[other] = order[other], order[last]
    return order


def _stream(size: int, *label: object) -> bytes:
    # Each part carries its length, so that no two labels read the same.
    parts = [str(part).encode("utf-8", "surrogatepass") for part in label]
    return shake_256(b"president-arena/1" + b"".join(b"%d:%b" % (len(part), part) for part in parts)).digest(size)
