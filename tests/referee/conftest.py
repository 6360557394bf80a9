from contextlib import closing

import pytest

from arena.sandbox import SandboxSettings, open_sandbox
from tests.support.sandboxed_matches import SandboxedMatches
from tests.support.services import docker_problem, missing


def _sandboxed(kind, folder):
    with (
        open_sandbox(kind, SandboxSettings(), folder / "state") as sandbox,
        closing(SandboxedMatches(sandbox, folder)) as sandboxed,
    ):
        yield sandboxed


@pytest.fixture(scope="session")
def containers(tmp_path_factory):
    if problem := docker_problem():
        missing(f"a Docker engine ({problem})")
    yield from _sandboxed("docker", tmp_path_factory.mktemp("containers"))


@pytest.fixture(scope="session")
def processes(tmp_path_factory):
    yield from _sandboxed("none", tmp_path_factory.mktemp("processes"))
