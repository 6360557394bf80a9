"""How sure the leaderboard is of each bot's rank.

Each skill is taken as an independent normal. A bot's rank is then uncertain for two reasons, which are added in
quadrature: its own skill may be higher or lower, and so may those of the bots around it.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from statistics import NormalDist

from arena.ranking.rating import Rating

_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf(0.95)

# Whole ranks make a range hold more than it was asked to, so each end is drawn in by this much before rounding.
_TRIM = 0.25


def rank_ranges(ratings: Sequence[Rating], rows: range | None = None, doubt: float = 1.0) -> list[tuple[int, int]]:
    """The best and worst rank, from 1, between which a bot's true rank lies 90% of the time.

    `ratings` is the whole leaderboard, best first, and `rows` the part of it that is wanted. `doubt` is the ladder's
    `Calibration.doubt`. A range always holds the rank at which its bot is listed.
    """
    field = _Field(ratings, doubt)
    ranges = []
    for row in range(len(ratings)) if rows is None else rows:
        own = ratings[row]
        reach = _Z * doubt * own.sigma
        middle, variance = field.above(own.mu, but=own)
        rise = middle - field.above(own.mu + reach, but=own)[0]
        fall = field.above(own.mu - reach, but=own)[0] - middle
        best = 1 + round(middle + _TRIM - math.sqrt(rise**2 + _Z**2 * variance))
        worst = 1 + round(middle - _TRIM + math.sqrt(fall**2 + _Z**2 * variance))
        ranges.append((max(1, min(best, row + 1)), min(len(ratings), max(worst, row + 1))))
    return ranges


class _Field:
    """Every bot's skill as a few equally likely values, sorted so that counting those above a skill is a search."""

    def __init__(self, ratings: Sequence[Rating], doubt: float) -> None:
        # In a large field the rounding of each bot's chance averages out, so fewer values will do.
        count = 32 if len(ratings) <= 200 else 6
        self._offsets = [doubt * _NORMAL.inv_cdf((level + 0.5) / count) for level in range(count)]
        self._levels = [sorted([rating.mu + offset * rating.sigma for rating in ratings]) for offset in self._offsets]

    def above(self, skill: float, but: Rating) -> tuple[float, float]:
        """The mean and variance of the number of bots, `but` aside, whose skill is higher than `skill`."""
        count = len(self._levels)
        chances = squared_chances = 0.0
        for level, (offset, values) in enumerate(zip(self._offsets, self._levels, strict=True)):
            higher = len(values) - bisect_right(values, skill) - (but.mu + offset * but.sigma > skill)
            chances += higher / count
            # A bot with its top k values above `skill` has a chance of k / count, and 1 + 3 + 5 + ... sums to k².
            squared_chances += higher * (2 * (count - level) - 1) / count**2
        return chances, max(0.0, chances - squared_chances)
