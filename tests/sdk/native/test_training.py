"""The example bot in Rust, and the programs that train it and `montecarlo`."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from arena_sdk.examples.montecarlo import daihinmin
from platformdirs import user_cache_path

from arena_sdk import Deal, Move
from tests.support.services import missing

PROJECT = Path(__file__).parents[3]

pytestmark = pytest.mark.slow


def cargo(command, crate, *arguments):
    if not shutil.which("cargo"):
        missing("cargo")
    target = user_cache_path("president-arena", ensure_exists=True) / "test-training"
    line = ["cargo", command, "--quiet", "--manifest-path", PROJECT / crate / "Cargo.toml", *arguments]
    done = subprocess.run(line, env=os.environ | {"CARGO_TARGET_DIR": str(target)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_rules_crates_own_tests_and_example_pass():
    assert cargo("test", "sdk/rust/rules").count("test result: ok. 0 passed") == 0


def test_montecarlos_trainer_scores_every_move_as_the_bot_does():
    said = cargo("run", "examples/train_montecarlo", "--", "scores", PROJECT / "example_bots/montecarlo/weights.py")
    ours, theirs = [], []
    for hands, *turns in map(str.splitlines, said.strip().split("\n\n")):
        deal = Deal("uecda", hands.split(","))
        for made, *scored in (turn.split(",") for turn in turns):
            scorer = daihinmin.Scorer(deal, daihinmin.hands_of(deal))
            for move, score in (each.split(":") for each in scored):
                ours.append(scorer.score(Move.parse(move)))
                theirs.append(float(score))
            deal.play(made)
    assert len(ours) > 5000 and theirs == pytest.approx(ours, abs=0.002)


def test_experts_training_gives_the_weights_that_it_gave_when_the_shipped_ones_were_made(tmp_path):
    """A change to the features or the rules that would leave those weights meaningless changes this digest."""
    cargo("run", "examples/expert/search", "--", "others", tmp_path / "weights", "1")
    assert hashlib.sha256((tmp_path / "weights").read_bytes()).hexdigest()[:16] == "d1e4630c4198b070"
