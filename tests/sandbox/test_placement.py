"""The arena finds out where its referee can run, and an engine on which it can run nowhere blames no bot."""

import socket
import subprocess

import psutil
import pytest

from arena.records.errors import PlatformError
from arena.sandbox import SandboxSettings, open_sandbox
from arena.sandbox.containers.confinement import SOCKET, referee_container
from arena.sandbox.containers.placement import RefereePlace
from arena.sandbox.doctor import probe
from arena.sandbox.doctor.advice import unusable
from tests.sandbox.running import build, match
from tests.sandbox.uploads import BOT
from tests.support.cli import ARENA, arena
from tests.support.engines.hidden_files import is_referee, owned_by, short_folder, unshared
from tests.support.waiting import wait_for

INFO = {"DockerRootDir": "/var/lib/docker", "DefaultRuntime": "runc", "Runtimes": {"runc": {}}, "SecurityOptions": []}
SELINUX = INFO | {"SecurityOptions": ["name=seccomp,profile=default", "name=selinux"]}
SLEEPER = BOT.replace("return", "import time; time.sleep(600); return")


@pytest.fixture
def dead_socket():
    """An edit that gives each bot a socket's file with nobody behind it, as a virtual machine's shared folder does."""

    def edit(container):
        for mount in container["HostConfig"].get("Mounts", ()):
            if mount["Target"] == SOCKET:
                mount["Source"] = f"{folder}/dead"

    with short_folder() as folder, socket.socket(socket.AF_UNIX) as dead:
        dead.bind(f"{folder}/dead")
        yield edit


@pytest.mark.docker
def test_a_socket_that_goes_dead_voids_one_match_and_moves_the_referee(proxy, in_docker, dead_socket):
    program = build(in_docker, {"bot.py": BOT}).program
    assert in_docker.placement.place() == RefereePlace.ARENA and in_docker.other_machine() is None
    proxy.edit("POST /containers/create", dead_socket)
    with pytest.raises(PlatformError, match=r"cannot dial its socket .*No bot is to blame"):
        match(in_docker, [program])
    replay = match(in_docker, [program]).replay
    assert (in_docker.placement.place(), replay.faults, replay.clock) == (RefereePlace.CONTAINER, (), "cpu")


@pytest.mark.docker
def test_an_engine_that_keeps_its_processes_from_a_container_plays_by_the_wall_clock(proxy, in_docker, dead_socket):
    def refuse(container):
        dead_socket(container)
        if container["HostConfig"].get("PidMode") == "host":
            container["HostConfig"]["PidMode"] = "container:absent"

    proxy.edit("POST /containers/create", refuse)
    report = probe(in_docker)
    assert (report.referee, report.failures) == (RefereePlace.BLIND_CONTAINER, [])
    assert not next(check for check in report.checks if check.name == "clock").holds


@pytest.mark.docker
def test_where_no_socket_can_be_dialled_a_command_says_what_to_do(proxy):
    proxy.edit("POST /containers/create", lambda container: container["HostConfig"].pop("Mounts", None))
    done = arena("play", *["lowest"] * 4, status=1)
    assert done.stdout == "" and "failed start" not in done.stderr
    assert all(words in done.stderr for words in ("No bot is to blame", "share a unix socket", "--sandbox none"))


@pytest.mark.docker
@pytest.mark.parametrize("reaper_too", [False, True])
def test_a_command_that_is_killed_leaves_no_container_or_volume(arena_home, tmp_path, reaper_too):
    (tmp_path / "bot.py").write_text(SLEEPER)
    play = [*ARENA, "play", *[tmp_path / "bot.py"] * 3, "--limit", "move_ms=600000", "--limit", "start_ms=120000"]
    with short_folder() as folder, subprocess.Popen([*unshared(folder), *play]) as command:
        try:
            wait_for(lambda: list(arena_home.rglob("*.owner")), seconds=120)
            (note,) = arena_home.rglob("*.owner")
            wait_for(lambda: sum("bot.py" in each["Command"] for each in owned_by(note.stem)[0]) == 3, seconds=240)
            assert any(map(is_referee, owned_by(note.stem)[0])) and owned_by(note.stem)[1]
            for child in psutil.Process(command.pid).children() if reaper_too else ():
                child.kill()
        finally:
            command.kill()
    if reaper_too:
        wait_for(lambda: [each["State"] for each in owned_by(note.stem)[0] if is_referee(each)] == ["exited"])
        open_sandbox("docker", SandboxSettings(), note.parents[2]).close()
    wait_for(lambda: owned_by(note.stem) == ([], []))


def test_only_under_selinux_does_the_referee_go_without_a_label():
    def options(info):
        return referee_container("image", ["seat"], "owner", info, reads_cpu=False)["HostConfig"]["SecurityOpt"]

    assert (options(INFO), options(SELINUX)) == (["no-new-privileges"], ["no-new-privileges", "label=disable"])


@pytest.mark.parametrize(
    ("info", "runtime", "words"),
    [
        (SELINUX, None, "container-selinux"),
        (INFO | {"DockerRootDir": "/var/snap/docker/common/var-lib-docker"}, None, "Remove the snap"),
        (INFO, "runsc", "--host-uds=open"),
    ],
)
def test_the_advice_fits_the_engine(info, runtime, words):
    advice = unusable(["It went wrong."], info, runtime)
    assert words in advice and "It went wrong." in advice and "virtual machine" not in advice
