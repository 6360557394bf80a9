"""How often does a 90% range of rank hold the true rank, from early to late in a season of 64 simulated bots?"""

import argparse
import sys
from random import Random
from statistics import fmean

from arena.ranking.rating import rating_system
from tests.support.simulated.ladder import TABLE, SimulatedLadder, normal_field

BOTS = 64
MATCHES_EACH = (4, 10, 30, 100)
# The first is the field that the target is set for. In the others luck counts for two and four times as much.
FIELDS = (("margins", 0.25), ("margins", 0.5), ("margins", 1.0), ("trueskill", 0.25), ("openskill", 0.25))


def coverage(system: str, noise: float, seeds: int) -> list[tuple[float, float]]:
    """The share of ranges that hold, and their mean span, at each stage of the season."""
    stages: list[list[tuple[bool, int]]] = [[] for _ in MATCHES_EACH]
    for seed in range(seeds):
        rng = Random(seed)
        skills, play = normal_field(BOTS, noise, rng)
        ladder = SimulatedLadder(BOTS, play, rng, system=rating_system(system))
        for stage, each in zip(stages, MATCHES_EACH, strict=True):
            while ladder.matches < each * BOTS // TABLE:
                ladder.play_match()
            stage += ladder.ranges_hold(skills)
    return [(fmean(held for held, _ in stage), fmean(span for _, span in stage)) for stage in stages]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--all", action="store_true", help="also the systems that count only the order")
    options = parser.parse_args()
    seeds = options.seeds
    print(f"Ranges that hold (mean span in ranks) in {seeds} seasons, by matches played by each bot")
    print(" " * 22 + "".join(f"{each:>14}" for each in MATCHES_EACH))
    rows = []
    for system, noise in FIELDS if options.all else FIELDS[:3]:
        rows.append(coverage(system, noise, seeds))
        cells = "".join(f"{held:8.1%} ({span:3.0f})" for held, span in rows[-1])
        print(f"{system}, noise {noise:<5}{cells}", flush=True)
    print("Target for the first row: 85% to 97%")
    sys.exit(not all(0.85 <= held <= 0.97 for held, _ in rows[0]))


if __name__ == "__main__":
    main()
