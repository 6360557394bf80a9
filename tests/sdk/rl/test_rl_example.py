import importlib.metadata
import os
import runpy
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from arena.service.authoring.dataset import DatasetWriter
from arena_sdk import rl
from arena_sdk.examples import Random
from arena_sdk.matches import play_matches
from tests.support.cli import arena_json
from tests.support.pages import ROOT, code_blocks
from tests.support.sdk.rl import SUPPORTED
from tests.support.wheels import repack_installed
from tests.web.viewer.matches import played

MODEL = SimpleNamespace(**runpy.run_path(ROOT / "examples/rl/model.py"))


@pytest.mark.docker
def test_the_example_learns_and_is_accepted_by_the_ladder(tmp_path, arena_home, monkeypatch):
    folder = shutil.copytree(ROOT / "examples/rl", tmp_path / "learner")
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, folder / "train.py", "--rounds", "2"], env=one_thread, check=True)
    monkeypatch.setitem(sys.modules, "model", MODEL)
    learner = runpy.run_path(folder / "bot.py")["Learner"]
    # Untrained, it scores from 1.0 to 1.4.
    assert play_matches([learner, Random, Random, Random], matches=3)[0].mean > 2.2

    wheels = repack_installed(tmp_path / "wheels", "numpy").parent
    (arena_home / "arena.toml").write_text(f"[sandbox]\npackage_folder = '{wheels}'\n")
    submitted = arena_json("submit", folder)
    assert (submitted["state"], submitted["pins"]) == ("active", [f"numpy=={importlib.metadata.version('numpy')}"])


def test_the_networks_gradients_are_its_slopes():
    random = np.random.default_rng(1)
    network = MODEL.Network([random.normal(size=shape) for shape in [(5, 4), 4, (4, 3), 3, (3, 1), 1]])
    features, slopes = random.normal(size=(6, 5)), random.normal(size=6)
    goal = network(features) @ slopes
    for array, gradient in zip(network.weights, network.gradients(slopes), strict=True):
        for index in np.ndindex(array.shape):
            array[index] += 1e-6
            assert (network(features) @ slopes - goal) / 1e-6 == pytest.approx(gradient[index], abs=1e-3)
            array[index] -= 1e-6


@pytest.mark.parametrize("rules", SUPPORTED.values(), ids=SUPPORTED)
def test_the_example_scores_the_legal_actions_under_any_rules(rules):
    def best(observations):
        table, _ = MODEL.scores(env.encoding, lambda features: features.sum(axis=1), observations)
        assert np.array_equal(np.isfinite(table), observations["action_mask"])
        return table.argmax(axis=1)

    env = rl.vector_env(rules, num_envs=2, opponents=rl.BatchPolicy(best), deals=2)
    observations, _ = env.reset(seed=1)
    for _ in range(20):
        observations = env.step(best(observations))[0]


@pytest.mark.slow
def test_the_pages_code_runs(tmp_path):
    names = {}
    for block in code_blocks("reinforcement-learning.md", "python"):
        exec(block, names)
    assert sum(names["points"].values()) == 6
    assert play_matches([names["Eager"]] * 4, matches=1, deals=2)[0].mean == 1.5

    with (tmp_path / "rows").open("wb") as file:
        DatasetWriter(file).add("one", played("revolution", deals=2, mirror=False).replay)
    encoding = rl.Encoding("revolution")
    steps = list(names["steps"](tmp_path / "rows", encoding))
    assert all(observation["action_mask"][action] for observation, action in steps)
    due = [round(14 * observation["observation"][encoding.sections["to_give"]][0]) for observation, _ in steps]
    assert [cards for cards in due if cards] == [2, 1, 1]
