"""Files that no test here can run are at least read by their own tools."""

import shutil
import subprocess

import pytest

from tests.support.cli import ARENA
from tests.support.installs import PROJECT
from tests.support.services import missing


def complaints(tool, *arguments):
    if not shutil.which(tool):
        missing(f"{tool} on the PATH")
    done = subprocess.run([tool, *arguments], cwd=PROJECT, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_the_workflow():
    assert complaints("actionlint", ".github/workflows/ci.yml") == (0, "")


@pytest.mark.parametrize("name", ["arena.service", "arena-worker.service"])
def test_a_systemd_unit(name, tmp_path):
    unit = (PROJECT / "deploy" / name).read_text("utf-8")
    assert "ExecStart=/opt/arena/bin/arena " in unit
    (tmp_path / name).write_text(unit.replace("/opt/arena/bin/arena", " ".join(ARENA)), "utf-8")
    assert complaints("systemd-analyze", "verify", "--recursive-errors=no", tmp_path / name) == (0, "")
