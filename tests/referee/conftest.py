from contextlib import closing

import pytest

from arena.sandbox import SandboxSettings, open_sandbox
from tests.support.services import docker_problem, missing
from tests.support.stage import Stage


def _stage(kind, folder):
    with open_sandbox(kind, SandboxSettings(), folder / "state") as sandbox, closing(Stage(sandbox, folder)) as stage:
        yield stage


@pytest.fixture(scope="session")
def containers(tmp_path_factory):
    if problem := docker_problem():
        missing(f"a Docker engine ({problem})")
    yield from _stage("docker", tmp_path_factory.mktemp("containers"))


@pytest.fixture(scope="session")
def processes(tmp_path_factory):
    yield from _stage("none", tmp_path_factory.mktemp("processes"))
