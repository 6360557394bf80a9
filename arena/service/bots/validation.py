"""The short match that a version must get through without a fault."""

from arena.records.limits import Limits
from arena.records.match import Entrant, MatchSpec
from arena_sdk.president import Rules

OPPONENT = "random"
"""It leads a bot into the most varied positions."""


def validation_spec(rules: Rules, limits: Limits, deals: int, bot: Entrant, opponent: Entrant) -> MatchSpec:
    entrants = (bot, *[opponent] * (rules.players - 1))
    return MatchSpec(rules=rules, entrants=entrants, deals=deals, mirror=False, limits=limits)
