"""How much a match's points say about skill, from its rules, table size and length.

A bot's place in a deal is taken as its skill, fresh luck, and a share of its place in the deal before, which the
exchange of cards carries over. benchmarks/ranking/luck.py sets this model beside real matches.
"""

import math
from dataclasses import dataclass
from functools import cache

from arena_sdk.president import Rules

# These are in standard deviations of the points of one deal.
_MU_PER_DEVIATION = 18.0
# How a bot's style suits this very table. No length of match averages it out.
_STYLE = 0.115

# The share of the luck that is left when every bot has had every hand.
_LEFT_BY_MIRROR = 0.75
# Each card that the President is given leaves this much of the next deal to be decided afresh.
_FRESH_PER_CARD = 0.65


@dataclass(frozen=True, slots=True)
class MatchScale:
    mu_per_point: float
    """The difference in mu that one more point a deal stands for."""
    beta: float
    """The luck in one bot's showing, in units of mu."""


@cache
def match_scale(rules: Rules, deals: int, mirror: bool) -> MatchScale:
    """For a match of `deals` deals a leg. Mu keeps its meaning when a ladder changes the length of its matches."""
    players, carried = rules.players, _carried(rules)
    # Titles multiply a lead in skill as a leg goes on, and they make a lucky deal last, too.
    gain = sum(1 - carried**deal for deal in range(1, deals + 1)) / (1 - carried) / deals
    lasting = 1 + 2 * sum((1 - apart / deals) * carried**apart for apart in range(1, deals))
    luck = lasting / deals * (_LEFT_BY_MIRROR**2 / players if mirror else 1)
    # A table's points have a fixed sum, which hides one bot's worth of its luck.
    luck *= players / (players - 1)
    deviation = math.sqrt((players**2 - 1) / 12)
    mu_per_deviation = _MU_PER_DEVIATION / gain
    return MatchScale(mu_per_deviation / deviation, mu_per_deviation * math.sqrt(luck + _STYLE**2))


def _carried(rules: Rules) -> float:
    """The correlation between a bot's places in one deal and the next."""
    carried = 1 - _FRESH_PER_CARD ** max(rules.exchange, default=0)
    return -carried if rules.communism else carried


USUAL_SCALE = match_scale(Rules(), 10, mirror=True)
