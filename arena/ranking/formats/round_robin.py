"""Round robin: every possible table, or a balanced choice of them where they are too many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random

from arena.ranking.formats.base import Format, PlannedMatch, Result
from arena.ranking.formats.meetings import Meetings

_USUAL_MATCHES = (20, 100)
_CANDIDATES = 32
_SWAPS_A_TABLE = 60
_MOST_SWAPS = 60_000


@dataclass(frozen=True)
class RoundRobin(Format):
    matches: int | None = None
    """The least for each player. By default enough to meet the whole field, within reason."""

    def next_round(self, results: Sequence[Result], rng: Random) -> list[PlannedMatch]:
        if results or not self.players:
            return []
        count = len(self.players)
        seated = min(count, self.size)
        least, most = _USUAL_MATCHES
        matches = self.matches or max(least, min(most, math.ceil((count - 1) / (self.size - 1))))
        in_a_cycle = math.comb(count - 1, seated - 1)
        if in_a_cycle <= matches:
            tables = list(combinations(self.players, seated))
            # Shuffled, so that the standings mean something before the end.
            return self.seated(1, rng.sample(tables, len(tables)), math.ceil(matches / in_a_cycle), rng)
        while matches * count % self.size:
            matches += 1
        return self.seated(1, _balanced_tables(self.players, self.size, matches, rng), 1, rng)


def _balanced_tables(players: Sequence[int], size: int, matches: int, rng: Random) -> list[list[int]]:
    """Tables at which each player sits `matches` times, and meets each other one about equally often."""
    meetings, tables = Meetings(), []
    due: list[int] = []
    for _ in range(matches * len(players) // size):
        # Nobody sits again until everyone has sat, so the counts end equal.
        table: list[int] = []
        while len(table) < size:
            due = due or rng.sample(players, len(players))
            choices = (player for player in due[: _CANDIDATES + size] if player not in table)
            chosen = min(choices, key=lambda player: meetings.between(player, table))
            due.remove(chosen)
            table.append(chosen)
        meetings.add(table)
        tables.append(table)
    for _ in range(min(_MOST_SWAPS, _SWAPS_A_TABLE * len(tables))):
        meetings.swap_if_no_worse(rng.choice(tables), rng.choice(tables), rng)
    return tables
