"""Sets and sequences: those that some cards can make, and those that a written move can mean."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from arena_sdk.president.cards import JOKER, SUITS, Card
from arena_sdk.president.errors import IllegalMoveError
from arena_sdk.president.moves import Move
from arena_sdk.president.ranking import Ranking
from arena_sdk.president.rules import Rules

SPADE_THREE = Card("3S")
SHORTEST_SEQUENCE = 3


class Play(NamedTuple):
    """A set or a sequence, with every wild card settled."""

    move: Move
    ranks: range
    """One rank for a set; a sequence's ranks, lowest first without revolution."""
    size: int
    wilds: int
    suits: str
    """Under `suit_lock`, its suits in the order C D H S; else empty."""

    @property
    def is_sequence(self) -> bool:
        return len(self.ranks) > 1


class Shapes:
    """Which cards go together under a rule set, whatever is on the table."""

    def __init__(self, rules: Rules, ranking: Ranking) -> None:
        self._rules = rules
        self._ranking = ranking
        self.wild_cards: tuple[Card, ...] = (JOKER,) if rules.joker == "wild" else ()
        self._wild_ranks = range(ranking.top + 1)
        if ranking.wild_twos is not None:
            self.wild_cards = ranking.ranks[ranking.wild_twos].cards
            self._wild_ranks = range(ranking.wild_twos)

    def sets(self, rank: int, naturals: Sequence[Card], wilds: Sequence[Card]) -> Iterator[Play]:
        """Every set of one rank from these cards, but only one of those that differ in suits that no rule sees."""
        spare = len(wilds) if rank in self._wild_ranks else 0
        for chosen in self._selections(naturals):
            # Jokers with no other card are the joker rank, but wild 2s can stand alone.
            for count in range(0 if chosen else 1, (spare if chosen or JOKER not in wilds else 0) + 1):
                yield from self._sets_of(rank, chosen, wilds[:count])

    def _selections(self, cards: Sequence[Card]) -> list[tuple[Card, ...]]:
        """The parts of one rank's cards that are worth telling apart, the empty one included."""
        if self._rules.sequences or self._rules.suit_lock:
            groups = [[card] * count for card, count in Counter(cards).items()]
        elif self._rules.spade_three:
            groups = [[c for c in cards if c != SPADE_THREE], [c for c in cards if c == SPADE_THREE]]
        else:
            groups = [list(cards)]
        selections: list[tuple[Card, ...]] = [()]
        for group in groups:
            selections = [(*start, *group[:count]) for start in selections for count in range(len(group) + 1)]
        return selections

    def _sets_of(self, rank: int, naturals: Sequence[Card], wilds: Sequence[Card]) -> Iterator[Play]:
        """The set of exactly these cards, once for each way to give its wild cards suits."""
        symbol = self._ranking.ranks[rank].symbol
        held = [card.suit for card in naturals] if self._rules.suit_lock else []
        lacking = [suit for suit in SUITS if suit not in held] if self._rules.suit_lock else []
        for taken in combinations(lacking, min(len(wilds), len(lacking))):
            meanings = [symbol + suit for suit in taken] + [symbol] * (len(wilds) - len(taken))
            move = Move([*naturals, *wilds], [""] * len(naturals) + meanings)
            yield Play(move, range(rank, rank + 1), len(move.cards), len(wilds), "".join(sorted([*held, *taken])))

    def sequences(self, cards: Sequence[Card], jokers: int) -> Iterator[Play]:
        """Every sequence from these cards of one suit and this many wild jokers."""
        held = {self._ranking.rank_of[card] for card in cards}
        end = self._ranking.top + 1
        for low in range(end):
            present: list[int] = []
            for high in range(low, end):
                if high in held:
                    present.append(high)
                spare = jokers - (high - low + 1 - len(present))
                if spare < 0:
                    break
                if high - low + 1 >= SHORTEST_SEQUENCE:
                    # A joker may also stand for a card that the hand has and keeps.
                    for used in range(max(1, len(present) - spare), len(present) + 1):
                        for naturals in combinations(present, used):
                            yield self._sequence(range(low, high + 1), cards[0].suit, naturals)

    def _sequence(self, ranks: range, suit: str, naturals: Sequence[int]) -> Play:
        names = {rank: self._ranking.ranks[rank].symbol + suit for rank in ranks}
        move = Move(
            [Card(name) if rank in naturals else JOKER for rank, name in names.items()],
            ["" if rank in naturals else name for rank, name in names.items()],
        )
        return Play(move, ranks, len(ranks), len(ranks) - len(naturals), suit if self._rules.suit_lock else "")

    def readings(self, move: Move, reversed: bool) -> list[Play]:
        """What a move can mean: sets before sequences, strongest first. Raises `IllegalMoveError` if nothing."""
        alone = all(card.is_joker for card in move.cards)
        wild_cards = () if alone else self.wild_cards
        for card, meaning in zip(move.cards, move.stands_for, strict=True):
            if meaning and card not in wild_cards:
                why = "jokers played alone are the joker rank" if alone else "it is not wild"
                raise IllegalMoveError(f"{card} cannot stand for {meaning}: {why}")
        naturals = self._ranking.worst_first(card for card in move.cards if card not in wild_cards)
        wilds = sorted(card for card in move.cards if card in wild_cards)
        plays = [*self._set_readings(naturals, wilds), *self._sequence_readings(naturals, len(wilds), reversed)]
        if not plays:
            shape = "a set of one rank or a sequence of one suit" if self._rules.sequences else "a set of one rank"
            raise IllegalMoveError(f"{move} is not {shape}")
        stated = [meaning for meaning in move.stands_for if meaning]
        plays = [play for play in plays if self._agrees(play, stated)]
        if not plays:
            raise IllegalMoveError(f"a wild card in {move} cannot stand for that beside the other cards")
        return plays

    def _set_readings(self, naturals: Sequence[Card], wilds: Sequence[Card]) -> Iterator[Play]:
        ranks = {self._ranking.rank_of[card] for card in naturals}
        if len(ranks) <= 1:
            for rank in ranks or self._wild_ranks[::-1]:
                if not wilds or rank in self._wild_ranks:
                    yield from self._sets_of(rank, naturals, wilds)

    def _sequence_readings(self, naturals: Sequence[Card], jokers: int, reversed: bool) -> Iterator[Play]:
        size = len(naturals) + jokers
        if not self._rules.sequences or size < SHORTEST_SEQUENCE or JOKER in naturals:
            return
        ranks = [self._ranking.rank_of[card] for card in naturals]
        if len({card.suit for card in naturals}) == 1 and len(set(ranks)) == len(ranks):
            lows = range(max(0, ranks[-1] - size + 1), min(ranks[0], self._ranking.top - size + 1) + 1)
            for low in lows if reversed else lows[::-1]:
                yield self._sequence(range(low, low + size), naturals[0].suit, ranks)

    def _agrees(self, play: Play, stated: Sequence[str]) -> bool:
        """Whether each stated meaning has a wild card of its own in `play`."""
        unused = [meaning for meaning in play.move.stands_for if meaning]
        for meaning in sorted(stated, key=len, reverse=True):
            # A needless suit is ignored, unless it names a card of another rank, such as a red 3.
            if len(meaning) > 1 and self._ranking.rank_of[Card(meaning)] not in self._wild_ranks:
                return False
            fits = [other for other in unused if other.startswith(meaning) or other == meaning[0]]
            if not fits:
                return False
            unused.remove(fits[0])
        return True
