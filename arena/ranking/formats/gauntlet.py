"""Gauntlet: each entry plays the same deals against the same reference bots, until all scores are precise enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from arena.ranking.formats.base import Format, PlannedMatch, Result, last_round, tallies
from arena.ranking.intervals import estimate
from arena.ranking.seating import against

DEFAULT_PRECISION = 0.1
DEFAULT_MOST_MATCHES = 200
# Twice through the orders of three reference bots, and enough to estimate the spread.
_FIRST_ROUND = 12
_LEAST_MORE = 2


@dataclass(frozen=True)
class Gauntlet(Format):
    """Games with the same number must be dealt the same cards."""

    references: Sequence[int]
    precision: float = DEFAULT_PRECISION
    """The half-width that each 95% interval is to reach, in points a deal."""
    most_matches: int = DEFAULT_MOST_MATCHES

    def next_round(self, results: Sequence[Result], rng: Random) -> list[PlannedMatch]:
        played = max((result.planned.number for result in results), default=0)
        wanted = self._matches_wanted(results, played) if played else _FIRST_ROUND
        round_number = last_round(results) + 1
        return [
            PlannedMatch(round_number, table, match + 1, against(player, self.references, self.size, match))
            for match in range(played, min(wanted, self.most_matches))
            for table, player in enumerate(self.players, 1)
        ]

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
