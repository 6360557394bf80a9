"""What a hand is worth in Daihinmin, to a seat that sees only its own cards and knows which are unseen.

A hand is split into *groups*, which are sets and sequences. A group *holds* if it wins its trick.
For speed, cards are one integer with four bits for each rank, weakest first in the order in force, and then the joker.
"""

from collections.abc import Iterable
from functools import lru_cache
from math import exp
from typing import NamedTuple

from weights import EARLY, LATER, THREE_LEFT, TWO_LEFT

from arena_sdk import Card

SINGLE, PAIR, TRIPLE, SEQUENCE = range(4)  # The kinds of group. Four or five of a rank count as a triple.
JOKER = 1 << 52
CLUBS = 0x1111111111111  # Times a suit's bit, it is every card of that suit.
EIGHT = (5, 7)  # Its strength, without and with a revolution.
SPADE_THREE = (8, 8 << 48)

DANGER = (1.8, 1.7, 1.7, 1.7)  # How fast a group's chance to hold falls with each unseen answer, by its kind.
JOKER_DANGER = 0.25  # The joker is usually saved, so it counts as this much of an answer to a single.


def bits_of(cards: Iterable[Card], reversed: bool) -> int:
    bits = sum([1 << card - 1 for card in cards])
    return turned_over(bits) if reversed else bits


def turned_over(cards: int) -> int:
    """The same cards after a revolution."""
    return int(f"{cards & ~JOKER:013x}"[::-1], 16) | cards & JOKER


class Group(NamedTuple):
    kind: int
    strength: int
    size: int
    clears: bool


@lru_cache(maxsize=20_000)
def split(cards: int, eight: int) -> tuple[float, tuple[Group, ...]]:
    """The easiest way to be rid of cards without the joker, after a rough count of the leads that it needs."""
    if not cards:
        return 0.0, ()
    starts = cards & cards >> 4 & cards >> 8
    best = _as_sets(cards, eight)
    while starts:
        first = starts & -starts
        starts ^= first
        run, low, size = first | first << 4, (first.bit_length() - 1) // 4, 2
        while card := cards & first << 4 * size:
            run, size = run | card, size + 1
            leads, groups = split(cards ^ run, eight)
            if leads + 0.3 < best[0]:
                best = leads + 0.3, (*groups, Group(SEQUENCE, low + size - 1, size, low <= eight < low + size))
    return best


@lru_cache(maxsize=20_000)
def _as_sets(cards: int, eight: int) -> tuple[float, tuple[Group, ...]]:
    if not cards:
        return 0.0, ()
    strength = (cards.bit_length() - 1) // 4
    size = (cards >> 4 * strength).bit_count()
    leads, groups = _as_sets(cards & (1 << 4 * strength) - 1, eight)
    if strength == 12:
        leads -= 0.7 * size
    elif strength != eight:
        leads += (1 if size == 1 else 0.8) * (1 - strength**2 / 130)
    return leads, (*groups, Group(min(size, 3) - 1, strength, size, strength == eight))


@lru_cache(maxsize=20_000)
def dangers(counts: tuple[int, ...], unseen: int) -> list[float]:
    """By kind, `DANGER` times the chance that one of the hands of these sizes has a given unseen answer."""
    reach = [sum([(count / unseen) ** size for count in counts if count >= size]) for size in (1, 2, 3, 3)]
    return [danger * chance for danger, chance in zip(DANGER, reach, strict=True)]


class Outlook:
    """What the unseen cards can do to a hand, in one order of the ranks."""

    def __init__(self, hand: int, unseen: int, counts: tuple[int, ...], reversed: bool) -> None:
        self.unseen, self.total, self.reversed = unseen, unseen.bit_count(), reversed
        self.weights = {1: TWO_LEFT, 2: THREE_LEFT}.get(len(counts), EARLY if self.total > 24 else LATER)
        self.dangers = dangers(counts, self.total)
        # Taking one card from each rank leaves a bit for each pair that may be out, and again for each triple.
        ones = unseen & ~JOKER
        twos = ones & ones - ((ones | ones >> 1 | ones >> 2 | ones >> 3) & CLUBS)
        threes = twos & twos - ((twos | twos >> 1 | twos >> 2 | twos >> 3) & CLUBS)
        self.answers = (ones, twos, threes, ones & ones >> 4 & ones >> 8)
        feared = unseen & JOKER and not hand & SPADE_THREE[reversed]
        self.joker = 0 if not feared else JOKER_DANGER if len(counts) > 1 else 1
        self.known: dict[Group, tuple[float, float, float, int]] = {}

    def hold(self, kind: int, strength: int) -> float:
        """The chance that a group holds when it is led."""
        answers = (self.answers[kind] >> 4 * strength + 4).bit_count()
        return exp(-self.dangers[kind] * (answers if kind else answers + self.joker))

    def lowness(self, strength: int) -> float:
        """The share of the unseen cards that are stronger."""
        return (self.unseen >> 4 * strength + 4).bit_count() / self.total

    def _weigh(self, group: Group) -> tuple[float, float, float, int]:
        """Its worth, its risk of being beaten, its lowness if it is a single, and its kind."""
        kind, strength, size, clears = group
        w = self.weights
        worth = w.revolution_in_hand if size > 3 + (kind == SEQUENCE) else 0
        if clears:
            return worth + w.eight + (kind != SEQUENCE) * (size - 1) * w.spare_eight, 0, 0, -1
        hold, low = self.hold(kind, strength), self.lowness(strength)
        base, per_low, per_low_squared, per_hold = w.by_kind[kind]
        worth += base + (per_low + per_low_squared * low) * low + per_hold * hold
        if kind in (PAIR, TRIPLE):
            worth += w.spare_high * (size - 1) * (1 - low) ** 2
        return worth, 1 - hold, 0 if kind else low, kind

    def judge(self, hand: int, kind: int = SINGLE) -> tuple[float, float, float, float, float]:
        """A hand's worth, its `way_out`, `control` and `few`, and its `cover` for a kind, as `weights.py` has them."""
        w, known = self.weights, self.known
        groups = split(hand & ~JOKER, EIGHT[self.reversed])[1]
        total = risks = worst = lowest = cover = 0.0
        for group in groups:
            worth, risk, low, its_kind = known.get(group) or known.setdefault(group, self._weigh(group))
            total += worth
            risks += risk
            if risk > worst:
                worst = risk
            if low > lowest:
                lowest = low
            if its_kind == kind and 1 - risk > cover:
                cover = 1 - risk
        few = 1 / (len(groups) + (hand >= JOKER))
        if hand >= JOKER:
            total += w.joker + w.joker_few * few
        elif self.unseen >= JOKER and hand & SPADE_THREE[self.reversed]:
            total += w.spade_three
        if kind == SINGLE:
            cover = 1 if hand >= JOKER else self.hold(SINGLE, (hand.bit_length() - 1) // 4)
        way_out, control = exp(1.5 * (worst - risks)), 1 - risks * few
        total += w.worst * worst + w.lowest * lowest + w.way_out * way_out + w.sure * way_out**4 + w.control * control
        return total, way_out, control, few, cover
