"""Kills a running ladder at random moments, and then checks that no result was lost, damaged or counted twice.

python -m benchmarks.kill_drill [--kills 50] [--sandbox docker]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import psutil

from arena.records import replay_file
from arena.referee.verify import verify
from arena.service import ladders, matches, submissions
from arena.service.access import ORGANISER
from arena.service.home import Home
from arena.service.leaderboard import leaderboard
from arena.service.ratings import rebuild_ratings
from arena.service.status import status
from arena.service.views import MatchFilter
from arena.shipped import example_bots

BOTS = ("random", "lowest", "greedy", "thrifty")
PATIENCE_SECONDS = 240


def drill(folder: Path, kills: int, sandbox: str, seed: int = 0) -> dict[str, int]:
    """Raises `AssertionError` if anything is amiss."""
    rng = Random(seed)
    run = [sys.executable, "-m", "arena", "ladder", "run", "--sandbox", sandbox]
    options = {"env": {**os.environ, "ARENA_HOME": str(folder)}, "stdout": subprocess.DEVNULL}
    with closing(Home(folder)) as home:
        # Short matches, so that more of the kills land near the recording of one.
        ladders.change_ladder(home, "main", deals=2, mirror=False)
        for name in BOTS:
            submissions.submit(home, example_bots()[name])
        seen: dict[int, list[int]] = {}
        for kill in range(kills):
            before, started = ladders.get_ladder(home).matches, time.monotonic()
            with subprocess.Popen(run, stderr=subprocess.DEVNULL, **options) as ladder:
                try:
                    while ladders.get_ladder(home).matches == before:
                        assert ladder.poll() is None, f"restart {kill} ended with status {ladder.returncode}"
                        assert time.monotonic() < started + PATIENCE_SECONDS, f"restart {kill} did not carry on"
                        time.sleep(0.05)
                    time.sleep(rng.uniform(0, min(3, time.monotonic() - started)))
                finally:
                    _kill(ladder.pid, with_workers=kill % 2 == 1)
            now = {match.id: match.points for match in _finished(home)}
            assert seen.items() <= now.items(), "a recorded match was lost or changed"
            seen = now
        subprocess.run([*run, "--matches", "4", "--workers", "4"], check=True, stderr=subprocess.DEVNULL, **options)
        return {"kills": kills} | _audit(home)


def _kill(pid: int, with_workers: bool) -> None:
    ladder = psutil.Process(pid)
    workers = []
    for child in ladder.children() if with_workers else ():
        with suppress(psutil.Error):
            workers += [child] if "arena.workers.process" in child.cmdline() else []
    for process in (ladder, *workers):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _finished(home: Home) -> list:
    return matches.list_matches(home, MatchFilter(), limit=10**6).items


def _audit(home: Home) -> dict[str, int]:
    finished = _finished(home)
    replays = [replay_file.decode(matches.replay_data(home, match.id, ORGANISER)) for match in finished]
    for match, replay in zip(finished, replays, strict=True):
        assert verify(replay) is None, f"the replay of match {match.id} does not verify"
        assert list(replay.points) == match.points and not match.faults, f"match {match.id}: {match.faults}"
    assert len({replay.legs[0].deals[0].dealt for replay in replays}) == len(replays), "a match was recorded twice"
    for row in leaderboard(home).items:
        assert row.matches == sum(row.bot in match.bots for match in finished), f"{row.bot} is rated too often"
    assert rebuild_ratings(home, check=True)[0].changed == [], "the rebuilt ratings differ"
    left = status(home)
    assert (left.queued, left.abandoned, left.running) == (0, 0, []), f"work was left over: {left}"
    return {"matches": len(finished), "bots": len(leaderboard(home).items)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--sandbox", choices=("docker", "none"), default="docker")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        print(json.dumps(drill(Path(scratch), arguments.kills, arguments.sandbox)))
    print("Every restart carried on, every replay verifies, none is rated twice, and the rebuilt ratings are equal.")
