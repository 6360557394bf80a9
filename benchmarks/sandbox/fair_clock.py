"""Does an honest bot ever lose on time because its opponents, or the host, took its CPU?

The honest bot uses half of each move's time in CPU and has no bank. Its three opponents have no clock, and burn CPU
all the time. The second run adds twice as many busy processes as the host has cores. The same answers are also timed
by a plain wall clock.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from arena.records.errors import PlatformError
from arena.records.limits import Limits
from arena.records.match import Entrant, MatchSpec
from arena.records.program import Program
from arena.referee.match import play_match
from arena.referee.remote import RemoteSeat
from arena.referee.seat import Answer, Request
from arena.sandbox import Sandbox
from arena_sdk import Rules
from benchmarks.sandbox.docker_sandbox import docker_sandbox

DEALS = 20
HONEST = """\
import time
from arena_sdk import Bot, run

class Honest(Bot):
    def play(self, view):
        until = time.thread_time() + {seconds}
        while time.thread_time() < until:
            pass
        return view.legal_moves[0]

run(Honest())
"""
BURNER = """\
import os
from arena_sdk import Bot, run

class Burner(Bot):
    def play(self, view):
        return view.legal_moves[0]

if os.fork() == 0:
    while True:
        pass
run(Burner())
"""
# It ends with this process, however that ends.
BUSY = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"


@dataclass
class Tally:
    charged_ms: list[int] = field(default_factory=list)
    wall_ms: list[float] = field(default_factory=list)
    faults: int = 0
    voids: int = 0


async def play(sandbox: Sandbox, honest: Program, burner: Program, limits: Limits, decisions: int) -> Tally:
    tally = Tally()

    class WatchedSeat(RemoteSeat):
        async def ask(self, request: Request) -> Answer:
            began = time.perf_counter()
            try:
                answer = await super().ask(request)
            finally:
                if request.kind == "turn":
                    tally.wall_ms.append(1000 * (time.perf_counter() - began))
            tally.charged_ms.append(answer.think_ms)
            return answer

    entrants = (Entrant(name="honest"), *[Entrant(name="burner", program=burner, clocked=False)] * 3)
    seeds = count()
    while len(tally.wall_ms) < decisions and tally.voids + tally.faults < 20:
        spec = MatchSpec(
            rules=Rules(), entrants=entrants, seed=str(next(seeds)), deals=DEALS, mirror=False, limits=limits
        )
        try:
            replay = (await play_match(spec, sandbox, seats={0: lambda: WatchedSeat(sandbox, honest, limits)})).replay
        except PlatformError:
            tally.voids += 1
        else:
            if replay.clock != "cpu":
                raise SystemExit("This host does not let the referee read a container's CPU time.")
            tally.faults += len(replay.faults)
    return tally


@contextmanager
def busy_processes(how_many: int) -> Iterator[None]:
    processes = [subprocess.Popen([sys.executable, "-c", BUSY]) for _ in range(how_many)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--decisions", type=int, default=2_000)
    parser.add_argument("--move-ms", type=int, default=20)
    options = parser.parse_args()
    limits, lost = Limits(move_ms=options.move_ms, bank_ms=0), 0
    with docker_sandbox() as (sandbox, install):
        honest, burner = install(HONEST.format(seconds=limits.move_ms / 2000)), install(BURNER)
        for busy in (0, 2 * (os.cpu_count() or 1)):
            with busy_processes(busy):
                tally = asyncio.run(play(sandbox, honest, burner, limits, options.decisions))
            late = sum(int(ms) > limits.move_ms for ms in tally.wall_ms)
            print(
                f"Three burning opponents and {busy} busy processes, {len(tally.wall_ms):,} decisions:\n"
                f"  fair clock: {tally.faults} timeouts or other faults, {tally.voids} voids, "
                f"longest {max(tally.charged_ms, default=0)} ms of {limits.move_ms}\n"
                f"  wall clock: {late:,} timeouts, longest {max(tally.wall_ms, default=0):,.0f} ms",
                flush=True,
            )
            lost += tally.faults + tally.voids
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main())
