"""Kills a running ladder at random moments, and then checks that no result was lost, damaged or counted twice."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from random import Random

import psutil

from arena.records import replay_file
from arena.referee.verify import verify
from arena.service.access import ORGANISER
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.reports import matches
from arena.service.reports.leaderboard import leaderboard
from arena.service.reports.status import status
from arena.service.scheduling.ratings import rebuild_ratings
from arena.service.views import MatchFilter
from tests.support.simulated.example_ladder import example_ladder

PATIENCE_SECONDS = 240


def drill(kills: int, sandbox: str, seed: int = 0) -> dict[str, int]:
    """Raises `AssertionError` if anything is amiss."""
    rng = Random(seed)
    run = [sys.executable, "-m", "arena", "ladder", "run", "--sandbox", sandbox]
    # Short matches, so that more of the kills land near the recording of one.
    with example_ladder(deals=2, mirror=False) as home:
        options = {"env": {**os.environ, "ARENA_HOME": str(home.path)}, "stdout": subprocess.DEVNULL}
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
        leftovers = max(1, status(home).queued)
        subprocess.run([*run, "--matches", str(leftovers)], check=True, stderr=subprocess.DEVNULL, **options)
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
