"""What does a match cost with the referee in a container, beside the same match with it in the arena's process?

Each round plays the default match among four `lowest` both ways, on the same cards and in alternating order. The CPU
time is that of the referee, the arena and the bots together; the engine's own is left out, and is in the wall time.
"""

import argparse
import asyncio
import time
from collections import defaultdict
from statistics import median

from arena.records.limits import Limits
from arena.records.match import Entrant, MatchSpec
from arena.referee.match import play_match
from arena.sandbox.containers.bot import ContainerBot
from arena.sandbox.containers.placement import RefereePlace
from arena.sandbox.containers.sandbox import DockerSandbox
from arena.sandbox.meters import container_meter
from arena.shipped import example_bots
from arena_sdk import Rules
from benchmarks.sandbox.docker_sandbox import docker_sandbox
from tests.sandbox.running import owner_of
from tests.support.engines.hidden_files import is_referee, owned_by


def referee_seconds(sandbox: DockerSandbox) -> float:
    """The CPU time that the referee's container has used so far."""
    for container in filter(is_referee, owned_by(owner_of(sandbox))[0]):
        with sandbox.engine.calling("inspect the referee") as api:
            meter = container_meter(api.inspect_container(container["Id"])["State"]["Pid"], container["Id"])
        assert meter, "Run this on the engine's own machine."
        meter.close()
        return meter.cpu_ns() / 1e9
    return 0.0


async def measure(sandbox: DockerSandbox, spec: MatchSpec, place: RefereePlace, live: bool) -> tuple[float, float]:
    """The wall time and the CPU time of one match."""
    bots: list[ContainerBot] = []
    start = sandbox._run
    sandbox._run = lambda *arguments: bots.append(bot := start(*arguments)) or bot
    sandbox.placement.known = place
    referee, own, began = referee_seconds(sandbox), time.process_time(), time.perf_counter()
    record = await play_match(spec, sandbox, sink=(lambda event: None) if live else None)
    wall, own = time.perf_counter() - began, time.process_time() - own
    del sandbox._run
    assert (record.replay.faults, record.replay.clock) == ((), "cpu")
    return wall, own + referee_seconds(sandbox) - referee + sum(bot.meter.cpu_ns() for bot in bots) / 1e9


async def compare(sandbox: DockerSandbox, entrant: Entrant, rounds: int, live: bool) -> None:
    def spec(seed: int, **options: object) -> MatchSpec:
        return MatchSpec(
            rules=Rules(), entrants=(entrant,) * 4, seed=str(seed), limits=Limits(start_ms=120_000), **options
        )

    places, costs = [RefereePlace.ARENA, RefereePlace.CONTAINER], defaultdict(list)
    for place in places:
        await measure(sandbox, spec(0, deals=1, mirror=False), place, live)
    print(f"The referee's container took {referee_seconds(sandbox):.2f} s of CPU to start and to play one deal.")
    for number in range(rounds):
        for place in places[:: -1 if number % 2 else 1]:
            costs[place].append(cost := await measure(sandbox, spec(number), place, live))
            print(f"Round {number + 1}, {place}: {cost[0]:.2f} s, with {cost[1]:.2f} s of CPU.", flush=True)
    for column, name in enumerate(("Wall time", "CPU time")):
        here, beside = ([each[column] for each in costs[place]] for place in places)
        ratios = [one / other for one, other in zip(beside, here, strict=True)]
        print(
            f"{name}: {median(beside):.2f} s in a container, {median(here):.2f} s in the arena. "
            f"The ratio's median is {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--live", action="store_true", help="Send the spectators' events too, as `arena serve` does.")
    options = parser.parse_args()
    with docker_sandbox() as (sandbox, install):
        entrant = Entrant(name="lowest", program=install((example_bots()["lowest"] / "bot.py").read_text("utf-8")))
        asyncio.run(compare(sandbox, entrant, options.rounds, options.live))


if __name__ == "__main__":
    main()
