"""What do a decision, a turn and the start of a leg cost in Docker, beside the barest way of doing the same?

Each round plays one default leg among four `lowest`, then echoes as many messages through four containers of the same
sandbox (directly, and through the referee's relay), then starts four bare containers. The figures are the medians of
the rounds.

The turn's yardstick needs: pip install jsonschema && pip install --no-deps kaggle-environments
"""

import argparse
import asyncio
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib.util import find_spec
from itertools import cycle, islice
from statistics import median
from typing import Any

import docker
import grpc

from arena.records import replay_file
from arena.records.limits import Limits
from arena.records.match import Entrant, MatchSpec
from arena.records.program import Program
from arena.referee.match import play_match
from arena.referee.playback import Playback
from arena.referee.relay import Relay
from arena.referee.remote import RemoteSeat
from arena.referee.seat import LegStart
from arena.sandbox import Sandbox
from arena.shipped import example_bots
from arena_sdk import Rules
from benchmarks.sandbox.docker_sandbox import docker_sandbox

SEATS = 4
MESSAGE = bytes(150)
ECHO = """\
import os, queue, grpc
replies = queue.SimpleQueue()
replies.put(b"hello")
channel = grpc.insecure_channel(os.environ["ARENA_ADDRESS"], [("grpc.default_authority", "localhost")])
for message in channel.stream_stream("/bare.Echo/Echo")(iter(replies.get, None)):
    replies.put(message)
"""
RPS = """\
import time
from kaggle_environments import make
steps = []
for _ in range(5):
    game, started = make("rps", configuration={"episodeSteps": 1000}), time.perf_counter()
    played = game.run([lambda observation, configuration: 0] * 2)
    steps.append((time.perf_counter() - started) / (2 * (len(played) - 1)))
print(sorted(steps)[2])
"""


class Unwatched:
    def on_heard(self) -> None: ...

    def on_delivered(self) -> None: ...

    def on_end(self, violation: str | None) -> None: ...


async def play_leg(sandbox: Sandbox, program: Program, seed: int) -> tuple[float, float, int, int]:
    """The seconds to start and to play, with the replay's file made, and the numbers of decisions and turns."""
    ready, closing = [], []

    class TimedSeat(RemoteSeat):
        async def start(self, leg: LegStart) -> None:
            await super().start(leg)
            ready.append(time.perf_counter())

        async def close(self) -> str:
            closing.append(time.perf_counter())
            return await super().close()

    spec = MatchSpec(rules=Rules(), entrants=(Entrant(name="lowest"),) * SEATS, seed=str(seed), mirror=False)
    seats = dict.fromkeys(range(SEATS), lambda: TimedSeat(sandbox, program, spec.limits))
    began = time.perf_counter()
    replay = (await play_match(spec, sandbox, seats=seats)).replay
    assert not replay.faults, replay.faults
    encoding = time.perf_counter()
    replay_file.encode(replay)
    playing = closing[0] - ready[-1] + time.perf_counter() - encoding
    asked = [not step.decision.is_forced for step in Playback(replay, 0)]
    return ready[-1] - began, playing, sum(asked), sum(len(deal.moves) for deal in replay.legs[0].deals)


@asynccontextmanager
async def echo_server(path: str) -> AsyncIterator[Callable[[], Any]]:
    """grpcio's own asyncio server. Gives a function that waits for a stream from each seat."""
    streams: asyncio.Queue[Any] = asyncio.Queue()
    done = asyncio.Event()

    async def echo(requests: object, context: Any) -> None:
        await context.read()
        streams.put_nowait(context)
        await done.wait()

    async def connected() -> list[Any]:
        return [await asyncio.wait_for(streams.get(), 60) for _ in range(SEATS)]

    handler = grpc.method_handlers_generic_handler("bare.Echo", {"Echo": grpc.stream_stream_rpc_method_handler(echo)})
    server = grpc.aio.server(handlers=[handler])
    server.add_insecure_port(f"unix:{path}")
    await server.start()
    try:
        yield connected
    finally:
        done.set()
        await server.stop(1)


