"""The example bots, to import: `from arena_sdk.examples import Thrifty`.

An example's `bot.py` is also the module `arena_sdk.examples.NAME`, with its helper functions.
"""

import builtins
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from arena_sdk.bot import Bot
from arena_sdk.president.errors import PresidentError, quoted

__all__ = ["NAMES", "Greedy", "Lowest", "MonteCarlo", "Random", "Thrifty", "bot_class"]

Random: type[Bot]
Lowest: type[Bot]
Greedy: type[Bot]
Thrifty: type[Bot]
MonteCarlo: type[Bot]

_CLASSES = {name.lower(): name for name in ("Random", "Lowest", "Greedy", "Thrifty", "MonteCarlo")}
NAMES = tuple(_CLASSES)
"""The examples, weakest first."""

INSTALLED = Path(__file__).resolve().with_name("_example_bots")
"""Where a wheel and a bot's image hold the examples."""
FOLDER = INSTALLED if INSTALLED.is_dir() else INSTALLED.parents[3] / "example_bots"

# This makes the module a package, whose members `_Finder` finds.
__path__: list[str] = []


def bot_class(name: str) -> type[Bot]:
    """The class of the example called `name`, such as `"thrifty"`."""
    if name not in NAMES:
        raise PresidentError(f"{quoted(name)} is not an example bot: choose from {', '.join(NAMES)}")
    found: type[Bot] = getattr(import_module(f"{__name__}.{name}"), _CLASSES[name])
    return found


def __getattr__(name: str) -> type[Bot]:
    if name in _CLASSES.values():
        return bot_class(name.lower())
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


class _Loader(SourceFileLoader):
    """An example is a script, which imports the files beside it by their bare names. Those stay its own here."""

    def exec_module(self, module: ModuleType) -> None:
        package = str(module.__package__)
        beside = {file.stem for file in Path(self.path).parent.glob("*.py")} - {"bot"}

        def import_beside(name: str, *arguments: Any, **options: Any) -> ModuleType:
            return import_module(f"{package}.{name}") if name in beside else __import__(name, *arguments, **options)

        if beside:
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_beside}
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        example, _, part = name.removeprefix(f"{__name__}.").partition(".")
        if not name.startswith(f"{__name__}.") or example not in NAMES:
            return None
        file = FOLDER / example / f"{part or 'bot'}.py"
        if not file.is_file():
            return None
        loader = _Loader(name, str(file))
        # A package with an empty list of folders would be given its own, and the usual loader for its files.
        return spec_from_file_location(name, file, loader=loader, submodule_search_locations=None if part else [name])


sys.meta_path.append(_Finder)
