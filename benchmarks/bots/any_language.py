"""What does `arena compare --fast` cost with an instant Rust or C bot, beside `--sandbox none` in release 843ee77?

Each is the CPU time of the whole command and all of its processes, its start included.
Each release plays its own starter.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from tests.releases.release import check_out

TARGET = 0.1
RELEASE = "843ee77"
PROJECT = Path(__file__).parents[2]


class Side(NamedTuple):
    code: Path
    folder: Path
    flag: str

    def arena(self, *words: str) -> str:
        path = os.pathsep.join(map(str, (self.code, self.code / "sdk" / "python")))
        # Neither side should pay for compiling its Python more than once.
        environment = {"PYTHONPATH": path, "ARENA_HOME": str(self.folder / "home"), "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-P", "-m", "arena", *words]
        return subprocess.run(
            command, cwd=self.folder, env=os.environ | environment, capture_output=True, text=True, check=True
        ).stdout

    def prepare(self, language: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder / language).exists():
            self.arena("new", language, "--lang", language)
        self.compare(language, "lowest", 1, "--deals=1")

    def compare(self, bot: str, opponent: str, pairs: int, *more: str) -> tuple[float, dict[str, Any]]:
        """CPU seconds, and the result."""
        terms = (f"--against={opponent}", f"--max-pairs={pairs}", "--workers=1", "--margin=0", "--seed=1", "--json")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = json.loads(self.arena("compare", bot, bot, *terms, self.flag, *more))
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert (result["pairs"], result["faults"]) == (pairs, []), result
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, result


def ratio(sides: list[Side], language: str, opponent: str, pairs: int) -> float:
    other = language if opponent == "itself" else opponent
    slow_first, fast_first = (side.compare(language, other, 1)[0] for side in sides)
    (slow, old), (fast, new) = (side.compare(language, other, pairs) for side in sides)
    assert old["new_score"] == new["new_score"], "the two comparisons played different matches"
    slow_each, fast_each = (slow - slow_first) / (pairs - 1), (fast - fast_first) / (pairs - 1)
    print(
        f"{language} against {opponent}: {fast:.1f} s / {slow:.1f} s = {fast / slow:.3f} for {pairs} pairs, and "
        f"{fast_each:.2f} s / {slow_each:.2f} s = {fast_each / slow_each:.3f} for each pair after the first",
        flush=True,
    )
    return fast / slow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lang", choices=("rust", "stdio"), action="append")
    parser.add_argument("--against", action="append", help="an example bot, or `itself`")
    parser.add_argument("--pairs", type=int, default=20, help="at least 2")
    parser.add_argument("--folder", type=Path, help="keeps the built starters for another run")
    options, ratios = parser.parse_args(), []
    with TemporaryDirectory() as scratch:
        folder, release = (options.folder or Path(scratch)).resolve(), check_out(RELEASE, Path(scratch) / "release")
        sides = [Side(release, folder / "old", "--sandbox=none"), Side(PROJECT, folder / "new", "--fast")]
        for language in options.lang or ("stdio", "rust"):
            for side in sides:
                side.prepare(language)
            for opponent in options.against or ("itself", "lowest", "thrifty"):
                ratios.append(ratio(sides, language, opponent, options.pairs))
    print(f"The target is {TARGET} for the whole command.")
    sys.exit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
