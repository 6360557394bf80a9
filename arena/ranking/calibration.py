"""Checks a ladder's ratings against its results.

A rating system assumes how much luck there is beside the spread of skill. In a field of similar bots there is far more,
and sigma is then too small. That shows as favourites who win less often than their ratings say.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from arena.ranking.rating import BETA, Rating

# As much as a few dozen matches, so that the first upsets do not swing the estimate.
_BENEFIT_OF_THE_DOUBT = 5.0
# Fitted so that ranges of rank hold in simulated fields with one to four times the luck.
_DOUBT_POWER = -1.35
_TRUSTS = (0.3, 1.13)


@dataclass(frozen=True, slots=True)
class Calibration:
    """Weighted sums of the edge that the ratings claimed for favourites, and of the edge that they then showed."""

    claimed: float = 0.0
    shown: float = 0.0

    def after(self, ratings: Sequence[Rating], points: Sequence[float]) -> "Calibration":
        """Add a match that ended without a fault. `ratings` are from before it."""
        claimed, shown = self.claimed, self.shown
        for (one, its_points), (other, other_points) in combinations(zip(ratings, points, strict=True), 2):
            edge = math.erf((one.mu - other.mu) / math.sqrt(2 * (2 * BETA**2 + one.sigma**2 + other.sigma**2)))
            # A toss-up tests nothing, and neither does a foregone conclusion.
            weight = edge * (1 - edge**2)
            claimed += weight * edge
            shown += weight * ((its_points > other_points) - (its_points < other_points))
        return Calibration(claimed, shown)

    @property
    def doubt(self) -> float:
        """How many times larger than sigma the ratings' errors seem to be."""
        least, most = _TRUSTS
        trust = (self.shown + _BENEFIT_OF_THE_DOUBT) / (self.claimed + _BENEFIT_OF_THE_DOUBT)
        return math.pow(max(least, min(most, trust)), _DOUBT_POWER)
