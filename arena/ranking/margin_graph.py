"""TrueSkill's factor graph, shown how far apart neighbours in a result finished, and not only which was ahead."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import trueskill
from trueskill.factorgraph import Factor, TruncateFactor

# A gap is known exactly, as all the luck is in the showings. The graph's arithmetic needs a finite precision.
_GAP_PRECISION = 1e4
# An upset of more standard deviations than this is too unlikely for floating point.
_WORST_UPSET = -25.0


class _ObservedGap(Factor):  # type: ignore[misc]
    def __init__(self, difference: Any, gap: float) -> None:
        super().__init__([difference])
        self._gap = gap

    def up(self) -> float:
        return float(self.var.update_message(self, _GAP_PRECISION, _GAP_PRECISION * self._gap))


class MarginGraph(trueskill.TrueSkill):  # type: ignore[misc]
    """`rate` takes as ranks each bot's showing in units of mu, negated so that the lowest is the best.

    A gap of over `widest_gap` is seen only as being at least that wide, so widening it further earns nothing.
    """

    def __init__(self, beta: float, widest_gap: float, backend: object) -> None:
        super().__init__(beta=beta, tau=0.0, draw_probability=0.0, backend=backend)
        self._widest_gap = widest_gap

    def factor_graph_builders(self, groups: Any, ranks: Sequence[float], weights: Any) -> tuple[Any, ...]:
        *upper_layers, build_orders = super().factor_graph_builders(groups, ranks, weights)

        def build_gaps() -> Iterator[Any]:
            for order, (ahead, behind) in zip(build_orders(), pairwise(ranks), strict=True):
                if behind - ahead <= self._widest_gap:
                    yield _ObservedGap(order.var, behind - ahead)
                else:
                    yield TruncateFactor(order.var, self._pull, self._narrowing, self._widest_gap)

        return (*upper_layers, build_gaps)

    def _pull(self, expected: float, least: float) -> float:
        return float(self.v_win(max(_WORST_UPSET, expected - least), 0.0))

    def _narrowing(self, expected: float, least: float) -> float:
        return float(self.w_win(max(_WORST_UPSET, min(-_WORST_UPSET, expected - least)), 0.0))
