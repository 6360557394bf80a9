"""How many matches a minute does a ladder play, beside the same matches with no scheduler, database or ratings?

python -m benchmarks.server.ladder_speed [--matches 8] [--rounds 2]

Each round runs the ladder in Docker, and then plays the very same specs in as many bare processes. Both times include
starting the processes.
"""

import argparse
import asyncio
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from arena.records.match import DEFAULT_DEALS, MatchSpec
from arena.referee.match import play_match
from arena.sandbox import SandboxSettings, open_sandbox


def play_bare(specs: list[MatchSpec], state_dir: Path) -> None:
    with open_sandbox("docker", SandboxSettings(), state_dir) as sandbox, asyncio.Runner() as runner:
        for spec in specs:
            for entrant in spec.entrants:
                sandbox.install(entrant.program, lambda: Path("is installed already"))
            assert not runner.run(play_match(spec, sandbox)).replay.faults


def main(matches: int, rounds: int) -> None:
    # Imported here, so that the bare processes do not pay for them.
    from arena.service.bots.jobs import task_of
    from arena.service.scheduling.agendas import LadderPlay, Requests
    from arena.service.scheduling.pools import local_pool
    from arena.service.scheduling.scheduler import Scheduler
    from tests.support.simulated.example_ladder import example_ladder

    class Recorded(LadderPlay):
        def next_job(self, session):
            if job := super().next_job(session):
                specs.append(task_of(job).spec)
            return job

    specs: list[MatchSpec] = []
    ladder = bare = 0.0
    with example_ladder(DEFAULT_DEALS, mirror=True) as home:
        Scheduler(home, local_pool(home), [Requests()]).run()
        for _ in range(rounds):
            specs.clear()
            pool = local_pool(home)
            started = time.perf_counter()
            Scheduler(home, pool, [Requests(), Recorded(home.settings, matches=matches)]).run()
            between = time.perf_counter()
            assert len(specs) == matches, "a match was void"
            with ProcessPoolExecutor(pool.capacity, get_context("spawn")) as processes:
                shares = [specs[first :: pool.capacity] for first in range(pool.capacity)]
                list(processes.map(play_bare, shares, [home.sandbox_state] * pool.capacity))
            ladder, bare = ladder + between - started, bare + time.perf_counter() - between
    played = 60 * matches * rounds
    print(f"{pool.capacity} at once: the ladder plays {played / ladder:.1f} matches a minute, bare {played / bare:.1f}")
    print(f"ratio {bare / ladder:.2f} (target: at least 0.9)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=2)
    main(**vars(parser.parse_args()))
