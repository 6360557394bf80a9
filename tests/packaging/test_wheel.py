"""benchmarks/fresh_install.py goes further, and installs the dependencies into a clean environment too."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

PROJECT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_wheel_holds_all_that_is_shipped_and_plays_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(PROJECT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as files:
        files.extractall(tmp_path / "site")
        shipped = {name.removeprefix("arena/_shipped/").removeprefix("arena_sdk/_") for name in files.namelist()}
    for folder in ("arena/web", "arena/store", "example_bots", "starters", "proto", "sdk/rust/src", "docs"):
        sources = [path for path in (PROJECT / folder).rglob("*") if path.is_file() and path.suffix != ".pyc"]
        assert {path.relative_to(PROJECT).as_posix() for path in sources} <= shipped
    assert "arena/_shipped/README.md" in files.namelist()
    # Without `site`, the editable install of the checkout is out of reach.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    play = ["play", "thrifty", "greedy", "random", "--deals", "1", "--no-mirror", "--sandbox", "none", "--json"]
    done = subprocess.run(
        [sys.executable, "-S", "-m", "arena", *play],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert sorted(json.loads(done.stdout)["points"]) == [0, 1, 2]


@pytest.mark.slow
def test_the_site_needs_none_of_the_extras():
    extras = ("celery", "kombu", "amqp", "psycopg", "numpy", "gymnasium", "cmaes")
    source = f"import sys; sys.modules.update(dict.fromkeys({extras})); import arena.cli.commands.serve"
    subprocess.run([sys.executable, "-c", source], check=True)
