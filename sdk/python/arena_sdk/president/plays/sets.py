"""Sets: one or more cards of one rank."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from arena_sdk.president.cards import JOKER, SUITS, Card
from arena_sdk.president.moves import Move
from arena_sdk.president.plays.play import Key, Play, suit_that_matters
from arena_sdk.president.ranking import Ranking
from arena_sdk.president.rules import Rules


def wild_ranks(ranking: Ranking) -> range:
    """The ranks that a wild card can stand for."""
    return range(ranking.top + 1 if ranking.wild_twos is None else ranking.wild_twos)


def list_sets(
    rules: Rules, ranking: Ranking, rank: int, naturals: Sequence[Card], wilds: Sequence[Card]
) -> Iterator[Play]:
    """Every set of one rank from these cards, but only one of those that differ in suits that no rule looks at."""
    spare = len(wilds) if rank in wild_ranks(ranking) else 0
    for chosen in _selections(rules, ranking, naturals):
        # Jokers with no other card are the joker rank, but wild 2s can stand alone.
        for count in range(0 if chosen else 1, (spare if chosen or JOKER not in wilds else 0) + 1):
            yield from _sets_of(rules, ranking, rank, chosen, wilds[:count])


def read_sets(rules: Rules, ranking: Ranking, naturals: Sequence[Card], wilds: Sequence[Card]) -> Iterator[Play]:
    """The sets that exactly these cards can be, strongest first."""
    ranks = {ranking.rank_of[card] for card in naturals}
    if len(ranks) <= 1:
        for rank in ranks or wild_ranks(ranking)[::-1]:
            if not wilds or rank in wild_ranks(ranking):
                yield from _sets_of(rules, ranking, rank, naturals, wilds)


def _selections(rules: Rules, ranking: Ranking, cards: Sequence[Card]) -> list[list[Card]]:
    """The parts of one rank's cards that are worth telling apart, the empty one included."""
    alike: dict[str, list[Card]] = {}
    for card in cards:
        alike.setdefault(suit_that_matters(rules, card), []).append(card)
    selections: list[list[Card]] = [[]]
    for group in alike.values():
        selections = [start + group[:count] for start in selections for count in range(len(group) + 1)]
    return [ranking.worst_first(selection) for selection in selections]


def _sets_of(
    rules: Rules, ranking: Ranking, rank: int, naturals: Sequence[Card], wilds: Sequence[Card]
) -> Iterator[Play]:
    """The set of exactly these cards, worst first, once for each way to give its wild cards suits."""
    key: Key = (rank,)
    if rules.plays == "big-two":
        if len(naturals) > (3 if rules.triples else 2):
            return
        key = (rank, rules.suits.index(naturals[-1].suit))
    symbol = ranking.ranks[rank].symbol
    held = [card.suit for card in naturals] if rules.suit_lock else []
    lacking = [suit for suit in SUITS if suit not in held] if rules.suit_lock else []
    for taken in combinations(lacking, min(len(wilds), len(lacking))):
        meanings = [symbol + suit for suit in taken] + [symbol] * (len(wilds) - len(taken))
        move = Move([*naturals, *wilds], [""] * len(naturals) + meanings)
        suits = "".join(sorted([*held, *taken]))
        yield Play(move, "set", key, range(rank, rank + 1), len(move.cards), len(wilds), suits)
