"""Builds bots and runs them, alone or at a table."""

import asyncio
import secrets
import socket
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import docker

from arena.records.limits import Limits
from arena.records.match import Entrant, MatchSpec
from arena.referee.in_process import InProcessSeat
from arena.referee.match import play_match
from arena.sandbox.bundles import pack
from arena.sandbox.containers.engine import OWNER_LABEL
from arena_sdk import Bot, Rules
from tests.sandbox.uploads import folder_of

# Time that no loaded test machine can run out of.
PATIENT = {"move_ms": 20_000, "start_ms": 120_000}


class Lowest(Bot):
    def play(self, view):
        return view.legal_moves[0]


def build(sandbox, source):
    """Pack, build and install a path, or a dict of files."""
    scratch = Path(tempfile.mkdtemp(dir=sandbox.state_dir.parent))
    pack(
        folder_of(scratch / "bot", source) if isinstance(source, dict) else source, scratch / "bundle", sandbox.settings
    )
    built = sandbox.build(scratch / "bundle", scratch / "artifact")
    sandbox.install(built.program, lambda: scratch / "artifact")
    return built


@contextmanager
def seat_socket(sandbox):
    path = sandbox.socket_folder() / secrets.token_hex(4)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        yield str(path)
    path.unlink(missing_ok=True)


def run_alone(sandbox, program, **limits):
    """Run a program to its end with no referee, and give its exit and its output."""

    async def run(address):
        bot = await sandbox.start(program, Limits(**limits), address, {})
        try:
            ended = await asyncio.wait_for(bot.exited(), 120)
        finally:
            await bot.stop()
        return ended, bot.output()

    with seat_socket(sandbox) as address:
        return asyncio.run(run(address))


def printed(sandbox, source):
    ended, output = run_alone(sandbox, build(sandbox, source).program)
    assert ended.status == 0, output
    return output


def match(sandbox, programs, *, mirror=False, sink=None, **limits):
    """A deal a leg among three. The seats that `programs` leave are played in this process."""
    entrants = [Entrant(name=f"bot{index}", program=program) for index, program in enumerate(programs)]
    seats = {index: lambda: InProcessSeat(Lowest()) for index in range(len(entrants), 3)}
    spec = MatchSpec(
        rules=Rules.preset("classic").with_players(3),
        entrants=(*entrants, *(Entrant(name=f"house{index}") for index in seats)),
        seed="sandbox",
        deals=1,
        mirror=mirror,
        limits=Limits(**PATIENT | limits),
    )
    return asyncio.run(play_match(spec, sandbox, seats=seats, sink=sink))


def engine():
    return closing(docker.from_env().api)


def owner_of(sandbox):
    return sandbox.socket_folder().name.removeprefix("arena-")


def containers_of(owner):
    with engine() as api:
        return api.containers(all=True, filters={"label": f"{OWNER_LABEL}={owner}"})
