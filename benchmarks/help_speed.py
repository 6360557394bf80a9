"""How long does `arena --help` take, beside the `--help` of an empty typer app?

python -m benchmarks.help_speed
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

EMPTY_APP = "import typer\napp = typer.Typer()\n@app.command()\ndef main(): pass\napp()"
RUNS = 21


def seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run([*command, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    commands = [str(Path(sys.executable).with_name("arena"))], [sys.executable, "-c", EMPTY_APP]
    arena, empty = map(median, zip(*([seconds(command) for command in commands] for _ in range(RUNS)), strict=True))
    print(f"arena {arena * 1000:.0f} ms, empty app {empty * 1000:.0f} ms (medians of {RUNS})")
    print(f"ratio {arena / empty:.2f} (target: at most 1.5)")
