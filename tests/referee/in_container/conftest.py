from contextlib import closing

import pytest

from tests.sandbox.running import owner_of
from tests.support.engines.hidden_files import hidden_sandbox, is_referee, owned_by
from tests.support.sandboxed_matches import SandboxedMatches
from tests.support.services import docker_problem, missing


class MatchesInContainer(SandboxedMatches):
    def leftovers(self):
        """The referee's own container stays for the next match."""
        return [each["Id"] for each in owned_by(owner_of(self.sandbox))[0] if not is_referee(each)]

    def referees(self):
        return [each["Id"] for each in owned_by(owner_of(self.sandbox))[0] if is_referee(each)]


@pytest.fixture(scope="session")
def containers(tmp_path_factory):
    """As in the folder above, but the engine cannot see the arena's sockets."""
    if problem := docker_problem():
        missing(f"a Docker engine ({problem})")
    folder = tmp_path_factory.mktemp("in_container")
    with hidden_sandbox(folder / "state") as sandbox, closing(MatchesInContainer(sandbox, folder)) as matches:
        owner = owner_of(sandbox)
        yield matches
    assert owned_by(owner) == ([], [])
