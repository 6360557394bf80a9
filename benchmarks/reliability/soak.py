"""Do memory, open files, threads and containers stay flat while one `arena ladder run` plays 500 matches in Docker?

python -m benchmarks.reliability.soak [--matches 500] [--deals 5]

A match is one leg, since containers and sockets come and go with legs. The figures cover the command and all its child
processes, and are the highest seen in each fifth of the run.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress

import docker
import psutil

from arena.sandbox.containers.engine import OWNER_LABEL
from arena.service.home import Home
from arena.service.ladders.ladders import get_ladder
from arena.service.reports.leaderboard import leaderboard
from tests.support.simulated.example_ladder import example_ladder

FIGURES = ("memory MB", "open files", "threads", "processes", "containers")


def usage(root: psutil.Process) -> Counter[str]:
    total = Counter[str]()
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            total["memory MB"] += process.memory_info().rss // 2**20
            total.update({"open files": process.num_fds(), "threads": process.num_threads(), "processes": 1})
    return total


def containers(client: docker.DockerClient, home: Home, owners: set[str]) -> int:
    """Those of this home's sandboxes, stopped ones included. `owners` gathers their ids."""
    owners |= {note.stem for note in home.sandbox_state.glob("owners/docker/*.owner")}
    labelled = client.api.containers(all=True, filters={"label": OWNER_LABEL})
    return sum(container["Labels"][OWNER_LABEL] in owners for container in labelled)


def main(matches: int, deals: int) -> None:
    peaks: defaultdict[int, Counter[str]] = defaultdict(Counter)
    owners: set[str] = set()
    with example_ladder(deals, mirror=False) as home, closing(docker.from_env()) as client:
        command = [sys.executable, "-m", "arena", "ladder", "run", "--matches", str(matches), "--json"]
        with subprocess.Popen(command, env={**os.environ, "ARENA_HOME": str(home.path)}) as ladder:
            root = psutil.Process(ladder.pid)
            while ladder.poll() is None:
                fifth = min(4, 5 * get_ladder(home).matches // matches)
                peaks[fifth] |= usage(root) + Counter(containers=containers(client, home, owners))
                time.sleep(1)
        assert ladder.returncode == 0
        print(f"{'up to match':12}" + "".join(f"{name:>12}" for name in FIGURES))
        for fifth, peak in sorted(peaks.items()):
            print(f"{(fifth + 1) * matches // 5:<12}" + "".join(f"{peak[name]:12}" for name in FIGURES))
        faults = sum(row.faults for row in leaderboard(home).items)
        print(f"afterwards: {containers(client, home, owners)} containers, {faults} faults")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=500)
    parser.add_argument("--deals", type=int, default=5)
    main(**vars(parser.parse_args()))
