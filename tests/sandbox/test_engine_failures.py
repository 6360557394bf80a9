"""The engine's trouble is never a bot's fault. A proxy stands for the engine, which itself runs on."""

import asyncio

import pytest

from arena.records.errors import DockerUnavailableError, PlatformError
from arena.records.limits import Limits
from arena.sandbox import SandboxSettings, open_sandbox
from arena.sandbox.containers import offline_base
from arena.sandbox.containers.runtimes import packed_base_name
from arena.sandbox.packages.target import TargetPlatform
from tests.sandbox.running import build, containers_of, engine, match, owner_of, seat_socket
from tests.sandbox.uploads import BOT

FULL = "write /var/lib/docker/tmp/x: no space left on device"
SLEEPER = {"bot.py": "import time; time.sleep(600)"}


@pytest.fixture
def api():
    """The real engine, if it is asked for before the proxy."""
    with engine() as api:
        yield api


def test_no_engine(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    with pytest.raises(DockerUnavailableError, match="No Docker engine answers: its socket does not exist"):
        open_sandbox("docker", SandboxSettings(), tmp_path)


@pytest.mark.docker
def test_an_engine_that_stops_voids_the_match_and_is_swept_when_it_is_back(proxy, in_docker):
    program = build(in_docker, {"bot.py": BOT.replace("return", "import time; time.sleep(600); return")}).program
    owner = owner_of(in_docker)

    def stop_engine(event):
        if event.kind.startswith("deal"):
            proxy.stop()

    with pytest.raises(DockerUnavailableError, match="stopped answering"):
        match(in_docker, [program], sink=stop_engine)
    in_docker.close()
    proxy.start()
    assert containers_of(owner)
    open_sandbox("docker", SandboxSettings(), in_docker.state_dir).close()
    assert containers_of(owner) == []


@pytest.mark.docker
@pytest.mark.parametrize("how", ["shut down", "removed", "stopped"])
def test_a_bot_that_is_killed_from_outside_did_not_crash(api, proxy, in_docker, how):
    program = build(in_docker, SLEEPER).program

    async def lose(address):
        bot = await in_docker.start(program, Limits(), address, {})
        if how == "shut down":
            proxy.stop_listening()
            api.kill(bot.id, "SIGTERM")
        elif how == "stopped":
            api.stop(bot.id)
        else:
            api.remove_container(bot.id, force=True)
        with pytest.raises(PlatformError):
            await bot.exited()
        if how == "shut down":
            proxy.start()
        await bot.stop()

    with seat_socket(in_docker) as address:
        asyncio.run(lose(address))


@pytest.mark.docker
def test_docker_kill_voids_the_match(api, in_docker):
    program = build(in_docker, {"bot.py": BOT.replace("return", "import time; time.sleep(600); return")}).program

    def kill(event):
        if event.kind.startswith("deal"):
            api.kill(*containers_of(owner_of(in_docker)))

    with pytest.raises(PlatformError, match="stopped from outside"):
        match(in_docker, [program], sink=kill)


@pytest.mark.docker
def test_a_full_disk(proxy, in_docker):
    for step in ("PUT .*/archive", "POST /commit"):
        proxy.answer(step, 500, FULL)
        with pytest.raises(PlatformError, match="no space left"):
            build(in_docker, {"bot.py": BOT, "unique": str(in_docker.state_dir)})
        proxy.mend()
    program = build(in_docker, {"bot.py": BOT}).program
    for step in ("POST /containers/create", "POST .*/start"):
        proxy.answer(step, 500, FULL)
        with pytest.raises(PlatformError, match="no space left"):
            match(in_docker, [program])
        proxy.mend()
    assert containers_of(owner_of(in_docker)) == []


@pytest.mark.docker
def test_a_container_that_could_not_be_removed_goes_with_the_next_start(proxy, in_docker):
    program = build(in_docker, {"bot.py": BOT}).program
    proxy.answer("DELETE /containers", 500, FULL)
    assert match(in_docker, [program]).replay.faults == ()
    assert containers_of(owner_of(in_docker))
    proxy.mend()
    match(in_docker, [program])
    assert containers_of(owner_of(in_docker)) == []


@pytest.mark.docker
def test_a_leg_takes_few_calls(proxy, in_docker):
    program = build(in_docker, {"bot.py": BOT}).program
    proxy.requests.clear()
    in_docker.install(program, lambda: pytest.fail("it is installed already"))
    match(in_docker, [program])
    assert len(proxy.requests) <= 6, proxy.requests


@pytest.mark.docker
def test_a_base_that_cannot_be_pulled_is_packed_unless_the_operator_chose_it(proxy, new_sandbox, monkeypatch):
    monkeypatch.delenv("ARENA_OFFLINE")
    proxy.answer("POST /images/create.*fromImage", 500, "no route to the registry")
    proxy.answer("GET /images/python", 404, "no such image")
    monkeypatch.setattr(offline_base, "identity", lambda: proxy.url)
    sandbox = new_sandbox("docker")
    for _ in range(2):
        assert sandbox.runtimes.target(None) == TargetPlatform.host()
    assert sandbox.engine.find_image(packed_base_name())
    sandbox.engine.remove_image(packed_base_name())
    assert sum("fromImage=python" in request for request in proxy.requests) == 1
    with pytest.raises(PlatformError, match="could not pull our/python:1: no route"):
        build(new_sandbox("docker", base_image="our/python:1"), {"bot.py": BOT})
