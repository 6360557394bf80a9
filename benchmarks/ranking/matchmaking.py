"""How many matches does the leaderboard need to find the order of 64 simulated bots?"""

import argparse
import sys
from random import Random
from statistics import quantiles

from tests.support.simulated_ladder import CONTESTANTS, SimulatedLadder, normal_field

BOTS, NOISE, TAU, LIMIT = 64, 0.25, 0.93, 2_000


def matches_needed(contestant: str, seed: int) -> int:
    rng = Random(seed)
    skills, play = normal_field(BOTS, NOISE, rng)
    return SimulatedLadder(BOTS, play, rng, *CONTESTANTS[contestant]).matches_to_reach(TAU, skills, LIMIT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = parser.parse_args().seeds
    print(f"Matches until Kendall's tau reaches {TAU}: median (quartiles) of {seeds} seeds")
    medians = {}
    for contestant in CONTESTANTS:
        low, medians[contestant], high = quantiles([matches_needed(contestant, seed) for seed in range(seeds)])
        print(f"  {contestant:34}{medians[contestant]:5.0f} ({low:.0f} to {high:.0f})", flush=True)
    to_random, to_halite = (
        medians["Margins"] / medians[name] for name in ("Order alone, random opponents", "Halite III")
    )
    print(f"{to_random:.2f} times random (target: at most 0.7), {to_halite:.2f} times Halite III (target: under 1)")
    sys.exit(to_random > 0.7 or to_halite >= 1)


if __name__ == "__main__":
    main()
