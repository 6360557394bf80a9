"""Counts how often each two players have shared a table, so that a format can keep the counts even."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from random import Random


class Meetings:
    def __init__(self) -> None:
        self._met = defaultdict[int, Counter[int]](Counter)

    def add(self, table: Sequence[int], times: int = 1) -> None:
        for one, other in permutations(table, 2):
            self._met[one][other] += times

    def between(self, player: int, others: Iterable[int]) -> int:
        met = self._met[player]
        return sum(met.get(other, 0) for other in others)

    def swap_if_no_worse(self, one: list[int], other: list[int], rng: Random) -> None:
        """Try to trade a player between two counted tables. It stands unless the counts' sum of squares would grow."""
        seat, other_seat = rng.randrange(len(one)), rng.randrange(len(other))
        leaving, coming = one[seat], other[other_seat]
        if leaving in other or coming in one:
            return
        here = [player for player in one if player != leaving and player not in other]
        there = [player for player in other if player != coming and player not in one]
        gained = self.between(coming, here) + self.between(leaving, there)
        lost = self.between(leaving, here) + self.between(coming, there)
        if gained + len(here) + len(there) <= lost:
            self.add(one, -1)
            self.add(other, -1)
            one[seat], other[other_seat] = coming, leaving
            self.add(one)
            self.add(other)
