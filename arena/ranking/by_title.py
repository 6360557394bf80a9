"""Splits results by the title that a bot held when a deal began. A leg's first deal has no titles, and is left out."""

from collections.abc import Sequence
from itertools import pairwise

from arena.ranking.intervals import estimate
from arena.records.replay import Replay

Tally = Sequence[int]
"""A number of deals, and the points scored in them."""


def tallies_by_title(replay: Replay) -> list[list[list[int]]]:
    """For each bot, a `Tally` for each place that it can have taken in the deal before."""
    tallies = [[[0, 0] for _ in replay.bots] for _ in replay.bots]
    for leg in replay.legs:
        orders = [[deal.players[seat] for seat in deal.finish] for deal in leg.deals]
        for before, order in pairwise(orders):
            for points, bot in enumerate(reversed(order)):
                tally = tallies[bot][before.index(bot)]
                tally[0] += 1
                tally[1] += points
    return tallies


def added(tallies: Sequence[Tally]) -> Tally:
    return sum(deals for deals, _ in tallies), sum(points for _, points in tallies)


def points_per_deal(tallies: Sequence[Tally]) -> float | None:
    deals, points = added(tallies)
    return points / deals if deals else None


def radius_of_lead(own: Sequence[Tally], others: Sequence[Tally]) -> float | None:
    """Half of the 95% interval of the difference in points a deal. Each holds one tally for every match."""
    if min(sum(deals > 0 for deals, _ in side) for side in (own, others)) < 2:
        return None
    return estimate([mine - theirs for mine, theirs in zip(_pulls(own), _pulls(others), strict=True)]).radius


def _pulls(tallies: Sequence[Tally]) -> list[float]:
    """How far each match pulls the mean, as the delta method for a ratio has it."""
    all_deals, all_points = added(tallies)
    return [(points - deals * all_points / all_deals) * len(tallies) / all_deals for deals, points in tallies]
