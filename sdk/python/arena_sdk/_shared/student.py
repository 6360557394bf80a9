"""Student's 95% interval for a mean, which the SDK and the arena share."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean

_CONFIDENCE = 0.95
# Student's t is within 0.2% of the normal from here on.
_MOST_DEGREES = 1_000


def radius(values: Sequence[float]) -> float:
    """Half of the interval's width, which is infinite for one value."""
    mean, count = fmean(values), len(values)
    if count < 2:
        return math.inf
    variance = math.fsum((value - mean) ** 2 for value in values) / (count - 1)
    return _critical_t(min(count - 1, _MOST_DEGREES)) * math.sqrt(variance / count)


@cache
def _critical_t(degrees: int) -> float:
    low, high = 0.0, math.pi / 2
    for _ in range(40):
        angle = (low + high) / 2
        low, high = (angle, high) if _chance_within(angle, degrees) < _CONFIDENCE else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _chance_within(angle: float, degrees: int) -> float:
    """The chance that |t| < sqrt(degrees) tan(angle), by the finite series for whole degrees of freedom."""
    odd, cos = degrees % 2, math.cos(angle)
    term, series = cos**odd, 0.0
    for power in range(odd, degrees - 1, 2):
        series += term
        term *= cos**2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * series) * 2 / math.pi if odd else math.sin(angle) * series
