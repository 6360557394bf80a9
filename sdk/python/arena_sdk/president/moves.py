"""Moves and their notation: `3S 3H`, `7S JK=7`, `pass`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from arena_sdk.president.cards import RANKS, SUITS, Card, as_cards, plain_spelling, words
from arena_sdk.president.errors import NotationError, quoted

_MEANINGS = frozenset(rank + suit for rank in RANKS for suit in ("", *SUITS))
_LONGEST_CACHED = 100


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Move:
    """Cards played together, or a pass if there are none. Moves are equal whatever the order of their cards."""

    cards: tuple[Card, ...] = field(compare=False)
    stands_for: tuple[str, ...] = field(compare=False)
    """For each card, what follows its `=`, such as `7` or `7H`; empty for a card that is itself."""
    text: str = field(compare=False)
    _key: tuple[tuple[Card, str], ...]

    def __init__(self, cards: Iterable[Card | str] | str = (), stands_for: Iterable[str] = ()) -> None:
        if isinstance(cards, str) and cards and not stands_for:
            read = Move.parse(cards)
            cards, stands_for = read.cards, read.stands_for
        cards = as_cards(cards)
        stands_for = tuple(stands_for) or ("",) * len(cards)
        pairs = list(zip(cards, stands_for, strict=True))
        for card, meaning in pairs:
            if meaning and meaning not in _MEANINGS:
                raise NotationError(f"{card} cannot stand for {quoted(meaning)}: write a rank or a card, as in JK=7H")
        text = " ".join([f"{card}={meaning}" if meaning else str(card) for card, meaning in pairs])
        object.__setattr__(self, "cards", cards)
        object.__setattr__(self, "stands_for", stands_for)
        object.__setattr__(self, "text", text or "pass")
        object.__setattr__(self, "_key", tuple(sorted(pairs)))

    @staticmethod
    def parse(text: str) -> "Move":
        """Read a move. Raises `NotationError`; whether the move is legal is for a `Deal` to say."""
        if not isinstance(text, str):
            return as_move(text)
        return _parse_cached(text) if len(text) <= _LONGEST_CACHED else _parse(text)

    @property
    def is_pass(self) -> bool:
        return not self.cards

    def __hash__(self) -> int:
        # Not the hash of a string, so that a set of moves has the same order in every process.
        return hash(tuple([card for card, _ in self._key]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Move.parse, (self.text,)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Move.parse({self.text!r})"


PASS = Move()


def as_move(move: Move | str) -> Move:
    """A move, or its text."""
    if isinstance(move, Move):
        return move
    if not isinstance(move, str):
        raise TypeError(f"a move is a Move object, such as Move(cards), or text such as '3S 3H', not {quoted(move)}")
    return Move.parse(move)


def _parse(text: str) -> Move:
    parts = words(text)
    if not parts:
        raise NotationError("a move cannot be empty: write its cards, or pass")
    if len(parts) == 1 and plain_spelling(parts[0]) == "PASS":
        return PASS
    cards, meanings = [], []
    for part in parts:
        card, equals, meaning = part.partition("=")
        cards.append(Card(card))
        if equals and not meaning:
            raise NotationError(f"{quoted(part)} does not say what it stands for: write it as in JK=7 or JK=7H")
        meanings.append(plain_spelling(meaning))
    return Move(cards, meanings)


_parse_cached = lru_cache(maxsize=4096)(_parse)
