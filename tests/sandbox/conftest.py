from contextlib import ExitStack, contextmanager

import pytest

from arena.sandbox import SandboxSettings, open_sandbox
from tests.sandbox.uploads import Packer
from tests.support.servers.engine_proxy import EngineProxy


@contextmanager
def _tidy_sandbox(kind, folder, **settings):
    state = folder / "state"
    with open_sandbox(kind, SandboxSettings(**settings), state) as sandbox:
        yield sandbox
    with open_sandbox(kind, SandboxSettings(), state) as sandbox:
        for artifact in sandbox.installed():
            sandbox.uninstall(artifact)


@pytest.fixture
def new_sandbox(tmp_path_factory):
    """Opens sandboxes, each with a state folder of its own."""
    with ExitStack() as stack:
        yield lambda kind, **settings: stack.enter_context(
            _tidy_sandbox(kind, tmp_path_factory.mktemp("sandbox"), **settings)
        )


@pytest.fixture(params=["none", pytest.param("docker", marks=pytest.mark.docker)])
def either(request, new_sandbox):
    return new_sandbox(request.param)


@pytest.fixture
def in_docker(new_sandbox):
    return new_sandbox("docker")


@pytest.fixture
def packer(tmp_path):
    return Packer(tmp_path)


@pytest.fixture
def proxy(monkeypatch):
    """Sandboxes that are opened after this reach the engine through it."""
    with EngineProxy() as proxy:
        monkeypatch.setenv("DOCKER_HOST", proxy.url)
        yield proxy
        monkeypatch.undo()
