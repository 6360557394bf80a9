"""A mean with its 95% interval. Each value must come from a whole match, as titles link the deals within one."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from arena_sdk._shared.student import radius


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
    return Estimate(fmean(values), radius(values) if len(values) > 1 else None)
