"""Checks a ladder's ratings against its results.

A rating system assumes how much luck there is beside the spread of skill. In a field of similar bots there is far more,
and sigma is then too small. That shows as favourites who win less often than their ratings say, and as margins that
stray further from the expected ones.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, median

from arena.ranking.luck import USUAL_SCALE, MatchScale
from arena.ranking.rating import BETA, Rating

# As much as a few dozen matches, so that the first upsets do not swing the estimate.
_BENEFIT_OF_THE_DOUBT = 5.0
# Fitted so that ranges of rank hold in simulated fields with one to four times the luck.
_DOUBT_POWER = -1.35
_TRUSTS = (0.3, 1.13)

# As much as a few matches, as a margin says more than a win.
_MARGINS_TAKEN_ON_TRUST = 6.0
_LEAST_MARGIN_DOUBT = 0.6
# So that one thrown match does not widen everyone's range.
_GREATEST_MISFIT = 16.0
_LEAST_REAL_SHARE = 0.15
# Some of each error is shared by the whole field, and whole ranks make a range hold more than it was asked to.
_FOR_RANKS = 0.8


@dataclass(frozen=True, slots=True)
class Calibration:
    """Weighted sums of the edge that the ratings claimed for favourites, and of the edge that they then showed."""

    claimed: float = 0.0
    shown: float = 0.0

    def after(
        self, ratings: Sequence[Rating], points: Sequence[float], scale: MatchScale = USUAL_SCALE
    ) -> "Calibration":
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

    def doubt_among(self, ratings: Sequence[Rating]) -> float:
        """The doubt for the ranges of rank on this leaderboard."""
        return self.doubt


class MarginCalibration(Calibration):
    """Weighted sums of the squared surprise that the ratings claimed there would be, and of the one that showed."""

    def after(self, ratings: Sequence[Rating], points: Sequence[float], scale: MatchScale = USUAL_SCALE) -> Calibration:
        weights = [1 / (rating.sigma**2 + scale.beta**2) for rating in ratings]
        surprises = [scale.mu_per_point * own - rating.mu for rating, own in zip(ratings, points, strict=True)]
        level = fmean(surprises, weights)
        freedom = len(ratings) - 1
        misfit = sum(weight * (own - level) ** 2 for weight, own in zip(weights, surprises, strict=True)) / freedom
        # A match among unknown bots shows how they differ, and little of the luck.
        worth = freedom * (scale.beta**2 * fmean(weights)) ** 2
        return MarginCalibration(self.claimed + worth, self.shown + worth * min(misfit, _GREATEST_MISFIT))

    @property
    def doubt(self) -> float:
        misfit = (self.shown + _MARGINS_TAKEN_ON_TRUST) / (self.claimed + _MARGINS_TAKEN_ON_TRUST)
        return max(_LEAST_MARGIN_DOUBT, math.sqrt(misfit))

    def doubt_among(self, ratings: Sequence[Rating]) -> float:
        """Among bots that are much alike, most of the spread of the ratings is itself luck, and ranks are less sure."""
        level = fmean(rating.mu for rating in ratings)
        spread = fmean((rating.mu - level) ** 2 for rating in ratings)
        error = (self.doubt * median(rating.sigma for rating in ratings)) ** 2
        real = max(_LEAST_REAL_SHARE, 1 - error / spread) if spread else 1
        # Ratings that expect too little luck also chase it, so their errors grow faster than the luck does.
        return _FOR_RANKS * self.doubt * math.sqrt(max(1, self.doubt) / real)


def calibration_for(claimed: float, shown: float, *, by_margins: bool) -> Calibration:
    return (MarginCalibration if by_margins else Calibration)(claimed, shown)
