"""Decides, from paired matches, whether one bot is better than another.

The interval is a confidence sequence: it holds the true difference at every look at once, 95% of the time, so it is
safe to stop as soon as it gives an answer. It inverts the t-test's likelihood ratio under a normal mixture of effect
sizes, which is a martingale whatever the variance.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from arena.ranking.intervals import Estimate

Conclusion = Literal["better", "worse", "too_close"]

DEFAULT_MARGIN = 0.1
DEFAULT_MAX_PAIRS = 200

_RISK = 0.05
# The test is keenest for differences of about 1 / sqrt(this) standard deviations of a pair.
_MIXTURE_PRECISION = 3.0
# Similar bots often tie a pair exactly, and a few ties must not pass for certainty. So the spread is reckoned as if
# one more pair had been off by this many points a deal.
_UNSEEN_SWING = 0.15


def difference(pairs: Sequence[float]) -> Estimate:
    """The mean of the pairs' differences in points a deal, with an interval that may be checked after every pair."""
    count, mean = len(pairs), fmean(pairs)
    variance = (math.fsum((pair - mean) ** 2 for pair in pairs) + _UNSEEN_SWING**2) / count
    weight = count + _MIXTURE_PRECISION
    threshold = (_RISK**2 * _MIXTURE_PRECISION / weight) ** (1 / count)
    room = weight * threshold - _MIXTURE_PRECISION
    return Estimate(mean, math.sqrt(variance * weight * (1 - threshold) / room) if room > 0 else None)


def conclusion(found: Estimate, margin: float) -> Conclusion | None:
    """What the interval shows, or None if it needs more pairs. Within `margin` of zero is too close to call."""
    if found.radius is None:
        return None
    if abs(found.mean) > found.radius:
        return "better" if found.mean > 0 else "worse"
    return "too_close" if abs(found.mean) + found.radius < margin else None
