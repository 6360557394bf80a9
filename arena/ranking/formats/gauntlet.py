"""Gauntlet: each entry plays the same deals against the same reference bots, until all scores are precise enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from arena.ranking.formats.base import Format, PlannedMatch, Result, last_round, tallies
from arena.ranking.intervals import estimate
from arena.ranking.marks import Scheme
from arena.ranking.seating import against

DEFAULT_PRECISION = 0.1
DEFAULT_MOST_MATCHES = 200
# Twice through the orders of three reference bots, and enough to estimate the spread.
_FIRST_ROUND = 12
_LEAST_MORE = 2
# Four times the matches halve an interval. An entry that is truly on a threshold would never be decided.
_MOST_FOR_A_MARK = 4


@dataclass(frozen=True)
class Gauntlet(Format):
    """Games with the same number must be dealt the same cards."""

    references: Sequence[int]
    precision: float = DEFAULT_PRECISION
    """The half-width that each 95% interval is to reach, in points a deal."""
    most_matches: int = DEFAULT_MOST_MATCHES
    shared_matches: int | None = None
    """How many every entry plays. Once it is set, an entry that joins cannot make the others play more."""
    scheme: Scheme | None = None
    """With it, an entry whose mark is in doubt goes on alone."""

    def next_round(self, results: Sequence[Result], rng: Random) -> list[PlannedMatch]:
        found = tallies(results)
        played = {player: len(found[player].showings) for player in self.players}
        shared = self.shared_matches or self._precise_after(results, min(played.values(), default=0))
        wanted = dict.fromkeys(self.players, shared)
        if self.scheme and all(count >= shared for count in played.values()):
            most = min(_MOST_FOR_A_MARK * shared, self.most_matches)
            grades = self.scheme.grades(self.players, results)
            wanted = {player: min(2 * played[player], most) if grades[player].borderline else 0 for player in played}
        round_number = last_round(results) + 1
        return [
            PlannedMatch(round_number, table, match + 1, against(player, self.references, self.size, match))
            for match in range(max(wanted.values(), default=0))
            for table, player in enumerate(self.players, 1)
            if played[player] <= match < wanted[player]
        ]

    def _precise_after(self, results: Sequence[Result], played: int) -> int:
        """Takes each round's decision again, since the results may run on past the last of them."""
        count = min(_FIRST_ROUND, self.most_matches)
        while count <= played:
            so_far = [result for result in results if result.planned.number <= count]
            if (wanted := min(self._matches_wanted(so_far, count), self.most_matches)) == count:
                break
            count = wanted
        return count

    def _matches_wanted(self, results: Sequence[Result], played: int) -> int:
        found, widest = tallies(results), 0.0
        for player in self.players:
            # Faults are left out, or one flaky entry would hold the whole field to the most matches.
            scores = [float(showing.points_per_deal) for showing in found[player].showings if not showing.faulted]
            if 2 * len(scores) > played:
                widest = max(widest, estimate(scores).radius or 0.0)
        if widest <= self.precision:
            return played
        # The widest of many intervals is partly chance, so aim short and look again.
        shortfall = played * (min(widest / self.precision, 2) ** 2 - 1)
        return played + max(_LEAST_MORE, math.ceil(shortfall / 2))
