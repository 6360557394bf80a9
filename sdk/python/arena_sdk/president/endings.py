"""How the seats that still hold cards are placed when a deal ends."""

from collections.abc import Sequence

from arena_sdk.president.cards import RANKS, Card
from arena_sdk.president.rules import Rules

_FACE_VALUES = {rank: value for value, rank in enumerate((*RANKS, "JK"), start=3)}


def _face_value(rules: Rules, card: Card) -> int:
    return 2 if card.rank == "2" and rules.order == "ace-high" else _FACE_VALUES[card.rank]


def counted_order(rules: Rules, hands: Sequence[Sequence[Card]], went_out: int) -> list[int]:
    """The other seats, best first, under `count-cards` or `count-values`."""

    def total(seat: int) -> int:
        hand = hands[seat]
        return len(hand) if rules.ending == "count-cards" else sum(_face_value(rules, card) for card in hand)

    return sorted(((went_out + step) % len(hands) for step in range(1, len(hands))), key=total)
