"""Does the example for sb3-contrib, trained as it is, pass `arena check` in Docker and beat `lowest`?

It needs `pip install sb3-contrib`, which may be in another environment that also has this project: give its `--python`.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def arena(*words: object) -> dict:
    command = [sys.executable, "-m", "arena", *map(str, words), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["ARENA_HOME"] = str(Path(scratch, "home"))
        arena("new", bot := Path(scratch, "trained"), "--from", "sb3")
        subprocess.run([options.python, bot / "train.py"], check=True)
        print(f"Training took {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]):.0f} CPU seconds.")
        passed = arena("check", bot)["passed"]
        result = arena("compare", bot, "lowest", "--against", "lowest", "--fast")
    print(f"It {'passed' if passed else 'failed'} the check in Docker, and is {result['verdict']} than lowest:")
    print(f"{result['difference']:+.2f} points a deal ({result['low']:+.2f} to {result['high']:+.2f})")
    sys.exit(not passed or result["verdict"] != "better")


if __name__ == "__main__":
    main()
