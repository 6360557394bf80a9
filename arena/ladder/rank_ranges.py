"""How sure the leaderboard is of each bot's rank."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from arena.ladder.rating import Rating

_Z = NormalDist().inv_cdf(0.95)


def rank_ranges(ratings: Sequence[Rating], rows: range | None = None) -> list[tuple[int, int]]:
    """The best and worst rank, from 1, that hold each bot's true rank 90% of the time. `ratings` is best first."""
    ranges = []
    for row in range(len(ratings)) if rows is None else rows:
        own = ratings[row]
        gaps = [(other.mu - own.mu) / math.hypot(own.sigma, other.sigma) for other in ratings]
        ranges.append((1 + sum(gap > _Z for gap in gaps), sum(gap >= -_Z for gap in gaps)))
    return ranges
