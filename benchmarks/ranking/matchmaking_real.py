"""How soon does the leaderboard find the order of real bots, and how often do its ranges hold?

The true order is that of a full round robin. The constants were tuned on the field `varied` and on simulated bots, and
never on `unseen`. The first run plays some thousands of matches, which later runs read from the cache.
"""

import argparse
import sys
from random import Random
from statistics import fmean, quantiles

from arena.ranking.luck import match_scale
from arena_sdk import Rules
from benchmarks.ranking import unseen_bots, varied_bots
from benchmarks.ranking.match_bank import MatchBank
from tests.support.simulated.ladder import CONTESTANTS, TABLE, SimulatedLadder

TAU, LIMIT = 0.93, 200
MATCHES_EACH = (4, 10, 25)
FIELDS = {"varied": varied_bots.FIELD, "unseen": unseen_bots.FIELD}


def season(bank: MatchBank, preset: str, skills: list[float], contestant: str, seed: int) -> tuple[int, list[float]]:
    """The matches that it needed, and the share of ranges that held at each stage."""
    scale = match_scale(Rules.preset(preset), 10, mirror=True)
    ladder = SimulatedLadder(len(skills), bank.for_one_season(), Random(seed), *CONTESTANTS[contestant], scale)
    stages = [each * len(skills) // TABLE for each in MATCHES_EACH]
    needed, held = None, []
    while ladder.matches < (stages[-1] if needed else LIMIT):
        ladder.play_match()
        if not needed and ladder.kendall_tau(skills) >= TAU:
            needed = ladder.matches
        if ladder.matches in stages:
            held.append(fmean(holds for holds, _ in ladder.ranges_hold(skills)))
    return needed or LIMIT, held


def report(field: str, preset: str, seeds: int) -> bool:
    """Whether margins met the targets."""
    bank = MatchBank(field, FIELDS[field], preset)
    skills = bank.round_robin()
    print(f"{len(skills)} {field} bots, {preset}: {' '.join(f'{skill:.2f}' for skill in sorted(skills))} points a deal")
    medians, held = {}, {}
    for contestant in ("Margins", "Order alone"):
        seasons = [season(bank, preset, skills, contestant, seed) for seed in range(seeds)]
        low, medians[contestant], high = quantiles(needed for needed, _ in seasons)
        held[contestant] = [fmean(stage) for stage in zip(*(shares for _, shares in seasons), strict=True)]
        shares = ", ".join(f"{share:.1%}" for share in held[contestant])
        print(
            f"  {contestant:12}{medians[contestant]:5.0f} ({low:.0f} to {high:.0f}); ranges hold {shares}", flush=True
        )
    ratio = medians["Margins"] / medians["Order alone"]
    print(f"  ratio {ratio:.2f} (target: at most 0.75, and ranges from 85% to 97%)")
    return ratio <= 0.75 and all(0.85 <= share <= 0.97 for share in held["Margins"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--field", choices=FIELDS, default="unseen")
    parser.add_argument("--presets", nargs="+", default=["revolution", "party"], help="presets for four players")
    parser.add_argument("--seeds", type=int, default=100)
    options = parser.parse_args()
    print(f"Matches to tau {TAU}: median (quartiles) of {options.seeds} seasons. Ranges after {MATCHES_EACH} each")
    met = [report(options.field, preset, options.seeds) for preset in options.presets]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
