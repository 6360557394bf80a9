"""What does `arena compare --fast` cost with an instant Rust or C bot, beside `--sandbox none`?

Each is the CPU time of the whole command and all of its processes, its start included.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

TARGET = 0.1
PROJECT = Path(__file__).parents[2]


def arena(release: Path, folder: Path, *words: str) -> str:
    environment = {"PYTHONPATH": f"{release}{os.pathsep}{release}/sdk/python", "ARENA_HOME": str(folder / "home")}
    command = [sys.executable, "-P", "-m", "arena", *words]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=True
    ).stdout


def cost(release: Path, folder: Path, *words: str) -> tuple[float, float]:
    """CPU seconds, and the bot's score."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = json.loads(arena(release, folder, "compare", *words, "--margin", "0", "--seed", "1", "--json"))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, result["new_score"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lang", choices=("rust", "stdio"), default="stdio")
    parser.add_argument("--against", action="append", help="`bot` is the bot itself")
    parser.add_argument("--pairs", default="20")
    parser.add_argument("--baseline", type=Path, default=PROJECT, help="a checkout that plays the slow comparison")
    options, ratios = parser.parse_args(), []
    with TemporaryDirectory() as slow, TemporaryDirectory() as fast:
        sides = [(options.baseline.resolve(), Path(slow), "--sandbox=none"), (PROJECT, Path(fast), "--fast")]
        for release, folder, _ in sides:
            arena(release, folder, "new", "bot", "--lang", options.lang)
        for opponent in options.against or ("bot", "lowest", "thrifty"):
            terms = ("bot", "bot", "--against", opponent, "--max-pairs", options.pairs, "--workers", "1")
            (plain, score), (quick, same) = (cost(release, folder, *terms, flag) for release, folder, flag in sides)
            assert score == same, "the two comparisons played different matches"
            ratios.append(quick / plain)
            print(f"against {opponent}: {quick:.1f} s, and {plain:.1f} s with no sandbox: {ratios[-1]:.3f}", flush=True)
    print(f"The target is {TARGET}, in the first of these. What the opponents think about costs the same either way.")
    sys.exit(ratios[0] > TARGET)


if __name__ == "__main__":
    main()
