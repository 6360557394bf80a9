"""Knockout: the top half of each table goes on, until one table is left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from arena.ranking.formats.base import Format, Merit, PlannedMatch, Result, by_table, last_round, tallies

DEFAULT_MATCHES = 6


@dataclass(frozen=True)
class Knockout(Format):
    matches: int = DEFAULT_MATCHES
    """At each table."""

    @cached_property
    def last(self) -> int:
        return len(self._tables_by_round())

    def next_round(self, results: Sequence[Result], rng: Random) -> list[PlannedMatch]:
        played = last_round(results)
        if played == self.last:
            return []
        left = self._survivors(results, played) if played else self.players
        return self.seated(played + 1, self._snake(left), self.matches, rng)

    def matches_after(self, round_number: int) -> int:
        return sum(self._tables_by_round()[round_number:]) * self.matches

    def finish(self, at_table: Sequence[Result]) -> list[int]:
        """The entries at one table, best first. The better seed takes a full tie."""
        found = tallies(at_table)
        seeded = [player for player in self.players if player in found]
        return sorted(seeded, key=lambda player: found[player].merit, reverse=True)

    def advancing(self, at_table: Sequence[Result]) -> list[int]:
        """Those who go on from one table: nobody until it has played all its matches, and nobody from the final."""
        if len(at_table) < self.matches or at_table[0].planned.round == self.last:
            return []
        order = self.finish(at_table)
        return order[: _half(len(order))]

    def merits(self, results: Sequence[Result]) -> dict[int, Merit]:
        merits: dict[int, Merit] = dict.fromkeys(self.players, (1, 1))
        for (round_number, _), at_table in by_table(results).items():
            if len(at_table) == self.matches:
                found, advancing = tallies(at_table), self.advancing(at_table)
                for place, player in enumerate(self.finish(at_table)):
                    out = (round_number, -place, *found[player].merit)
                    merits[player] = (round_number + 1, 1) if player in advancing else out
        return merits

    def rounds_reached(self, results: Sequence[Result]) -> dict[int, int]:
        return {player: int(merit[0]) for player, merit in self.merits(results).items()}

    def _survivors(self, results: Sequence[Result], round_number: int) -> list[int]:
        """The tables' winners, then the runners-up and so on, each by seed."""
        tables = [at_table for (number, _), at_table in by_table(results).items() if number == round_number]
        places = {player: place for at_table in tables for place, player in enumerate(self.advancing(at_table))}
        return sorted((player for player in self.players if player in places), key=places.__getitem__)

    def _snake(self, players: Sequence[int]) -> list[list[int]]:
        """Deals the players out to and fro, which makes the tables about equally strong."""
        tables: list[list[int]] = [[] for _ in range(math.ceil(len(players) / self.size))]
        for index, player in enumerate(players):
            lap, step = divmod(index, len(tables))
            tables[-1 - step if lap % 2 else step].append(player)
        return tables

    def _tables_by_round(self) -> list[int]:
        counts, left = [], len(self.players)
        while left:
            tables = self._snake(range(left))
            counts.append(len(tables))
            left = sum(_half(len(table)) for table in tables) if len(tables) > 1 else 0
        return counts


def _half(entries: int) -> int:
    return math.ceil(entries / 2)
