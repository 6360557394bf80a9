"""How many matches does the leaderboard need to find the order of 64 simulated bots?"""

import argparse
import sys
from random import Random
from statistics import quantiles

from tests.support.simulated.ladder import CONTESTANTS, SimulatedLadder, normal_field

BOTS, NOISE, TAU, LIMIT = 64, 0.25, 0.93, 2_000


def matches_needed(contestant: str, seed: int) -> int:
    rng = Random(seed)
    skills, play = normal_field(BOTS, NOISE, rng)
    return SimulatedLadder(BOTS, play, rng, *CONTESTANTS[contestant]).matches_to_reach(TAU, skills, LIMIT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--all", action="store_true", help="also the other rating systems, and random opponents")
    options = parser.parse_args()
    seeds = options.seeds
    print(f"Matches until Kendall's tau reaches {TAU}: median (quartiles) of {seeds} seeds")
    medians = {}
    for contestant in CONTESTANTS if options.all else ("Margins", "Halite III"):
        low, medians[contestant], high = quantiles([matches_needed(contestant, seed) for seed in range(seeds)])
        print(f"  {contestant:34}{medians[contestant]:5.0f} ({low:.0f} to {high:.0f})", flush=True)
    ratio = medians["Margins"] / medians["Halite III"]
    print(f"Margins need {ratio:.3f} of Halite III's matches (target: at most 0.55)")
    sys.exit(ratio > 0.55)


if __name__ == "__main__":
    main()
