"""Nothing outlives a referee, however it dies, and nothing of a live one's is touched."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from arena.records.limits import Limits
from arena.sandbox import SandboxSettings, open_sandbox
from arena.sandbox.containers.engine import OWNER_LABEL
from tests.sandbox.running import build, containers_of, engine, owner_of, seat_socket
from tests.support.waiting import wait_for

SLEEPER = {"bot.py": "import time; time.sleep(600)"}
REFEREE = """
import asyncio, json, pathlib, sys, time
from arena.records.limits import Limits
from arena.records.program import Program
from arena.sandbox import SandboxSettings, open_sandbox

with open_sandbox(sys.argv[1], SandboxSettings(), pathlib.Path(sys.argv[2])) as sandbox:
    seat = sandbox.socket_folder() / "seat"
    seat.touch()
    asyncio.run(sandbox.start(Program.model_validate_json(sys.argv[3]), Limits(), str(seat), {}))
    print(json.dumps(str(sandbox.socket_folder())), flush=True)
    time.sleep(600)
"""


class Referee:
    """Another process that shares a sandbox's state folder, and has one bot running."""

    def __init__(self, sandbox, program):
        command = [sys.executable, "-c", REFEREE, sandbox.kind, sandbox.state_dir, program.model_dump_json()]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
        self.folder = Path(json.loads(self.process.stdout.readline()))
        self.process.stdout.close()
        self.children = psutil.Process(self.process.pid).children()
        self._kind = sandbox.kind

    def signal(self, number):
        os.killpg(self.process.pid, number)
        self.process.wait()

    def has_bots(self):
        if self._kind == "docker":
            return bool(containers_of(self.folder.name.removeprefix("arena-")))
        return any(map(is_alive, self.children))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_referee_that_dies_leaves_nothing(either, number):
    referee = Referee(either, build(either, SLEEPER).program)
    assert referee.has_bots() and referee.folder.exists()
    referee.signal(number)
    wait_for(lambda: not referee.has_bots() and not referee.folder.exists())


@pytest.mark.docker
def test_the_next_start_sweeps_up_after_the_dead_and_not_the_living(in_docker):
    program = build(in_docker, SLEEPER).program
    dead = Referee(in_docker, program)
    [reaper] = dead.children
    reaper.kill()
    dead.signal(signal.SIGKILL)
    assert dead.has_bots() and dead.folder.exists()

    with seat_socket(in_docker) as address:
        asyncio.run(in_docker.start(program, Limits(), address, {}))
        open_sandbox("docker", SandboxSettings(), in_docker.state_dir).close()
        assert not dead.has_bots() and not dead.folder.exists()
        assert [container["State"] for container in containers_of(owner_of(in_docker))] == ["running"]
        assert Path(address).exists()


@pytest.mark.docker
def test_a_build_whose_owner_is_killed_leaves_nothing(in_docker):
    script = (
        "import pathlib, sys; from arena.sandbox import *; from tests.sandbox.running import build, owner_of\n"
        "sandbox = open_sandbox('docker', SandboxSettings(), pathlib.Path(sys.argv[1]))\n"
        "print(owner_of(sandbox), flush=True)\n"
        "build(sandbox, {'Dockerfile': 'FROM arena-python\\nRUN sleep 600'})"
    )
    command = [sys.executable, "-c", script, in_docker.state_dir]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]) as builder:
        owner = builder.stdout.readline().strip()
        try:
            wait_for(lambda: any("sleep 600" in step["Command"] for step in containers_of(owner)), seconds=120)
        finally:
            builder.kill()
    with engine() as api:
        label = {"label": f"{OWNER_LABEL}={owner}"}
        wait_for(lambda: not containers_of(owner) and not api.images(all=True, filters=label))


def test_closing_leaves_no_process_file_or_thread(either):
    program = build(either, SLEEPER).program
    either.close()
    me = psutil.Process()

    def held():
        return set(me.children()), me.num_fds(), me.num_threads()

    before = held()
    with open_sandbox(either.kind, SandboxSettings(), either.state_dir) as sandbox, seat_socket(sandbox) as address:
        asyncio.run(sandbox.start(program, Limits(), address, {}))
    wait_for(lambda: all(now <= then for now, then in zip(held(), before, strict=True)), seconds=10)
    assert not Path(address).parent.exists()
    assert list((either.state_dir / "owners" / either.kind).iterdir()) == []


def test_sockets_have_a_short_private_folder_even_under_a_long_tmpdir(new_sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / ("long" * 20)))
    folder = new_sandbox("none").socket_folder()
    assert len(str(folder)) < 60 and folder.stat().st_mode & 0o777 == 0o700
