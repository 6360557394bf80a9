"""However a match ends early, no container or socket stays."""

import asyncio
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from arena.records.errors import PlatformError
from arena.referee.seat import Seat
from tests.support.cli import ARENA
from tests.support.sandboxed_matches import leftovers, spec_for

pytestmark = pytest.mark.docker


@pytest.mark.parametrize("moment", ["leg_started", "play_started", "deal_ended"])
def test_cancelling_again_and_again_leaves_nothing(containers, moment):
    spec = spec_for(entrants=[containers.entrant("raw", "behaves")] * 2, deals=1)

    async def cancel():
        reached = asyncio.Event()
        match = asyncio.create_task(containers.match(spec, sink=lambda event: event.kind == moment and reached.set()))
        await reached.wait()
        await asyncio.sleep(0.002)
        while match.cancel():
            await asyncio.sleep(0.005)
        assert match.cancelled() and asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(cancel())
    assert containers.leftovers() == []


def test_a_void_leaves_nothing(containers):
    class Unlucky(Seat):
        async def start(self, leg):
            raise OSError(24, "Too many open files")

        async def ask(self, request):
            raise AssertionError

    spec = spec_for("classic", [containers.entrant("raw", "behaves")] * 3)
    with pytest.raises(PlatformError, match="Too many open files"):
        asyncio.run(containers.match(spec, seats={3: Unlucky}))
    assert containers.leftovers() == []


def test_a_bot_whose_container_is_taken_away_is_not_blamed(containers, monkeypatch):
    async def lost():
        raise PlatformError("the engine went away")

    async def start(*arguments, start=containers.sandbox.start):
        bot = await start(*arguments)
        bot.exited = lost
        return bot

    spec = spec_for(entrants=[containers.entrant("unruly", "exits")])
    monkeypatch.setattr(containers.sandbox, "start", start)
    with pytest.raises(PlatformError, match="the engine went away"):
        asyncio.run(containers.match(spec))
    assert containers.leftovers() == []


def test_ctrl_c_leaves_nothing(containers):
    containers.entrant("lowest")
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        command = [*ARENA, "play", "lowest", "lowest", "lowest", "--deals", "1000"]
        environment = os.environ | {"TMPDIR": scratch}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, start_new_session=True) as play:
            while sum(len(leftovers(folder)) for folder in Path(scratch).glob("arena-*")) < 6:
                assert play.poll() is None, play.stderr.read()
                time.sleep(0.2)
            (folder,) = Path(scratch).glob("arena-*")
            os.killpg(play.pid, signal.SIGINT)
            errors = play.stderr.read()
        assert play.returncode == 130 and b"Traceback" not in errors, errors
        assert leftovers(folder) == [] and not folder.exists()
