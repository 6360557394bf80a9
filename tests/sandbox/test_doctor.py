"""The probes pass on a sound engine, and catch one that takes a limit and ignores it."""

import pytest

from arena.records.errors import ArenaError, DockerUnavailableError, PlatformError
from arena.sandbox.doctor import probe, require_isolation, unverified
from tests.sandbox.running import containers_of, engine, owner_of
from tests.support.cli import arena, arena_json


def ignore_every_limit(container):
    host = container["HostConfig"]
    if "Mounts" in host:
        container.update(User="0", NetworkDisabled=False)
        container["HostConfig"] = {"Mounts": host["Mounts"], "Tmpfs": {"/tmp": "size=64m"}, "NetworkMode": "bridge"}


def ignore_memory(container):
    container["HostConfig"].update(Memory=0, MemorySwap=0)


@pytest.mark.docker
def test_the_command():
    report = arena_json("doctor")
    assert report["isolated"] and report["cgroup"] in ("1", "2")
    assert {"memory", "processor", "processes", "network", "disk"} <= {each["name"] for each in report["checks"]}


@pytest.mark.docker
def test_each_ignored_limit_is_found(changes_the_network, proxy, in_docker):
    proxy.edit("POST /containers/create", ignore_every_limit)
    failed = {check.name for check in probe(in_docker).failures}
    assert failed == {
        *("network", "user", "capabilities", "new privileges", "root folder"),
        *("disk", "open files", "processes", "memory", "processor"),
    }
    assert containers_of(owner_of(in_docker)) == []


@pytest.mark.docker
def test_a_ladder_refuses_to_run_where_a_limit_is_ignored(proxy):
    proxy.edit("POST /containers/create", ignore_memory)
    assert "FAILS" in arena("doctor", status=1).stdout
    arena("submit", "lowest", status=1)
    refusal = arena("ladder", "run", "--matches", 1, status=1).stderr
    assert "The sandbox does not hold" in refusal and "memory: took twice" in refusal


@pytest.mark.docker
def test_only_a_pass_is_remembered(proxy, in_docker):
    proxy.edit("POST /containers/create", ignore_memory)
    with pytest.raises(ArenaError, match="does not hold"):
        require_isolation(in_docker)
    proxy.mend()
    require_isolation(in_docker)
    proxy.requests.clear()
    require_isolation(in_docker)
    assert proxy.requests == ["GET /info"]


@pytest.mark.docker
def test_an_engine_that_cannot_share_a_socket_is_unusable(proxy, in_docker):
    proxy.edit("POST /containers/create", lambda container: container["HostConfig"].pop("Mounts", None))
    with pytest.raises(DockerUnavailableError, match="--sandbox none"):
        require_isolation(in_docker)


@pytest.mark.docker
def test_the_container_runtime_is_a_setting(proxy, new_sandbox):
    with engine() as api:
        default = api.info()["DefaultRuntime"]
    asked = []
    proxy.edit("POST /containers/create", lambda container: asked.append(container["HostConfig"]["Runtime"]))
    assert not probe(new_sandbox("docker", container_runtime=default)).failures
    assert asked[-1] == default
    with pytest.raises(PlatformError, match=f"no container runtime absent. It has: .*{default}"):
        probe(new_sandbox("docker", container_runtime="absent"))


def test_plain_processes_say_what_they_leave_unchecked(new_sandbox):
    require_isolation(new_sandbox("none"))
    assert unverified("docker") == ()
    assert all(any(word in line for line in unverified("none")) for word in ("memory", "network", "read-only"))
