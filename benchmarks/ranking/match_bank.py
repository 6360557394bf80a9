"""Real matches among a field's bots, each played once in this process and then kept on the disk.

Seasons draw on them, so that hundreds can be run for the price of a few. Within one season no match is used twice.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import combinations
from pathlib import Path
from statistics import fmean

from arena_sdk import Bot
from arena_sdk.matches import play_matches
from tests.support.simulated.ladder import TABLE, Play

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "president-arena-benchmarks"


class MatchBank:
    """Mirrored matches for four. Bots are numbered from 0, and a table lists them in that order."""

    def __init__(self, name: str, field: Mapping[str, Callable[[], Bot]], preset: str, deals: int = 10) -> None:
        self.bots, self._preset, self._deals = list(field.values()), preset, deals
        self._file = CACHE / f"{name}-{preset}-{deals}.jsonl"
        CACHE.mkdir(parents=True, exist_ok=True)
        stored = map(json.loads, self._file.read_text().splitlines() if self._file.exists() else ())
        self._played = {(tuple(table), number): points for table, number, points in stored}
        if any(self._play(*key) != self._played[key] for key in list(self._played)[:3]):
            raise SystemExit(f"The bots or the rules have changed since {self._file} was made. Delete it.")

    def points(self, table: tuple[int, ...], number: int) -> dict[int, float]:
        """Each bot's points a deal in this table's match `number`."""
        if (table, number) not in self._played:
            self._played[table, number] = points = self._play(table, number)
            with self._file.open("a") as file:
                file.write(json.dumps([table, number, points]) + "\n")
        return dict(zip(table, self._played[table, number], strict=True))

    def for_one_season(self) -> Play:
        used = Counter[tuple[int, ...]]()

        def play(seated: list[int]) -> list[float]:
            table = tuple(sorted(seated))
            used[table] += 1
            return [self.points(table, used[table] - 1)[bot] for bot in seated]

        return play

    def round_robin(self) -> list[float]:
        """Each bot's points a deal at every possible table, which gives the true order."""
        results = [self.points(table, 0) for table in combinations(range(len(self.bots)), TABLE)]
        return [fmean(result[bot] for result in results if bot in result) for bot in range(len(self.bots))]

    def _play(self, table: tuple[int, ...], number: int) -> list[float]:
        bots, seed = [self.bots[bot] for bot in table], f"{table}/{number}"
        scores = play_matches(bots, self._preset, matches=1, deals=self._deals, seed=seed, move_ms=None)
        return [score.mean for score in scores]
