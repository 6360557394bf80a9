"""Does the audit find planted cheats, leave honest bots alone, and finish soon?

Each season has 30 bots and is stored as an arena's ladder, with real uploads and real replays. The audit's thresholds
were chosen on seasons whose seeds start with `tune`. Matches are played once, and kept in `--cache`.
"""

import argparse
import hashlib
import os
import sys
import tempfile
import time
import zipfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import platformdirs

from arena.service.cheating.audit import audit
from arena.service.home import Home
from arena_sdk.president import Rules
from tests.support.seasons.cheats import PLANTED_DISGUISES, STYLES
from tests.support.seasons.season import SHARED_MATCHES, Season, honest_season, planted_season, store


def season_of(options: argparse.Namespace, kind: str, number: int) -> tuple[Season, list[bytes]]:
    rules = Rules.preset(options.preset)
    season = (honest_season if kind == "honest" else planted_season)(f"{options.seed}/{kind}/{number}", rules.players)
    file = options.cache / f"{hashlib.sha256(repr((season, options.preset)).encode()).hexdigest()[:16]}.zip"
    if not file.exists():
        draft = file.with_suffix(f".{os.getpid()}")
        with zipfile.ZipFile(draft, "w") as played:
            for match in range(len(season.tables)):
                played.writestr(str(match), season.replay(match, rules))
        draft.replace(file)
    with zipfile.ZipFile(file) as played:
        return season, [played.read(str(match)) for match in range(len(season.tables))]


@contextmanager
def new_arena():
    with tempfile.TemporaryDirectory() as folder, closing(Home(Path(folder))) as home:
        yield home


def judge(season: Season, suspects: list, prefix: str = "bot") -> Counter[str]:
    """Counts the cheats that were planted and found, and the suspects that are neither."""
    counts = Counter[str]()
    found = {
        (each.kind, *(int(name.removeprefix(prefix)) for name in each.bots)): {e.basis for e in each.evidence}
        for each in suspects
        if all(name.startswith(prefix) for name in each.bots)
    }
    for bot, (style, partner) in season.accomplices.items():
        counts.update({f"{style} planted": 1, style: found.pop(("collusion", bot, partner), None) is not None})
    for bot, (disguise, original) in season.copies.items():
        bases = found.pop(("copy", original, bot), set())
        counts.update({f"{disguise} planted": 1, disguise: bool(bases), "copies": 1, **dict.fromkeys(bases, 1)})
    for suspect, bases in found.items():
        print(f"  false alarm in {season.seed}: {suspect}, by {' and '.join(sorted(bases))}", flush=True)
    return counts + Counter({"false alarms": len(found), "seasons with one": bool(found)})


def audited(options: argparse.Namespace, kind: str, number: int) -> Counter[str]:
    season, replays = season_of(options, kind, number)
    with new_arena() as home:
        store(home, season, replays)
        suspects = audit(home).suspects
    print(f"  {season.seed}: {len(suspects)} suspects", file=sys.stderr, flush=True)
    return judge(season, suspects)


def report_planted(counts: Counter[str]) -> None:
    for style in STYLES:
        print(f"  accomplice that {style}: {counts[style]} of {counts[f'{style} planted']}")
    for disguise in PLANTED_DISGUISES:
        print(f"  {disguise} copy: {counts[disguise]} of {counts[f'{disguise} planted']}")
    print(f"  of {counts['copies']} copies, {counts['source']} by source and {counts['decisions']} by decisions")
    print(f"  {counts['false alarms']} other pairs were named", flush=True)


def large(options: argparse.Namespace) -> None:
    """Ten seasons on one ladder, two of them with cheats."""
    with new_arena() as home:
        seasons = [season_of(options, "planted" if number < 2 else "honest", number) for number in range(10)]
        for number, (season, replays) in enumerate(seasons):
            store(home, season, replays, prefix=f"s{number}-")
        started, cpu = time.perf_counter(), time.process_time()
        report = audit(home)
        print(
            f"{report.bots} entries, {report.matches_read} of {report.matches} matches read: "
            f"{time.process_time() - cpu:.1f} s of CPU, {time.perf_counter() - started:.1f} s on the clock"
        )
    report_planted(sum((judge(each, report.suspects, f"s{n}-") for n, (each, _) in enumerate(seasons)), Counter()))
    across = sum(len({name.partition("-")[0] for name in each.bots}) > 1 for each in report.suspects)
    print(f"  and {across} pairs from different seasons")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--planted", type=int, default=10, help="seasons with cheats")
    parser.add_argument("--honest", type=int, default=20, help="seasons without")
    parser.add_argument("--large", action=argparse.BooleanOptionalAction, default=True, help="time 300 entries")
    parser.add_argument("--preset", default="classic")
    parser.add_argument("--seed", default="report")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--cache", type=Path, default=platformdirs.user_cache_path("president-arena") / "seasons")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(options.jobs) as pool:
        if options.planted:
            print(f"Cheats found, with {SHARED_MATCHES} matches shared by an accomplice and its partner:")
            report_planted(sum(pool.map(partial(audited, options, "planted"), range(options.planted)), Counter()))
        if options.honest:
            counts = sum(pool.map(partial(audited, options, "honest"), range(options.honest)), Counter())
            print(f"{counts['seasons with one']} of {options.honest} honest seasons had a false alarm.", flush=True)
    if options.large:
        large(options)


if __name__ == "__main__":
    main()
