"""Is the luck that the ratings expect of a match the luck that real matches have, under each preset?"""

import argparse
import math
from statistics import fmean, variance

from arena.ranking.luck import match_scale
from arena_sdk.matches import play_matches
from arena_sdk.president import PRESETS
from benchmarks.ranking.varied_bots import FIELD

TABLE = ("greedy", "hoarder 3", "greedy, 15% random", "lowest", "set keeper 4", "greedy, 30% highest")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=12)
    parser.add_argument("--deals", type=int, default=10)
    options = parser.parse_args()
    print("The standard deviation of one bot's showing, in points a deal")
    for name, rules in PRESETS.items():
        bots = [FIELD[bot] for bot in TABLE[: rules.players]]
        scores = play_matches(bots, rules, matches=options.matches, deals=options.deals, move_ms=None)
        # The fixed sum of a table's points hides one bot's worth of the luck.
        seen = math.sqrt(fmean(variance(score.by_match) for score in scores) * len(bots) / (len(bots) - 1))
        scale = match_scale(rules, options.deals, mirror=True)
        expected = scale.beta / scale.mu_per_point
        print(f"  {name:12}{seen:6.2f} seen, {expected:.2f} expected: {seen / expected:.2f} times", flush=True)


if __name__ == "__main__":
    main()
