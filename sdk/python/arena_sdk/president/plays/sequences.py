"""Sequences: three or more cards of one suit in a row."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from arena_sdk.president.cards import JOKER, Card
from arena_sdk.president.moves import Move
from arena_sdk.president.plays.play import Play
from arena_sdk.president.ranking import Ranking
from arena_sdk.president.rules import Rules

_SHORTEST = 3


def list_sequences(rules: Rules, ranking: Ranking, cards: Sequence[Card], jokers: int) -> Iterator[Play]:
    """Every sequence from these cards of one suit and this many wild jokers."""
    held = {ranking.rank_of[card] for card in cards}
    end = ranking.top + 1
    for low in range(end):
        present: list[int] = []
        for high in range(low, end):
            if high in held:
                present.append(high)
            spare = jokers - (high - low + 1 - len(present))
            if spare < 0:
                break
            if high - low + 1 >= _SHORTEST:
                # A joker may also stand for a card that the hand has and keeps.
                for used in range(max(1, len(present) - spare), len(present) + 1):
                    for naturals in combinations(present, used):
                        yield _sequence(rules, ranking, range(low, high + 1), cards[0].suit, naturals)


def read_sequences(
    rules: Rules, ranking: Ranking, naturals: Sequence[Card], jokers: int, reversed: bool
) -> Iterator[Play]:
    """The sequences that exactly these cards and wild jokers can be, strongest first."""
    size = len(naturals) + jokers
    if not rules.sequences or size < _SHORTEST or JOKER in naturals:
        return
    ranks = [ranking.rank_of[card] for card in naturals]
    if len({card.suit for card in naturals}) == 1 and len(set(ranks)) == len(ranks):
        lows = range(max(0, ranks[-1] - size + 1), min(ranks[0], ranking.top - size + 1) + 1)
        for low in lows if reversed else lows[::-1]:
            yield _sequence(rules, ranking, range(low, low + size), naturals[0].suit, ranks)


def _sequence(rules: Rules, ranking: Ranking, ranks: range, suit: str, naturals: Sequence[int]) -> Play:
    names = {rank: ranking.ranks[rank].symbol + suit for rank in ranks}
    move = Move(
        [Card(name) if rank in naturals else JOKER for rank, name in names.items()],
        ["" if rank in naturals else name for rank, name in names.items()],
    )
    size = len(ranks)
    return Play(move, "sequence", (ranks[0],), ranks, size, size - len(naturals), suit if rules.suit_lock else "")
