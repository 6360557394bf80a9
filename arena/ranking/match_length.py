"""How long a ladder's matches should be, to learn the most for the CPU time.

Each leg starts every bot afresh. Among quick bots that costs more than ten deals do, so longer legs are the better buy.
"""

from arena.ranking.luck import match_scale
from arena.records.match import DEFAULT_DEALS
from arena.records.replay import Replay
from arena_sdk.president import Rules

# Beyond 20 deals, most of what is unsure in a result is how the bots' styles suit this table. New tables cure that.
LENGTHS = (DEFAULT_DEALS, 15, 20)

# The CPU time of a Python bot's container from start to removal, and of a move apart from the bot's own thought.
_START_MS = 500.0
_MOVE_MS = 1.0
# Once play costs this many times the starts there is little left to save, and a slow match should get no slower.
_MOST_PLAY = 4
# The latest match's share in a ladder's running mean.
_FRESHNESS = 0.1


def best_deals(rules: Rules, mirror: bool, deal_ms: float) -> int:
    """The deals a leg that give the most precision for their cost, where one deal costs `deal_ms` of CPU time."""

    def cost_of_precision(deals: int) -> float:
        return (rules.players * _START_MS + deals * deal_ms) * match_scale(rules, deals, mirror).beta ** 2

    bearable = [deals for deals in LENGTHS if deals * deal_ms <= _MOST_PLAY * rules.players * _START_MS]
    return min(bearable, key=cost_of_precision, default=DEFAULT_DEALS)


def match_seconds(rules: Rules, deals: int, mirror: bool, deal_ms: float | None) -> float:
    """About how long one match keeps a worker busy."""
    legs = rules.players if mirror else 1
    return legs * (rules.players * _START_MS + deals * (deal_ms or 0)) / 1_000


def deal_ms_after(deal_ms: float | None, replay: Replay) -> float | None:
    """The running mean of the CPU time that a deal costs, with this match taken in."""
    deals = [deal for leg in replay.legs for deal in leg.deals if deal.finish]
    if not deals:
        return deal_ms
    latest = sum(sum(deal.think_ms) + sum(deal.aside_ms) + _MOVE_MS * len(deal.moves) for deal in deals) / len(deals)
    return latest if deal_ms is None else deal_ms + _FRESHNESS * (latest - deal_ms)
