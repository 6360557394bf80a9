"""A mean with its 95% interval. Each value must come from a whole match, as titles link the deals within one."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from arena_sdk._student import radius

# Fewer matches than this can all score alike by chance, and an interval of no width would then claim certainty.
_ENOUGH_ALIKE = 5


@dataclass(frozen=True, slots=True)
class Estimate:
    mean: float
    radius: float | None
    """Half of the interval's width. None while there are too few values for an interval."""

    @property
    def low(self) -> float | None:
        return None if self.radius is None else self.mean - self.radius

    @property
    def high(self) -> float | None:
        return None if self.radius is None else self.mean + self.radius


def estimate(values: Sequence[float]) -> Estimate:
    """Student's interval, for a number of values that was not chosen by looking at their mean."""
    tells_spread = len(values) >= _ENOUGH_ALIKE or len(set(values)) > 1
    return Estimate(fmean(values), radius(values) if tells_spread else None)
