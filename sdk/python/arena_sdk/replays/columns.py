"""Deals as lines of text that compress well: one column at a time, and one character for each card.

This is part of stored format 1, so it spells out its own cards and must never change. docs/replays.md describes it.
"""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from string import ascii_letters
from typing import Any

COLUMNS = 6

_NAMES = [*(rank + suit for rank in "3456789TJQKA2" for suit in "CDHS"), "JK", "pass", "decline"]
_SIGNS = dict(zip(_NAMES, ascii_letters + "*-_", strict=True))
_WORDS = {sign: name for name, sign in _SIGNS.items()}
_SIGN = re.compile(r"(.)(?:\((\w+)\))?")


def to_lines(deal: Mapping[str, Any]) -> tuple[str, ...]:
    """The line in each column of a deal, whose keys are as `from_lines` gives them."""
    dealt = [_packed(hand) for hand in deal["dealt"]]
    gifts = [(gift["giver"], gift["receiver"], _packed(gift["cards"])) for gift in deal["exchange"]]
    hands = [_packed(hand) for hand in deal["hands"]]
    setup = [
        deal["players"],
        deal["leader"],
        deal["finish"],
        gifts,
        None if hands == _exchanged(dealt, gifts) else hands,
    ]
    seats = [int(move[0]) for move in deal["moves"]]
    steps = [(seat - last) % len(deal["players"]) for last, seat in zip([0, *seats], seats, strict=False)]
    return (
        json.dumps(setup, separators=(",", ":")),
        " ".join(dealt),
        "".join(map(str, steps)),
        " ".join([_packed(move[3:]) for move in deal["moves"]]),
        " ".join(map(str, deal["think_ms"])),
        " ".join(map(str, deal["aside_ms"])),
    )


def from_lines(lines: Sequence[str]) -> dict[str, Any]:
    """Raises `ValueError`, `TypeError`, `LookupError` or `ArithmeticError` if the lines are not a deal."""
    setup, dealt_line, steps, moves, think, aside = lines
    players, leader, finish, gifts, hands = json.loads(setup)
    dealt = dealt_line.split(" ")
    seats = accumulate(map(int, steps))
    return {
        "players": players,
        "dealt": tuple(map(_unpacked, dealt)),
        "exchange": tuple(
            {"giver": giver, "receiver": receiver, "cards": _unpacked(cards)} for giver, receiver, cards in gifts
        ),
        "hands": tuple(map(_unpacked, _exchanged(dealt, gifts) if hands is None else hands)),
        "leader": leader,
        "moves": tuple([_move(seat % len(players), move) for seat, move in zip(seats, moves.split(), strict=True)]),
        "finish": finish,
        "think_ms": tuple(map(int, think.split())),
        "aside_ms": tuple(map(int, aside.split())),
    }


def _exchanged(dealt: Sequence[str], gifts: Sequence[tuple[int, int, str]]) -> list[str]:
    """The hands that the exchange leads one to expect, which need not be stored."""
    hands = list(dealt)
    for giver, receiver, cards in gifts:
        hands[giver] = "".join((Counter(hands[giver]) - Counter(cards)).elements())
        hands[receiver] = "".join(sorted(hands[receiver] + cards, key=(ascii_letters + "*").find))
    return hands


@lru_cache(maxsize=1024)
def _packed(text: str) -> str:
    words = [word.partition("=") for word in text.split()]
    return "".join([_SIGNS[card] + (f"({meaning})" if meaning else "") for card, _, meaning in words])


def _unpacked(signs: str) -> str:
    return " ".join([_WORDS[sign] + (f"={meaning}" if meaning else "") for sign, meaning in _SIGN.findall(signs)])


@lru_cache(maxsize=1024)
def _move(seat: int, signs: str) -> str:
    return f"{seat}: {_unpacked(signs)}"
