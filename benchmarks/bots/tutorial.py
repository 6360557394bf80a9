"""How strong the bots in the docs are: `python -m benchmarks.bots.tutorial [MATCHES [BOT...]]`.

Each plays mirrored classic matches against three `thrifty`, in one process, under the default clock.
"""

import runpy
import sys
import tempfile
from pathlib import Path

from arena.shipped import shipped
from arena_sdk import Bot
from arena_sdk.matches import play_matches
from tests.support.pages import code_blocks


def load(file: Path, name: str) -> type[Bot]:
    return runpy.run_path(str(file))[name]


def contenders(scratch: Path) -> dict[str, type[Bot]]:
    blocks = code_blocks("writing-a-bot.md", "python")
    search, tuned = (block for block in blocks if block.startswith("# mybot/bot.py"))
    files = {block.splitlines()[0].removeprefix("# mybot/"): block for block in blocks}
    for name, block in (files | {"search.py": search, "tuned.py": tuned}).items():
        (scratch / name).write_text(block)
    sys.path.insert(0, str(scratch))
    return {
        "starter": load(shipped("starters") / "python/bot.py", "MyBot"),
        "saver": load(scratch / "saver.py", "Saver"),
        "search": load(scratch / "search.py", "MyBot"),
        "planner": load(scratch / "planner.py", "Planner"),
        "tuned": load(scratch / "tuned.py", "MyBot"),
    }


def main(matches: str = "25", *only: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bots = contenders(Path(scratch))
        for name in only or bots:
            score = play_matches([bots[name], *["thrifty"] * 3], matches=int(matches))[0]
            print(f"{name:8} {score} points a deal", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
