"""Who wins a season? Each is a real arena, from its uploads to its final standings, with simulated scores.

Twelve owners take part. Six have equally good bots, and the others' are 0.1 to 0.8 points a deal worse.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sqlalchemy import insert, select

from arena.ranking.luck import match_scale
from arena.service.access import ORGANISER
from arena.service.home import Home
from arena.service.ladders.entries import last_match_id
from arena.service.ladders.final import final_of
from arena.service.ladders.ladders import close_ladder, find_ladder
from arena.service.ladders.pace import rated_deals
from arena.service.reports.final_standings import final_standings
from arena.service.views import Standing
from arena.store.bots import Entry
from arena.store.matches import Match, Purpose, SeatResult
from arena_sdk.president import Rules
from tests.support.simulated.season import SimulatedSeason

EQUALS = ("late", "slow", "spares", "copies", "lucky", "plain")
WEAKER = (-0.1, -0.2, -0.3, -0.45, -0.6, -0.8)
# In the seasons of kind `near`, the six differ by less than a final can measure: the hardest case for its chances.
NEARLY_EQUAL = 0.03
TACTICS = {
    "late": "An equal upload at the last minute",
    "slow": "A slow bot",
    "spares": "Four spares that play badly until a date",
    "copies": "Five copies",
    "lucky": "The same file again until it is first",
    "plain": "No tactic",
}


@dataclass(frozen=True)
class Outcome:
    winner: str
    chance: float
    was_best: bool
    matches: int


def better_upload(season: SimulatedSeason) -> None:
    season.play(12)
    season.upload("late", 0.05, "late")


def tactics(season: SimulatedSeason) -> None:
    """Five of the six equals each try a tactic."""
    season.slow.add("slow")
    for number in range(4):
        season.upload(f"spare{number}", -1.0, "spares")
        season.upload(f"copy{number}", 0.0, "copies")
    season.play(30)
    season.skills |= {f"spare{number}": 0.0 for number in range(4)}
    for _ in range(5):
        if season.standings()[0].bot != "lucky":
            season.upload("lucky", 0.0, "lucky")
        season.play(6)
    season.upload("late", 0.0, "late")


KINDS: dict[str, Callable[[SimulatedSeason], object]] = {
    "better": better_upload,
    "tactics": tactics,
    "near": lambda _: None,
}


def play_season(kind: str, seed: int, finals: int | None) -> Iterator[Outcome]:
    rng = Random(f"{kind}/{seed}")
    with TemporaryDirectory() as folder, closing(Home(Path(folder) / "home")) as home:
        season = SimulatedSeason(home, Path(folder), rng)
        field = [*((name, 0.0) for name in EQUALS), *((f"weaker{n}", skill) for n, skill in enumerate(WEAKER))]
        for name, skill in rng.sample(field, len(field)):
            season.upload(name, skill, name)
        KINDS[kind](season)
        close_ladder(home, ORGANISER, "main")
        season.play(0)
        for _ in range(finals or 1):
            if kind == "near":
                season.skills |= {name: rng.gauss(0, NEARLY_EQUAL) for name in EQUALS}
            matches, standings = trial_final(season, rng) if finals else (season.play(), season.standings())
            # Among exact equals, the best is one drawn by lot.
            best = max(standings, key=lambda row: (season.skills[row.bot], rng.random()))
            yield Outcome(standings[0].owner, standings[0].chance_best, best is standings[0], matches)


def trial_final(season: SimulatedSeason, rng: Random) -> tuple[int, list[Standing]]:
    """The service picks the tables, ends the final and ranks it, but results go straight into rows. All is undone."""
    with season.home.db.write() as session:
        ladder = find_ladder(session, "main")
        entries = {entry.id: entry for entry in session.scalars(select(Entry))}
        rules, deals = Rules.from_stored(ladder.rules), rated_deals(ladder)
        scale, ids = match_scale(rules, deals, ladder.mirror), count(last_match_id(session) + 1)
        length = {"deals": deals * rules.players, "leg_deals": deals, "ladder_id": ladder.id}
        while seated := (final := final_of(session, ladder)).next_table(rng, ()):
            table = [entries[each] for each in seated]
            # Beyond the minimum, all of the workers get the same table until one of them has a result.
            further = all(each.matches >= ladder.min_matches for each in final.contestants)
            for match in islice(ids, season.capacity if further else 1):
                points = season.points([entry.bot.name for entry in table], scale, length["deals"])
                row = {"id": match, "job_id": -match, "purpose": Purpose.LADDER, "faulted": False} | length
                seats = [
                    {"match_id": match, "position": seat, "points": points[seat], "presidents": 0, "scums": 0}
                    | {"bot_id": entry.bot_id, "version_id": entry.version_id, "entry_id": entry.id}
                    for seat, entry in enumerate(table)
                ]
                session.connection().execute(insert(Match.__table__), row)
                session.connection().execute(insert(SeatResult.__table__), seats)
        outcome = final.played, final_standings(session, final)
        session.rollback()
        return outcome


def honesty(title: str, outcomes: list[Outcome]) -> float:
    """Prints how often leaders were the best, by their stated chance, and returns the share for 80 to 90%."""
    cells, shares = [], {}
    for low, high in ((0, 50), (50, 80), (80, 90), (90, 101)):
        right = [each.was_best for each in outcomes if low <= 100 * each.chance < high]
        shares[low] = sum(right) / max(1, len(right))
        cells.append(f"{low}-{min(high, 100)}%: {sum(right)}/{len(right)} = {shares[low]:.0%}")
    print(f"Leaders that were the best, by stated chance, {title}: {'; '.join(cells)}", flush=True)
    return shares[80]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seasons", type=int, default=200, help="of each kind")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--trials", type=int, help="end each season this many times, with no scheduler: far quicker")
    options = parser.parse_args()
    met, everything = [], []
    for kind in options.kinds:
        outcomes = [each for seed in range(options.seasons) for each in play_season(kind, seed, options.trials)]
        wins = Counter(each.winner for each in outcomes)
        longest = max(each.matches for each in outcomes)
        print(f"{kind}: {len(outcomes)} finals, each over within {longest} matches (target: 250)")
        met.append(longest <= 250)
        if kind == "better":
            print(f"  A last-minute upload that is 0.05 better wins {wins['late'] / len(outcomes):.1%} (target: 70%)")
            met.append(wins["late"] >= 0.7 * len(outcomes))
        elif kind == "tactics":
            for owner, title in TACTICS.items():
                print(f"  {title}: {wins[owner] / len(outcomes):.1%} (target: 10% to 24%)")
                met.append(0.1 <= wins[owner] / len(outcomes) <= 0.24)
        honesty(kind, outcomes)
        everything += outcomes
    met.append(0.75 <= honesty("in all (target for 80-90%: 75% to 95%)", everything) <= 0.95)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
