"""A match goes the same way over each kind of connection to the engine."""

import subprocess
from contextlib import closing

import psutil
import pytest

from arena.records.errors import DockerUnavailableError
from arena.sandbox import SandboxSettings, open_sandbox
from arena.sandbox.containers.ssh import ssh_command
from tests.sandbox.running import PATIENT, match, owner_of
from tests.support.engines.hidden_files import hidden_sandbox, owned_by
from tests.support.sandboxed_matches import SandboxedMatches
from tests.support.servers.remote_engines import over_ssh, over_tcp, over_tls
from tests.support.waiting import wait_for


def as_context(variables, folder):
    """The same engine as the current context, which the `docker` command makes."""
    files = ",".join(f"{name}={variables['DOCKER_CERT_PATH']}/{name}.pem" for name in ("ca", "cert", "key"))
    command = ["docker", "--config", folder / "config", "context"]
    for words in (["create", "far", "--docker", f"host={variables['DOCKER_HOST']},{files}"], ["use", "far"]):
        subprocess.run([*command, *words], check=True, capture_output=True)
    return {"DOCKER_CONFIG": str(folder / "config"), "DOCKER_HOST": ""}


@pytest.mark.docker
@pytest.mark.parametrize("way", [over_tcp, over_tls, over_ssh])
def test_a_bot_plays_and_is_heard(way, tmp_path, monkeypatch):
    with way(tmp_path) as variables, monkeypatch.context() as patch:
        for name, value in (as_context(variables, tmp_path) if way is over_tls else variables).items():
            patch.setenv(name, value)
        with hidden_sandbox(tmp_path / "state") as sandbox, closing(SandboxedMatches(sandbox, tmp_path)) as matches:
            owner = owner_of(sandbox)
            assert sandbox.engine.address.partition("://")[2] == variables["DOCKER_HOST"].partition("://")[2]
            record = match(sandbox, [matches.entrant("unruly", "raises").program], **PATIENT)
        wait_for(lambda: "ssh" not in [child.name() for child in psutil.Process().children()], seconds=10)
    assert [(fault.bot, fault.verdict) for fault in record.replay.faults] == [(0, "crash")]
    assert record.replay.clock == "cpu" and "a private remark" in record.logs[0].output[0]
    assert owned_by(owner) == ([], [])


@pytest.mark.docker
def test_a_login_that_fails_is_explained_in_the_words_of_ssh(tmp_path, monkeypatch):
    with over_ssh(tmp_path) as variables:
        (tmp_path / "key.pub").write_text("")
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        with pytest.raises(DockerUnavailableError, match=r"No Docker engine answers: ssh failed: .*Permission denied"):
            open_sandbox("docker", SandboxSettings(), tmp_path)


def test_a_context_that_does_not_exist_is_named(tmp_path, monkeypatch):
    for name, value in {"DOCKER_CONFIG": str(tmp_path), "DOCKER_CONTEXT": "absent", "DOCKER_HOST": ""}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(DockerUnavailableError, match="names absent, and there is no such context"):
        open_sandbox("docker", SandboxSettings(), tmp_path)


def test_an_address_stays_text_in_the_command_line():
    *_, user, _, port, end, host, remote = ssh_command("ssh://ann@[::1]:2222/run/my docker.sock")
    assert (user, port, end, host) == ("ann", "2222", "--", "::1")
    assert remote == "docker --host 'unix:///run/my docker.sock' system dial-stdio"
