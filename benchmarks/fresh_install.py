"""Does each way of installing work from nothing, and how long does it take to the end of the demo?

python -m benchmarks.fresh_install [make] [wheel] [git]

Each works from a new clone of the last commit, in a new virtual environment, with a new home and no pip cache.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

PROJECT = Path(__file__).resolve().parent.parent
WAYS = ("make", "wheel", "git")


def demo(way: str, folder: Path) -> float:
    environment = {key: value for key, value in os.environ.items() if key not in ("VIRTUAL_ENV", "PYTHONPATH")}
    environment |= {"ARENA_HOME": str(folder / "home"), "PIP_NO_CACHE_DIR": "1"}

    def run(*command: object) -> str:
        words = list(map(str, command))
        return subprocess.run(words, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout

    clone, venv = folder / "clone", folder / ("clone/.venv" if way == "make" else "venv")
    run("git", "clone", "--quiet", PROJECT, clone)
    if way == "wheel":
        run(sys.executable, "-m", "build", "--outdir", folder / "dist", clone)
    started = time.perf_counter()
    if way == "make":
        run("make", "-C", clone, "demo")
    else:
        run(sys.executable, "-m", "venv", venv)
        run(venv / "bin/pip", "install", next(folder.glob("dist/*.whl")) if way == "wheel" else f"git+{clone.as_uri()}")
        clone.rename(folder / "out of reach")
        run(venv / "bin/arena", "demo")
    seconds = time.perf_counter() - started
    best = json.loads(run(venv / "bin/arena", "leaderboard", "--json"))[0]["bot"]
    assert best == "thrifty", f"{best} is on top"
    return seconds


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(WAYS):
        sys.exit(__doc__)
    for chosen in sys.argv[1:] or WAYS:
        with TemporaryDirectory() as scratch:
            print(f"{chosen}: {demo(chosen, Path(scratch)):.0f} s, with thrifty on top")
