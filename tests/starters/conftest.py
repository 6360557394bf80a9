import shutil
from contextlib import contextmanager

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from tests.support.cli import arena_json
from tests.support.services import missing


@pytest.fixture(scope="session")
def cargo_cache():
    """Lends the environment in which the crate's dependencies are compiled once, unoptimised, and kept."""
    if not shutil.which("cargo"):
        missing("cargo")
    cache = user_cache_path("president-arena", ensure_exists=True) / "test-cargo"

    @contextmanager
    def lend():
        # Cargo's own lock ends before it runs the tests that it built.
        with FileLock(cache.with_suffix(".lock")):
            yield {"CARGO_BUILD_BUILD_DIR": str(cache), "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0"}

    return lend


@pytest.fixture(scope="session")
def rust_bot(tmp_path_factory, cargo_cache):
    with cargo_cache() as environment:
        return _built(tmp_path_factory, "rust", environment)


@pytest.fixture(scope="session")
def c_bot(tmp_path_factory):
    if not shutil.which("cc"):
        missing("a C compiler")
    return _built(tmp_path_factory, "stdio", {})


def _built(tmp_path_factory, language, environment):
    folder = tmp_path_factory.mktemp(language) / language
    assert arena_json("new", folder, "--lang", language, env=environment)["ready"]
    return folder
