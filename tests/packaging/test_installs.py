"""The wheel works at both ends of what pyproject.toml allows: the oldest libraries, and the newest Python."""

import json
import re
import shutil
import subprocess
import sys
import tomllib

import httpx
import pytest
from packaging.requirements import Requirement

from arena.sandbox import SandboxSettings, open_sandbox
from arena.service.home import Home
from tests.support.installs import PROJECT, apart_from_the_checkout, install
from tests.support.servers.daemons import Daemon, free_ports, listening
from tests.support.services import missing

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

NEWEST = "python3.14"
IMPORT_ALL = """
import importlib, pkgutil, arena, arena_sdk
for package in (arena, arena_sdk):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if not module.name.endswith(("__main__", "migrations.env")):
            importlib.import_module(module.name)
"""


def floors():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    for line in (*project["dependencies"], *extras["cluster"], *extras["rl"]):
        assert [each.operator for each in Requirement(line).specifier].count(">=") == 1, f"{line} needs a floor"
        yield line.replace(">=", "==")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=apart_from_the_checkout(), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_the_oldest_libraries_play_a_ladder_and_serve_it(tmp_path, monkeypatch):
    if sys.version_info[:2] != (3, 11):
        missing("Python 3.11, since the oldest libraries have no wheels for a later one")
    programs = install(tmp_path, sys.executable, *floors())
    monkeypatch.setenv("DOCKER_HOST", "unix:///nonexistent/docker.sock")
    run(programs / "python", "-c", IMPORT_ALL, cwd=tmp_path)
    played = json.loads(run(programs / "arena", "demo", "--matches", "1", "--json", cwd=tmp_path).stdout)
    assert len(played["leaderboard"]) == 4

    (port,) = free_ports(1)
    command = [programs / "arena", "serve", "--port", port]
    server = Daemon(command, tmp_path / "serve.log", cwd=tmp_path, env=apart_from_the_checkout())
    try:
        server.wait_until(lambda: listening(port))
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as site:
            assert "arena_matches_total" in site.get("/metrics").text
            assert "/api/v1/ladders" in site.get("/api/v1/openapi.json").json()["paths"]
            for path in ("/", "/bots/thrifty", f"/matches/{played['match']}", "/api/v1/ladders/main/leaderboard"):
                assert "thrifty" in site.get(path, follow_redirects=True).raise_for_status().text
    finally:
        server.kill()


@pytest.mark.docker
def test_the_demo_prints_no_warning_on_the_newest_python(tmp_path, arena_home):
    if not (python := shutil.which(NEWEST)):
        missing(f"{NEWEST} on the PATH")
    programs = install(tmp_path, python, "--constraint", PROJECT / ".ci/constraints.txt")
    try:
        done = run(programs / "arena", "demo", "--matches", "1", cwd=tmp_path)
    finally:
        with open_sandbox("docker", SandboxSettings(), Home(arena_home).sandbox_state) as sandbox:
            for artifact in sandbox.installed():
                sandbox.uninstall(artifact)
    assert "each in its own container" in done.stderr and "thrifty" in done.stdout
    assert not re.search(r"warning|traceback|exception|error|\.py\b", done.stdout + done.stderr, re.IGNORECASE), done
