"""Splits results by the title that a bot held when a deal began. A leg's first deal has no titles, and is left out."""

from collections.abc import Sequence
from itertools import pairwise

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


def lead_in_match(tallies: Sequence[Tally], bot: int) -> float | None:
    """A bot's points a deal with one title, less the others'. None unless it and another both held that title.

    Each of the others counts once. Pooling their deals would set a bot against the strongest of them as President and
    the weakest as Scum, since those hold the titles most, and so make any middling bot seem a poor President.
    """
    means = {each: points / deals for each, (deals, points) in enumerate(tallies) if deals}
    own = means.pop(bot, None)
    return own - sum(means.values()) / len(means) if own is not None and means else None
