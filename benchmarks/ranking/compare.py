"""How often is `arena compare` wrong, how many deals does pairing save, and how small a difference does it find?

Real matches are played once, against three other bots. Each simulated run then draws its pairs from them at random, and
stops by the product's own test with its default margin and limit.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from statistics import fmean, stdev

from arena_sdk import Bot
from arena_sdk.matches import play_matches
from benchmarks.ranking.varied_bots import AtRandom, Greedy, Hoarder, Lowest, SetKeeper, Slipping, Thrifty
from tests.support.simulated.comparison import run

RUNS = 1_000
DEALS_A_PAIR = 80
# The unpaired test is let run for as long as it needs, so that the limit does not flatter it.
NO_LIMIT = 2_000

OPPONENTS = (Thrifty, partial(SetKeeper, 4), Lowest)
CAST: dict[str, Callable[[], Bot]] = {
    "randomised": partial(Slipping, Greedy, AtRandom, 0.15),
    "its copy": partial(Slipping, Greedy, AtRandom, 0.15, salt=1),
    "greedy": Greedy,
    "a small change": partial(Hoarder, 12),
    "a larger change": partial(Hoarder, 9),
}


def scores(bot: Callable[[], Bot], matches: int) -> tuple[float, ...]:
    """Match n has the same deals and seats for every bot."""
    return play_matches([bot, *OPPONENTS], matches=matches, seed="compare", move_ms=None)[0].by_match


def runs(title: str, draw: Callable[[], float], **options: float) -> tuple[Counter[str], float]:
    ends = [run(draw, **options) for _ in range(RUNS)]
    calls, deals = Counter(call for call, _ in ends), DEALS_A_PAIR * fmean(pairs for _, pairs in ends)
    shares = ", ".join(f"{call} {calls[call] / RUNS:.1%}" for call in ("better", "worse", "too_close"))
    print(f"  {title}: {shares}; {deals:,.0f} deals on average", flush=True)
    return calls, deals


def false_calls(one: Sequence[float], copy: Sequence[float], rng: Random) -> float:
    luck = [a - b for a, b in zip(one, copy, strict=True)]
    print(f"A randomised bot and its copy, on independent seeds (a pair's deviation is {stdev(luck):.3f})")

    def either_way() -> float:
        # Either copy could have been the new one, which makes the true difference exactly 0.
        return rng.choice(luck) * rng.choice((-1, 1))

    ends = [runs("as it comes", either_way)[0], runs("with --margin 0", either_way, margin=0)[0]]
    runs("with 0.1 added", lambda: either_way() + 0.1)
    return max(calls["better"] + calls["worse"] for calls in ends) / RUNS


def share_of_deals(title: str, new: Sequence[float], old: Sequence[float], rng: Random) -> float:
    """The unpaired test differs in nothing but that each bot has its own deals. Its matches are still mirrored."""
    paired = [a - b for a, b in zip(new, old, strict=True)]
    mean = fmean(paired)
    print(f"Greedy with {title}, {mean:+.3f} apart (a pair's deviation is {stdev(paired):.3f})")
    _, paired_deals = runs("paired", lambda: rng.choice(paired), limit=NO_LIMIT)
    _, unpaired_deals = runs("unpaired", lambda: rng.choice(new) - rng.choice(old), limit=NO_LIMIT)
    runs("paired, moved to 0.1 apart", lambda: rng.choice(paired) - mean + 0.1)
    print(f"  pairing needs {paired_deals / unpaired_deals:.2f} times the deals")
    return paired_deals / unpaired_deals


def report(played: dict[str, Sequence[float]]) -> bool:
    rng = Random(0)
    wrong = false_calls(played["randomised"], played["its copy"], rng)
    small, _ = (
        share_of_deals(new, played[new], played["greedy"], rng) for new in ("a small change", "a larger change")
    )
    print(f"False calls: {wrong:.1%} (target: at most 5%)")
    print(f"Deals for a small change: {small:.2f} times the unpaired test's (target: at most 0.5)")
    return wrong <= 0.05 and small <= 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=150, help="real matches for each of the five bots")
    matches = parser.parse_args().matches
    sys.exit(not report({name: scores(bot, matches) for name, bot in CAST.items()}))


if __name__ == "__main__":
    main()
