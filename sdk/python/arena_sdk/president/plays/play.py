"""What every family of plays has in common."""

from typing import Literal, NamedTuple

from arena_sdk.president.cards import Card
from arena_sdk.president.moves import Move
from arena_sdk.president.rules import Rules

SPADE_THREE = Card("3S")

Kind = Literal["set", "sequence", "straight", "flush", "full house", "four of a kind", "straight flush"]
Key = tuple[int, ...]


class Play(NamedTuple):
    """Cards that go together, with every wild card settled."""

    move: Move
    kind: Kind
    key: Key
    """Of two plays of one family and size, the higher has the greater key, unless there is a revolution."""
    ranks: range
    """The ranks that it counts as: a sequence's, lowest first without revolution; else the one that decides it."""
    size: int
    wilds: int
    suits: str = ""
    """Under `suit_lock`, its suits in the order C D H S."""


def suit_that_matters(rules: Rules, card: Card) -> str:
    """A card's suit if any rule looks at it, else empty. Cards of one rank that agree in this play alike."""
    every_suit = rules.plays == "big-two" or rules.sequences or rules.suit_lock
    return card.suit if every_suit or (rules.spade_three and card == SPADE_THREE) else ""


def card_likeness(rules: Rules, card: Card) -> tuple[int, str]:
    return rules.strength(card), suit_that_matters(rules, card)


def likeness(rules: Rules, move: Move) -> list[tuple[int, str, str]]:
    """What the rules see of a settled move. Of the moves that agree in this, only one is listed as legal."""
    cards = zip(move.cards, move.stands_for, strict=True)
    return sorted((*card_likeness(rules, card), meaning) for card, meaning in cards)
