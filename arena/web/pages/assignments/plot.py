"""Lays out the plot of a class's scores against the thresholds. Places across it are in percent."""

import math
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass

from arena.service.assignments.views import AssignmentView, Threshold

_BARS = 48
_MARGIN = 2.0


@dataclass(frozen=True)
class Bar:
    left: float
    width: float
    share: float
    """Of the tallest bar's height."""
    count: int
    score: float


@dataclass(frozen=True)
class Plot:
    bars: list[Bar]
    ticks: list[tuple[float, float]]
    thresholds: list[tuple[float, Threshold]]


def plot_of(assignment: AssignmentView) -> Plot | None:
    if not (scores := [row.score for row in assignment.students if row.score is not None]):
        return None
    marked = [each for each in assignment.thresholds if each.score > 0]
    ends = [*scores, *(each.score for each in marked)]
    low, high = max(0, math.floor(min(ends) * 4 - 0.5)) / 4, math.ceil(max(ends) * 4 + 0.5) / 4
    step = (high - low) / _BARS

    def place(score: float) -> float:
        return round(_MARGIN + (score - low) / (high - low) * (100 - 2 * _MARGIN), 2)

    # A bar stops at a threshold, so that nobody is drawn on its wrong side.
    edges = sorted({*(low + step * number for number in range(_BARS + 1)), *(each.score for each in marked)})
    counts = Counter(min(bisect_right(edges, score + 1e-9), len(edges) - 1) for score in scores)
    tallest = max(counts.values())
    bars = [
        Bar(
            place(edges[at - 1]),
            max(0.3, place(edges[at]) - place(edges[at - 1])),
            count / tallest,
            count,
            edges[at - 1],
        )
        for at, count in sorted(counts.items())
    ]
    quarters = range(round(low * 4), round(high * 4) + 1, 1 if high - low <= 2 else 2)
    return Plot(
        bars, [(place(each / 4), each / 4) for each in quarters], [(place(each.score), each) for each in marked]
    )
