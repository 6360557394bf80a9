"""`docker compose up`, from the files in deploy/ to a rated match. A stand-in takes the official base image's place."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.engines.slim_base import slim_base
from tests.support.installs import PROJECT
from tests.support.servers.daemons import free_ports
from tests.support.services import missing
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.docker, pytest.mark.slow, pytest.mark.timeout(1200)]

SITE_PACKAGES = f"/usr/local/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
# pip finds every dependency in the base, so the image's build needs no index.
NO_INDEX = ("PIP_NO_INDEX=1", "PIP_NO_BUILD_ISOLATION=0")


def needed_by(name, extras, found):
    """Add to `found` the installed distributions that `name` needs, and those that they need."""
    for requirement in map(Requirement, metadata.requires(name) or ()):
        wanted = not requirement.marker or any(requirement.marker.evaluate({"extra": each}) for each in ("", *extras))
        if wanted and (key := (canonicalize_name(requirement.name), *requirement.extras)) not in found:
            found.add(key)
            needed_by(requirement.name, requirement.extras, found)
    return found


def add_dependencies(layer):
    for name, *_ in needed_by("hatchling", [], needed_by("president-arena", ["cluster"], {("hatchling",)})):
        for file in metadata.files(name):
            if ".." not in file.parts and "__pycache__" not in file.parts:
                layer.add_file(f"{SITE_PACKAGES}/{file.as_posix()}", Path(file.locate()))


def compose_command():
    if shutil.which("docker") and subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0:
        return ["docker", "compose"]
    return [shutil.which("docker-compose") or missing("Docker Compose")]


@pytest.fixture
def compose(changes_the_network):
    """Runs Compose in deploy/, under a project name and a port of its own."""
    command, project, (port,) = compose_command(), f"arena-test-{secrets.token_hex(4)}", free_ports(1)
    with slim_base(f"{project}:slim", add_dependencies, NO_INDEX) as base:
        own = {"COMPOSE_PROJECT_NAME": project, "ARENA_BASE": base, "ARENA_LISTEN": f"127.0.0.1:{port}"}

        def run(*words, stdin=""):
            options = {"cwd": PROJECT / "deploy", "env": os.environ | own, "capture_output": True, "encoding": "utf-8"}
            done = subprocess.run([*command, *words], input=stdin, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        run.base, run.url = base, f"http://127.0.0.1:{port}"
        try:
            yield run
        finally:
            print(run("logs", "--no-color"))
            run("down", "--volumes")


def answer(url):
    try:
        return httpx.get(url, trust_env=False, timeout=60).raise_for_status().json()
    except httpx.TransportError:
        return None


def test_a_contest_plays_a_rated_match_and_keeps_it_in_the_volume(compose):
    compose("build")
    settings = (
        f"[sandbox]\nbase_image = '{compose.base}'\n[ladder]\nvalidation_deals = 1\n[limits]\nstart_ms = 120000\n"
    )
    compose("run", "--rm", "-T", "--entrypoint", "sh", "arena", "-c", "cat > arena.toml", stdin=settings)
    compose("up", "-d")
    wait_for(lambda: answer(f"{compose.url}/health"), "the site", 300)
    assert "http://localhost:8000/signup?invitation=" in compose("logs", "--no-color")
    for path in ("/manual", "/manual/rules", "/manual/files/docs-images/viewer.png"):
        assert httpx.get(compose.url + path, trust_env=False, timeout=60).status_code == 200

    def arena(*words):
        return compose("exec", "-T", "arena", "arena", *words)

    arena("ladder", "create", "tiny", "--players", "3", "--deals", "1", "--no-mirror")
    arena("submit", "greedy", "--ladder", "tiny", "--no-wait")  # House bots fill its table.
    board = f"{compose.url}/api/v1/ladders/tiny/leaderboard"
    wait_for(lambda: any(row["matches"] for row in answer(board)["items"]), "a rated match", 900)

    played = answer(f"{compose.url}/api/v1/matches?ladder=tiny&purpose=ladder")["items"][0]
    assert played["faults"] == [] and played["deals"] == 1

    compose("down")
    standings = json.loads(compose("run", "--rm", "-T", "arena", "leaderboard", "--ladder", "tiny", "--json"))
    assert [row["bot"] for row in standings if row["matches"]] == ["greedy"]
