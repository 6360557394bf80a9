import importlib.metadata
import os
import runpy
import shutil
import subprocess
import sys

import pytest

from arena_sdk.examples import Random
from arena_sdk.matches import play_matches
from tests.support.cli import arena_json
from tests.support.pages import ROOT, code_blocks
from tests.support.wheels import repack_installed


@pytest.mark.docker
def test_the_example_learns_and_is_accepted_by_the_ladder(tmp_path, arena_home):
    folder = shutil.copytree(ROOT / "examples/rl", tmp_path / "learner")
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, folder / "train.py", "--deals", "200"], env=one_thread, check=True)
    learner = runpy.run_path(folder / "bot.py")["Linear"]
    # Untrained, it passes whenever it may, and scores about 0.2.
    assert play_matches([learner, Random, Random, Random], matches=3)[0].mean > 2.2

    wheels = repack_installed(tmp_path / "wheels", "numpy").parent
    (arena_home / "arena.toml").write_text(f"[sandbox]\npackage_folder = '{wheels}'\n")
    submitted = arena_json("submit", folder)
    assert (submitted["state"], submitted["pins"]) == ("active", [f"numpy=={importlib.metadata.version('numpy')}"])


def test_the_pages_code_runs():
    names = {}
    for block in code_blocks("reinforcement-learning.md", "python"):
        exec(block, names)
    assert sum(names["points"].values()) == 6
    assert play_matches([names["Eager"]] * 4, matches=1, deals=2)[0].mean == 1.5
