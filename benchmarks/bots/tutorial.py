"""How strong the bots in the docs are: `python -m benchmarks.bots.tutorial [MATCHES]`.

Each plays mirrored classic matches against three `thrifty`, in one process, under the default clock.
"""

import runpy
import sys
import tempfile
from pathlib import Path

from arena.shipped import shipped
from arena_sdk import Bot
from arena_sdk.examples import bot_class
from arena_sdk.matches import play_matches
from tests.support.pages import code_blocks


def load(file: Path, name: str) -> type[Bot]:
    return runpy.run_path(str(file))[name]


def contenders(scratch: Path) -> dict[str, type[Bot]]:
    (scratch / "mybot").mkdir()
    for block in code_blocks("writing-a-bot.md", "python"):
        (scratch / block.splitlines()[0].removeprefix("# ")).write_text(block)
    sys.path.insert(0, str(scratch / "mybot"))
    return {
        "starter": load(shipped("starters") / "python/bot.py", "MyBot"),
        "saver": load(scratch / "mybot/saver.py", "Saver"),
        "search": load(scratch / "mybot/bot.py", "MyBot"),
    }


def main(matches: int = 25) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bots = contenders(Path(scratch))
        others = [bot_class("thrifty")] * 3
        for name, bot in bots.items():
            print(f"{name:8} {play_matches([bot, *others], matches=matches)[0]} points a deal", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
