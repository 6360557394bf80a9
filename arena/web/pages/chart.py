"""Lays out a bot's rating chart. Coordinates are percentages, so the drawing fits any width."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from arena.service.views import RatingPoint

_MOST_TICKS = 6
# The band holds the true skill 90% of the time.
_BAND_SIGMAS = 1.645
_ROOM_FOR_A_LABEL = 6


@dataclass(frozen=True)
class Stretch:
    """The matches of one version."""

    version: int
    start: float
    labelled: bool
    rating: str
    skill: str
    band: str


@dataclass(frozen=True)
class Chart:
    stretches: list[Stretch]
    ticks: list[tuple[float, int]]
    matches: int


def rating_chart(history: Sequence[RatingPoint]) -> Chart | None:
    if len(history) < 2:
        return None
    lowest = min(point.mu - 3 * point.sigma for point in history)
    highest = max(point.mu + _BAND_SIGMAS * point.sigma for point in history)
    steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    step: int = next(step for step in steps if (highest - lowest) / step < _MOST_TICKS - 1)
    bottom, top = math.floor(lowest / step) * step, (math.floor(highest / step) + 1) * step

    def across(index: int) -> float:
        return round(100 * index / (len(history) - 1), 2)

    def down(value: float) -> float:
        return round(100 * (top - value) / (top - bottom), 2)

    def line(points: Iterable[tuple[int, RatingPoint]], sigmas: float) -> str:
        return " ".join(f"{across(index)},{down(point.mu + sigmas * point.sigma)}" for index, point in points)

    stretches = []
    for version, group in groupby(enumerate(history), key=lambda numbered: numbered[1].version):
        points = list(group)
        # It runs on to where the next one starts, so that a single match shows too.
        points.append((min(points[-1][0] + 1, len(history) - 1), points[-1][1]))
        start, end = across(points[0][0]), across(points[-1][0])
        band = f"{line(points, _BAND_SIGMAS)} {line(reversed(points), -_BAND_SIGMAS)}"
        stretches.append(
            Stretch(version, start, end - start > _ROOM_FOR_A_LABEL, line(points, -3), line(points, 0), band)
        )
    return Chart(stretches, [(down(value), value) for value in range(bottom, top + 1, step)], len(history))