async def echo(sandbox: Sandbox, program: Program, messages: int, *, relayed: bool = False) -> tuple[float, float, str]:
    """The seconds to start and for one round trip, and the image that the containers ran."""
    path = sandbox.socket_folder() / "echo"
    async with echo_server(str(path)) as connected:
        addresses = [path.with_suffix(f".{seat}") if relayed else path for seat in range(SEATS)]
        relays = [Relay(address, path, Unwatched()) for address in addresses if relayed]
        launched = time.perf_counter()
        bots: list[Any] = await asyncio.gather(
            *(sandbox.start(program, Limits(), str(address), {}) for address in addresses)
        )
        streams = await connected()
        began = time.perf_counter()
        for stream in islice(cycle(streams), messages):
            await stream.write(MESSAGE)
            await stream.read()
        seconds = (time.perf_counter() - began) / messages
        with docker.from_env().api as api:
            image = api.inspect_container(bots[0].id)["Image"]
        await asyncio.gather(*(bot.stop() for bot in bots), *(relay.close() for relay in relays))
    return began - launched, seconds, image


async def start_bare(sandbox: Sandbox, image: str) -> float:
    """The seconds until four containers with no limits and no network have imported grpc and connected."""
    path = str(sandbox.socket_folder() / "bare")
    clients, made = [docker.from_env().api for _ in range(SEATS)], []

    def start(api: Any) -> None:
        host = api.create_host_config(binds=[f"{path}:/socket"], network_mode="none")
        options = {"environment": {"ARENA_ADDRESS": "unix:/socket"}, "host_config": host, "network_disabled": True}
        made.append(container := api.create_container(image, entrypoint=["python3", "-c", ECHO], **options))
        api.start(container)

    with ThreadPoolExecutor(SEATS) as threads:
        async with echo_server(path) as connected:
            try:
                began = time.perf_counter()
                await asyncio.gather(*(asyncio.wrap_future(threads.submit(start, api)) for api in clients))
                await connected()
                return time.perf_counter() - began
            finally:
                threads.shutdown()
                for api, container in zip(clients, made, strict=False):
                    api.remove_container(container, force=True)
                    api.close()


def rps_step() -> float | None:
    if not find_spec("kaggle_environments"):
        return None
    return float(subprocess.run([sys.executable, "-c", RPS], capture_output=True, check=True).stdout.split()[-1])


async def measure(rounds: int) -> dict[str, float]:
    seconds = defaultdict(list)
    with docker_sandbox() as (sandbox, install):
        lowest, echoer = install((example_bots()["lowest"] / "bot.py").read_text(encoding="utf-8")), install(ECHO)
        for seed in range(rounds):
            starting, playing, decisions, turns = await play_leg(sandbox, lowest, seed)
            confined, round_trip, image = await echo(sandbox, echoer, decisions)
            measured = {"start": starting, "decision": playing / decisions, "turn": playing / turns, "echo": round_trip}
            measured["confined start"] = confined
            _, measured["relayed"], _ = await echo(sandbox, echoer, decisions, relayed=True)
            measured["bare start"] = await start_bare(sandbox, image)
            for name, value in measured.items():
                seconds[name].append(value)
    return {name: median(values) for name, values in seconds.items()}


def compare(what: str, ours: float, beside: str, theirs: float | None, target: float) -> bool:
    if theirs is None:
        print(f"{what}: {ours * 1000:.3f} ms; {beside} is not installed, so there is no ratio")
        return False
    ratio = ours / theirs
    print(f"{what}: {ours * 1000:.3f} ms; {beside}: {theirs * 1000:.3f} ms; {ratio:.2f} times (at most {target})")
    return ratio <= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=15)
    seconds = asyncio.run(measure(parser.parse_args().rounds))
    held = [
        compare("A decision", seconds["decision"], "a bare gRPC echo", seconds["echo"], 1.5),
        compare("A turn", seconds["turn"], "kaggle-environments' rps step", rps_step(), 0.8),
        compare("Starting a leg", seconds["start"], "four bare containers", seconds["bare start"], 1.2),
    ]
    relay, limits = seconds["relayed"] - seconds["echo"], seconds["confined start"] - seconds["bare start"]
    print(f"The relay takes {1000 * relay:.3f} ms of a decision, and the limits {1000 * limits:.0f} ms of a start")
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
