"""Swiss: everyone plays every round, against others with about as many table points."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from arena.ranking.formats.base import Format, Merit, PlannedMatch, Result, by_table, last_round, tallies
from arena.ranking.formats.meetings import Meetings

DEFAULT_MATCHES = 2
# To avoid a rematch, a table may reach this many tables down the standings.
_REACH = 2


@dataclass(frozen=True)
class Swiss(Format):
    matches: int = DEFAULT_MATCHES
    """At each table."""
    rounds: int | None = None

    @property
    def last(self) -> int:
        return self.rounds or 2 + math.ceil(math.log2(max(2, len(self.players))))

    def next_round(self, results: Sequence[Result], rng: Random) -> list[PlannedMatch]:
        played = last_round(results)
        if played == self.last or not self.players:
            return []
        tables = self._by_standing(results) if played else self._by_seed()
        return self.seated(played + 1, tables, self.matches, rng)

    def matches_after(self, round_number: int) -> int:
        return (self.last - round_number) * len(self._table_sizes()) * self.matches

    def table_points(self, results: Sequence[Result]) -> dict[int, float]:
        """A point for each seat that a player finished ahead of at a whole table, and a half for each that it tied."""
        points = dict.fromkeys(self.players, 0.0)
        for at_table in self._whole_tables(results):
            merits = {player: tally.merit for player, tally in tallies(at_table).items()}
            lineup = at_table[0].planned.lineup
            for player in _entries(at_table):
                ahead = sum(merits[player] > merits[other] for other in lineup)
                tied = sum(merits[player] == merits[other] for other in lineup) - 1
                points[player] += ahead + tied / 2
        return points

    def opponents_points(self, results: Sequence[Result]) -> dict[int, float]:
        """Buchholz's tie-break: the mean table points of the entries that a player has met."""
        points = self.table_points(results)
        total, met = dict.fromkeys(self.players, 0.0), Counter[int]()
        for table in map(_entries, self._whole_tables(results)):
            for player in table:
                total[player] += sum(points[other] for other in table if other != player)
                met[player] += len(table) - 1
        return {player: total[player] / max(1, met[player]) for player in self.players}

    def merits(self, results: Sequence[Result]) -> dict[int, Merit]:
        points, opponents = self.table_points(results), self.opponents_points(results)
        return {player: (points[player], opponents[player], *rest) for player, rest in super().merits(results).items()}

    def _whole_tables(self, results: Sequence[Result]) -> list[list[Result]]:
        return [at_table for at_table in by_table(results).values() if len(at_table) == self.matches]

    def _table_sizes(self) -> list[int]:
        """The empty seats are spread over the lowest tables."""
        count = math.ceil(len(self.players) / self.size)
        return [len(self.players[table::count]) for table in range(count)]

    def _by_seed(self) -> list[Sequence[int]]:
        count = len(self._table_sizes())
        return [self.players[table::count] for table in range(count)]

    def _by_standing(self, results: Sequence[Result]) -> list[Sequence[int]]:
        meetings = Meetings()
        for at_table in self._whole_tables(results):
            meetings.add(_entries(at_table))
        waiting, tables = list(self.ranks(results)), list[Sequence[int]]()
        for seats in self._table_sizes():
            table = [waiting.pop(0)]
            while len(table) < seats:
                near = waiting[: _REACH * self.size - len(table)]
                table.append(min(near, key=lambda player: meetings.between(player, table)))
                waiting.remove(table[-1])
            tables.append(table)
        return tables


def _entries(at_table: list[Result]) -> list[int]:
    return [player for player in at_table[0].planned.lineup if player is not None]
