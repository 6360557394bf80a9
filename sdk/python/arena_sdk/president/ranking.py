"""The order of the cards under a rule set, and a hand packed into one integer in that order."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from arena_sdk.president.cards import JOKER, RANKS, SUITS, Card, parse_cards

# A packed hand counts each card in one hex digit, four digits to a rank. A count is at most 6 (jokers), so taking
# away a card that is not there borrows, and sets the top bit of its digit.
CARD_BITS = 4
RANK_BITS = CARD_BITS * len(SUITS)
RANK_MASK = (1 << RANK_BITS) - 1

_ONE_EYED_JACKS = parse_cards("JH JS")
_SUICIDE_KING = parse_cards("KH")


class Rank(NamedTuple):
    symbol: str
    """What a wild card writes after its `=`."""
    cards: tuple[Card, ...]
    """Worst suit first."""


class Ranking:
    """A rank is known by its index in `ranks`, which is also its strength unless there is a revolution."""

    def __init__(self, order: str, royal_bombs: bool, suits: str = "CDHS") -> None:
        ordinary = _ordinary_ranks(order)
        above = [Rank("JK", (JOKER,))]
        if royal_bombs:
            royals = _ONE_EYED_JACKS + _SUICIDE_KING
            ordinary = [Rank(symbol, tuple(c for c in cards if c not in royals)) for symbol, cards in ordinary]
            above[:0] = [Rank("J", _ONE_EYED_JACKS), Rank("K", _SUICIDE_KING)]
        self.ranks = tuple(
            Rank(symbol, tuple(sorted(cards, key=lambda card: suits.index(card.suit))))
            for symbol, cards in (*ordinary, *above)
        )
        self.top = len(ordinary) - 1
        """The strength of the top rank."""
        self.joker = len(self.ranks) - 1
        self.wild_twos = self.top - 1 if order == "red-three-high" else None
        """The place of wild 2s among the best and worst cards. No set has this rank."""
        self.rank_of = {card: index for index, rank in enumerate(self.ranks) for card in rank.cards}
        self.unit = {
            card: 1 << (RANK_BITS * index + CARD_BITS * suits.index(card.suit)) for card, index in self.rank_of.items()
        }
        """Each card as a packed hand. These also sort the cards from worst to best."""
        self.borrowed = 8 * sum(self.unit.values())
        """The bits that show that more was taken from a packed hand than it held."""
        self._last_digits = sum(0xF << RANK_BITS * index for index in range(len(self.ranks)))
        self._unpacked: list[dict[int, tuple[Card, ...]]] = [{} for _ in self.ranks]

    def strength(self, rank: int, reversed: bool) -> int:
        return self.top - rank if reversed and rank <= self.top else rank

    def tier(self, rank: int, reversed: bool) -> int:
        """0 below the top rank, 1 for the top rank, and one more for each rank above it."""
        return max(0, self.strength(rank, reversed) - self.top + 1)

    def worst_first(self, cards: Iterable[Card]) -> list[Card]:
        return sorted(cards, key=self.unit.__getitem__)

    def pack(self, cards: Iterable[Card]) -> int:
        return sum(map(self.unit.__getitem__, cards))

    def unpack(self, hand: int) -> tuple[Card, ...]:
        """The cards of a packed hand, worst first."""
        cards: tuple[Card, ...] = ()
        rank = 0
        while hand:
            if part := hand & RANK_MASK:
                cards += self._unpacked[rank].get(part) or self.cards_of_rank(rank, part)
            hand >>= RANK_BITS
            rank += 1
        return cards

    def rank_counts(self, hand: int, reversed: bool) -> bytes:
        """How many cards of each strength a packed hand has."""
        # The product adds up each four digits in a row, which never comes to more than 15.
        counts = (hand * 0x1111 >> 12 & self._last_digits).to_bytes(2 * len(self.ranks), "little")[::2]
        return counts[self.top :: -1] + counts[self.top + 1 :] if reversed else counts

    def cards_of_rank(self, rank: int, part: int) -> tuple[Card, ...]:
        """The cards in one rank's bits of a packed hand."""
        hand = part << RANK_BITS * rank
        cards = tuple(card for card in self.ranks[rank].cards for _ in range(hand // self.unit[card] % 8))
        self._unpacked[rank][part] = cards
        return cards


def _ordinary_ranks(order: str) -> list[Rank]:
    threes, *middle, twos = [Rank(symbol, tuple(Card(symbol + suit) for suit in SUITS)) for symbol in RANKS]
    if order == "ace-high":
        return [twos, threes, *middle]
    if order == "red-three-high":
        return [Rank("3", parse_cards("3C 3S")), *middle, twos, Rank("3", parse_cards("3D 3H"))]
    return [threes, *middle, twos]


ranking_for = cache(Ranking)
