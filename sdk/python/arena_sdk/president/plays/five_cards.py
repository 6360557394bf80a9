"""Big Two's plays of five cards. Its singles, pairs and triples are sets."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from arena_sdk.president.cards import RANKS, Card
from arena_sdk.president.moves import Move
from arena_sdk.president.plays.play import Kind, Play
from arena_sdk.president.ranking import Ranking
from arena_sdk.president.rules import Rules

FIVE = 5
KINDS: tuple[Kind, ...] = ("straight", "flush", "full house", "four of a kind", "straight flush")
"""Low to high."""

_UP_TO_ACE = ("34567", "45678", "56789", "6789T", "789TJ", "89TJQ", "9TJQK", "TJQKA")
# For each value of `straights`, the runs from low to high. Each ends in its top card.
_RUNS = {
    "two-high": (*_UP_TO_ACE, "JQKA2"),
    "hong-kong": (*_UP_TO_ACE, "34562", "345A2"),
    "poker": ("A2345", "23456", *_UP_TO_ACE),
}
_RUN_OF = {
    straights: {frozenset(run): (place, run[-1]) for place, run in enumerate(runs)} for straights, runs in _RUNS.items()
}

_Groups = dict[str, list[Card]]


def list_fives(rules: Rules, cards: Sequence[Card]) -> Iterator[tuple[Card, ...]]:
    """Each five of these cards that make a play. A straight flush comes twice."""
    by_rank: _Groups = {}
    by_suit: _Groups = {}
    for card in cards:
        by_rank.setdefault(card.rank, []).append(card)
        by_suit.setdefault(card.suit, []).append(card)
    yield from _straights(rules, by_rank)
    yield from _flushes(by_suit)
    if max(map(len, by_rank.values()), default=0) >= 3:
        yield from _full_houses(by_rank)
        yield from _fours(by_rank, cards)


def _straights(rules: Rules, by_rank: _Groups) -> Iterator[tuple[Card, ...]]:
    held = set(by_rank)
    for run in _RUN_OF[rules.straights]:
        if run <= held:
            yield from product(*[by_rank[rank] for rank in run])


def _flushes(by_suit: _Groups) -> Iterator[tuple[Card, ...]]:
    for cards in by_suit.values():
        yield from combinations(cards, FIVE)


def _full_houses(by_rank: _Groups) -> Iterator[tuple[Card, ...]]:
    for cards in by_rank.values():
        for three in combinations(cards, 3):
            for others in by_rank.values():
                if others is not cards:
                    yield from (three + pair for pair in combinations(others, 2))


def _fours(by_rank: _Groups, cards: Sequence[Card]) -> Iterator[tuple[Card, ...]]:
    for four in by_rank.values():
        if len(four) == 4:
            yield from ((*four, fifth) for fifth in cards if fifth not in four)


def read_five(rules: Rules, ranking: Ranking, cards: Sequence[Card]) -> Iterator[Play]:
    """The play that exactly these cards are, if they are one. They come worst first."""
    if rules.plays == "big-two" and len(cards) == FIVE and (found := _kind_and_top(rules, cards)):
        kind, height, top = found
        rank = ranking.rank_of[top]
        yield Play(Move(cards), kind, (KINDS.index(kind), *height), range(rank, rank + 1), FIVE, 0)


def _kind_and_top(rules: Rules, cards: Sequence[Card]) -> tuple[Kind, tuple[int, ...], Card] | None:
    """The kind, what plays of that kind are compared by, and the card that decides it."""
    ranks = [card.rank for card in cards]
    one_suit = len({card.suit for card in cards}) == 1
    if run := _RUN_OF[rules.straights].get(frozenset(ranks)):
        place, top = run[0], cards[ranks.index(run[1])]
        return "straight flush" if one_suit else "straight", (place, rules.suits.index(top.suit)), top
    if one_suit:
        rank, suit = RANKS.index(ranks[-1]), rules.suits.index(cards[-1].suit)
        return "flush", (rank, suit) if rules.flush == "top-card" else (suit, rank), cards[-1]
    if len(set(ranks)) == 2:
        # The middle card is always one of the three or the four.
        return "full house" if ranks.count(ranks[2]) == 3 else "four of a kind", (RANKS.index(ranks[2]),), cards[2]
    return None
