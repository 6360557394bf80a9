import shutil

import pytest
from platformdirs import user_cache_path

from tests.support.cli import arena_json
from tests.support.services import missing


@pytest.fixture(scope="session")
def cargo_environment():
    """The crate's dependencies are compiled once, unoptimised, and kept for later runs."""
    if not shutil.which("cargo"):
        missing("cargo")
    cache = user_cache_path("president-arena") / "test-cargo"
    return {"CARGO_BUILD_BUILD_DIR": str(cache), "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0"}


@pytest.fixture(scope="session")
def rust_bot(tmp_path_factory, cargo_environment):
    return _built(tmp_path_factory, "rust", cargo_environment)


@pytest.fixture(scope="session")
def c_bot(tmp_path_factory):
    if not shutil.which("cc"):
        missing("a C compiler")
    return _built(tmp_path_factory, "stdio", {})


def _built(tmp_path_factory, language, environment):
    folder = tmp_path_factory.mktemp(language) / language
    assert arena_json("new", folder, "--lang", language, env=environment)["ready"]
    return folder
