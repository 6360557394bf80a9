"""Does the learning example reach par against three `thrifty`, and in how much CPU time?

This runs a copy of the example's `train.py` from nothing, on one thread. The bot that it makes then plays mirrored
classic matches. Training meets neither those deals nor `thrifty`.
"""

import argparse
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from arena.shipped import shipped
from arena_sdk.examples import Thrifty
from arena_sdk.matches import play_matches

PAR = 1.5
MOST_MINUTES = 30


def train(folder: Path, arguments: list[str]) -> float:
    """Return the CPU minutes that it took."""
    shutil.copytree(shipped("examples") / "rl", folder, ignore=shutil.ignore_patterns("policy.npz"))
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    before = os.times()
    subprocess.run([sys.executable, folder / "train.py", *arguments], env=one_thread, check=True)
    after = os.times()
    return (after.children_user + after.children_system - before.children_user - before.children_system) / 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options are passed on to train.py.")
    parser.add_argument("--matches", type=int, default=100)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder in which to leave the trained bot")
    options, for_training = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch, "learner")
        minutes = train(folder, for_training)
        print(f"Training took {minutes:.1f} CPU minutes (target: at most {MOST_MINUTES})", flush=True)
        sys.path.insert(0, str(folder))
        learner = runpy.run_path(str(folder / "bot.py"))["Learner"]
        score = play_matches([learner, Thrifty, Thrifty, Thrifty], matches=options.matches, seed="learning")[0]
    print(f"Against three thrifty in {options.matches} matches: {score} points a deal (par {PAR})")
    sys.exit(score.mean - score.margin < PAR or minutes > MOST_MINUTES)


if __name__ == "__main__":
    main()
