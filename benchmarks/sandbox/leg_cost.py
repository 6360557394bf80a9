"""The CPU time of one leg in Docker, engine included, by where it goes.

python -m benchmarks.sandbox.leg_cost [--deals 1 10 40] [--house] [--rounds 3]

It needs Linux, and the right to read the engine's processes. The referee, the bots, their shims and any FUSE processes
are counted exactly, up to the moment of removal. The engine's daemons serve everyone, so their time is divided among
all the containers made meanwhile, and taken from the leg in which it was least.
"""

import argparse
import asyncio
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import docker
import psutil

from arena.records.match import Entrant, MatchSpec
from arena.referee.match import play_match
from arena.sandbox import Sandbox, SandboxSettings, open_sandbox
from arena.sandbox.bundles import pack
from arena.shipped import example_bots
from arena_sdk import Rules

# One entrant and the references of a gauntlet.
BOTS = ("random", "thrifty", "greedy", "lowest")


def cpu_seconds(*processes: psutil.Process) -> float:
    """With that of their finished children."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def named(*names: str) -> list[psutil.Process]:
    return [process for process in psutil.process_iter(["name"]) if process.info["name"] in names]


class CostMeter:
    def __init__(self, sandbox: Sandbox, api: Any) -> None:
        self._sandbox, self._api = sandbox, api
        self._daemons = named("dockerd", "containerd")
        self._spent = Counter[str]()
        self._start, sandbox.start = sandbox.start, self._watched

    async def leg(self, spec: MatchSpec) -> dict[str, float]:
        """Seconds by part. Those of the daemons are for one container."""
        self._spent.clear()
        since, daemons, referee = time.time(), cpu_seconds(*self._daemons), time.process_time()
        assert not (await play_match(spec, self._sandbox)).replay.faults
        self._spent["referee"] += time.process_time() - referee
        daemons = cpu_seconds(*self._daemons) - daemons
        ours = sum(entrant.program is not None for entrant in spec.entrants)
        wanted = {"type": "container", "event": "create"}
        made = max(ours, len(list(self._api.events(since, time.time(), wanted, decode=True))))
        return {**self._spent, "daemons": daemons / made, "others": made - ours}

    async def _watched(self, *arguments: Any) -> Any:
        bot = await self._start(*arguments)
        stop = bot.stop

        async def count_and_stop() -> None:
            began = time.thread_time()
            container = self._api.inspect_container(bot.id)
            mount = (container["GraphDriver"]["Data"] or {}).get("MergedDir")
            self._spent["bots"] += bot.meter.cpu_ns() / 1e9
            self._spent["shims"] += cpu_seconds(psutil.Process(container["State"]["Pid"]).parent())
            self._spent["fuse"] += cpu_seconds(*_serving(mount))
            self._spent["referee"] -= time.thread_time() - began
            await stop()

        bot.stop = count_and_stop
        return bot


def _serving(mount: str | None) -> list[psutil.Process]:
    serving = []
    for process in named("fuse-overlayfs"):
        with suppress(psutil.NoSuchProcess):  # That of another container may have just ended.
            if mount in process.cmdline():
                serving.append(process)
    return serving


def measure(deals: list[int], house: bool, rounds: int) -> dict[str, dict[str, float]]:
    """Mean seconds by part, for each length. With `house`, also for 10 deals with three house bots."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        sandbox = stack.enter_context(open_sandbox("docker", SandboxSettings(), folder / "state"))
        meter = CostMeter(sandbox, stack.enter_context(closing(docker.from_env())).api)
        entrants = []
        for name in BOTS:
            pack(example_bots()[name], folder / "bundle", sandbox.settings)
            program = sandbox.build(folder / "bundle", folder / "artifact").program
            sandbox.install(program, lambda: folder / "artifact")
            stack.callback(sandbox.uninstall, program.artifact)
            entrants.append(Entrant(name=name, program=program))
        tables = {str(count): (count, entrants) for count in deals}
        if house:
            tables["house"] = 10, [entrants[0], *(Entrant(name=name, house=name) for name in BOTS[1:])]
        runner = stack.enter_context(asyncio.Runner())

        def leg(count: int, table: list[Entrant], seed: int) -> dict[str, float]:
            spec = MatchSpec(rules=Rules(), entrants=tuple(table), deals=count, mirror=False, seed=str(seed))
            return runner.run(meter.leg(spec))

        leg(1, entrants, 0)  # The first leg of a process also loads its libraries.
        legs = [{name: leg(*table, seed) for name, table in tables.items()} for seed in range(rounds)]
    daemons = min(parts["daemons"] for each in legs for parts in each.values())
    return {
        name: {part: fmean(each[name][part] for each in legs) for part in legs[0][name]}
        | {"daemons": daemons * sum(entrant.program is not None for entrant in table)}
        for name, (_, table) in tables.items()
    }


def total(parts: dict[str, float]) -> float:
    return sum(seconds for part, seconds in parts.items() if part != "others")


def describe(parts: dict[str, float]) -> str:
    shares = ", ".join(f"{part} {seconds:.2f}" for part, seconds in parts.items() if part != "others")
    return f"{total(parts):.2f} s ({shares}), beside {parts['others']:.1f} containers of others"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--house", action="store_true", help="also a leg of 10 deals with three house bots")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    found = measure(options.deals, options.house, options.rounds)
    print("\n".join(f"{name:>5}: {describe(found[name])}" for name in found))
