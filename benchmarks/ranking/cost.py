"""What does it cost in CPU time, with Docker's, to rank 16 real bots, beside the first release? And a gauntlet's match?

python -m benchmarks.ranking.cost RELEASED_CHECKOUT [--seeds 15] [--rounds 3]

The matches that a ranking needs are counted in seasons of real matches that are played in this process, at the lengths
that a ladder would choose. Each is then priced by legs of the example bots in Docker, run by each release's own code.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random
from statistics import fmean, median

from arena.ranking.luck import match_scale
from arena.ranking.match_length import LENGTHS
from arena.service.ladders.pace import SHORT_AT_FIRST
from arena_sdk import Rules
from benchmarks.ranking.match_bank import MatchBank
from benchmarks.ranking.matchmaking_real import LIMIT, TAU
from benchmarks.ranking.varied_bots import FIELD
from benchmarks.sandbox import leg_cost
from tests.support.simulated.ladder import CONTESTANTS, TABLE, SimulatedLadder

# Bots as quick as these get the longest matches.
SHORT, LONG = LENGTHS[0], LENGTHS[-1]


def matches_needed(contestant: str, later: int, seeds: int) -> list[Counter[int]]:
    """For each season, its matches by length. Those after the first few have `later` deals a leg."""
    banks = {deals: MatchBank("varied", FIELD, "classic", deals) for deals in {SHORT, later}}
    skills, seasons = banks[SHORT].round_robin(), []
    for seed in range(seeds):
        plays, played = {deals: bank.for_one_season() for deals, bank in banks.items()}, Counter[int]()
        ladder = SimulatedLadder(len(FIELD), plays[SHORT], Random(seed), *CONTESTANTS[contestant])
        while ladder.matches < LIMIT and (not played or ladder.kendall_tau(skills) < TAU):
            deals = SHORT if ladder.matches < SHORT_AT_FIRST else later
            ladder.play, ladder.scale = plays[deals], match_scale(Rules(), deals, mirror=True)
            ladder.play_match()
            played[deals] += 1
        seasons.append(played)
    return seasons


def leg_costs(checkout: Path, *options: object) -> dict[str, dict[str, float]]:
    path = os.pathsep.join(str(folder.resolve()) for folder in (checkout, checkout / "sdk" / "python"))
    command = [sys.executable, leg_cost.__file__, "--json", *map(str, options)]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="a checkout of the first release")
    parser.add_argument("--seeds", type=int, default=15)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    legs = {
        "released": leg_costs(options.released, "--rounds", options.rounds, "--deals", 1, SHORT),
        "today": leg_costs(Path(__file__).parents[2], "--rounds", options.rounds, "--house", "--deals", 1, SHORT, LONG),
    }
    seasons = {
        "released": matches_needed("Order alone", SHORT, options.seeds),
        "today": matches_needed("Margins", LONG, options.seeds),
    }
    # The daemons do the same for both releases. Others' work can only add to that, so the lower figure is the truer.
    for released in legs["released"].values():
        released["daemons"] = min(released["daemons"], legs["today"][str(SHORT)]["daemons"])
    seconds = {}
    for name, played in seasons.items():
        for kind, parts in legs[name].items():
            print(f"{name}, a leg ({kind}): {leg_cost.describe(parts)}")
        prices = {kind: TABLE * leg_cost.total(parts) for kind, parts in legs[name].items()}
        costs = [sum(count * prices[str(deals)] for deals, count in each.items()) for each in played]
        seconds[name], matches = median(costs), median(each.total() for each in played)
        print(f"{name}: a median of {matches:.0f} matches and {seconds[name]:.0f} s; a mean of {fmean(costs):.0f} s")
    ranking = seconds["today"] / seconds["released"]
    gauntlet = leg_cost.total(legs["today"]["house"]) / leg_cost.total(legs["today"][str(SHORT)])
    print(f"A ranking costs {ranking:.2f} of the first release's (target: at most 0.5)")
    print(f"A gauntlet's match costs {gauntlet:.2f} of one among four sandboxed bots (target: at most 0.4)")
    sys.exit(ranking > 0.5 or gauntlet > 0.4)


if __name__ == "__main__":
    main()
