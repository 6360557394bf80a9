"""A comparison whose pairs are drawn, not played, and which stops by the product's own test."""

from collections.abc import Callable

from arena.ranking.comparison import DEFAULT_MARGIN, DEFAULT_MAX_PAIRS, conclusion, difference


def run(draw: Callable[[], float], margin: float = DEFAULT_MARGIN, limit: int = DEFAULT_MAX_PAIRS) -> tuple[str, int]:
    pairs: list[float] = []
    while len(pairs) < limit:
        pairs.append(draw())
        if call := conclusion(difference(pairs), margin):
            return call, len(pairs)
    return "too_close", limit
