import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from arena.cli.main import _TARGETS, app
from tests.support.cli import arena


def test_every_listed_command_has_its_help():
    for name in _TARGETS:
        shown = CliRunner().invoke(app, [name, "--help"])
        assert (shown.exit_code, "Usage" in shown.output) == (0, True), name


def test_the_top_help_loads_no_heavy_library():
    trace = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "arena", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in trace.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"grpc", "docker", "sqlalchemy", "pydantic", "fastapi"}


def test_the_version():
    assert arena("--version").stdout.strip() == version("president-arena")


@pytest.mark.slow
def test_a_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "is a file" in arena("leaderboard", env={"ARENA_HOME": str(tmp_path / "file")}, status=1).stderr
