"""What every author is given: the starters, the examples, the SDK and the code in the manual."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import arena_sdk
from arena.audit.shapes import is_source, shapes_of
from arena.sandbox.bundles.notebooks import code_in_notebook
from arena.shipped import shipped
from arena_sdk import Bot, examples

_BLOCK = re.compile(r"^```(python|rust|c)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_SUFFIXES = {"python": ".py", "rust": ".rs", "c": ".c"}


@cache
def public_shapes() -> frozenset[int]:
    return frozenset(shape for path, text in _sources() for shape in shapes_of(path, text))


@cache
def public_bots() -> Mapping[str, type[Bot]]:
    """Those that are quick and use no chance. Their code is ours: no upload is ever run in an audit."""
    bots = {name: examples.bot_class(name) for name in ("lowest", "greedy", "thrifty")}
    sources = {"the starter": (shipped("starters") / "python" / "bot.py").read_text("utf-8")}
    blocks = _blocks(shipped("docs") / "writing-a-bot.md")
    sources["the tutorial's bot"] = next(text for _, text in blocks if "class Saver(Bot)" in text)
    return bots | {name: _bot_class(source) for name, source in sources.items()}


def _bot_class(source: str) -> type[Bot]:
    defined: dict[str, Any] = {"__name__": "public_bot"}
    exec(source, defined)
    return next(item for item in defined.values() if isinstance(item, type) and Bot in item.__bases__)


def _sources() -> Iterator[tuple[str, str]]:
    for folder in (
        *map(shipped, ("starters", "examples", "sdk/rust")),
        examples.FOLDER,
        Path(arena_sdk.__file__).parent,
    ):
        for file in sorted(folder.rglob("*")):
            if is_source(file.relative_to(folder).as_posix()) and file.is_file():
                yield file.name, file.read_text("utf-8")
    for notebook in sorted(shipped("examples").rglob("*.ipynb")):
        yield from code_in_notebook(notebook.read_bytes()).items()
    for page in sorted(shipped("docs").glob("*.md")):
        yield from _blocks(page)


def _blocks(page: Path) -> list[tuple[str, str]]:
    return [(f"block{_SUFFIXES[language]}", text) for language, text in _BLOCK.findall(page.read_text("utf-8"))]
