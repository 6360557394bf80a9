"""How soon does the leaderboard find the order of 16 real bots? The true order is that of a full round robin.

Real matches are slow, so the ladders share them, with each other and with the round robin.
Within one ladder no match is used twice.
"""

import argparse
from collections import Counter, defaultdict
from itertools import combinations
from random import Random
from statistics import fmean, median

from arena_sdk.matches import play_matches
from benchmarks.ranking.varied_bots import FIELD
from tests.support.simulated_ladder import CONTESTANTS, TABLE, Play, SimulatedLadder

TAUS = (0.85, 0.9, 0.93)
STAGES = (16, 40, 100, 200)
BOTS = list(FIELD.values())


class MatchBank:
    """Mirrored matches of 10 deals a leg, played when they are first asked for."""

    def __init__(self) -> None:
        self.played = defaultdict[tuple[int, ...], list[dict[int, float]]](list)

    def points(self, table: tuple[int, ...], number: int) -> dict[int, float]:
        results = self.played[table]
        while len(results) <= number:
            seed = f"{table}/{len(results)}"
            scores = play_matches([BOTS[bot] for bot in table], matches=1, seed=seed, move_ms=None)
            results.append({bot: score.mean for bot, score in zip(table, scores, strict=True)})
        return results[number]

    def for_one_ladder(self) -> Play:
        used = Counter[tuple[int, ...]]()

        def play(seated: list[int]) -> list[float]:
            table = tuple(sorted(seated))
            used[table] += 1
            return [self.points(table, used[table] - 1)[bot] for bot in seated]

        return play

    def round_robin(self) -> list[float]:
        """Each bot's points a deal at every possible table."""
        results = [self.points(table, 0) for table in combinations(range(len(BOTS)), TABLE)]
        return [fmean(result[bot] for result in results if bot in result) for bot in range(len(BOTS))]


def report(bank: MatchBank, skills: list[float], contestant: str, seeds: int) -> None:
    seasons, held = [], defaultdict[int, list[bool]](list)
    for seed in range(seeds):
        ladder, taus = SimulatedLadder(len(BOTS), bank.for_one_ladder(), Random(seed), *CONTESTANTS[contestant]), []
        while ladder.matches < STAGES[-1]:
            ladder.play_match()
            taus.append(ladder.kendall_tau(skills))
            if ladder.matches in STAGES:
                held[ladder.matches] += [holds for holds, _ in ladder.ranges_hold(skills)]
        seasons.append(taus)
    print(contestant)
    for goal in TAUS:
        needed = median(next((n for n, tau in enumerate(taus, 1) if tau >= goal), float("inf")) for taus in seasons)
        print(f"  median matches to tau {goal}: {needed if needed <= STAGES[-1] else f'over {STAGES[-1]}'}")
    for stage in STAGES:
        tau = fmean(taus[stage - 1] for taus in seasons)
        print(f"  after {stage:3} matches: mean tau {tau:.3f}, ranges hold {fmean(held[stage]):.1%}", flush=True)


def main(bank: MatchBank) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    seeds = parser.parse_args().seeds
    skills = bank.round_robin()
    for skill, name in sorted(zip(skills, FIELD, strict=True), reverse=True):
        print(f"{skill:.3f}  {name}", flush=True)
    for contestant in ("Margins", "Order alone"):
        report(bank, skills, contestant, seeds)
    print(f"{sum(map(len, bank.played.values())):,} real matches were played.")


if __name__ == "__main__":
    main(MatchBank())
