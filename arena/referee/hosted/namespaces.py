"""Lets several scripts share a process, each with the modules, import path and folder that its own would have."""

import os
import sys
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar

from arena.referee.debug.script import Script
from arena_sdk import Bot, _given
from arena_sdk.running import hosted_by

# A bot's process has loaded these before its script starts, so no file of the bot's can stand in for them.
_ALWAYS_OURS = frozenset({"arena_sdk", "os", "site", "encodings", *sys.builtin_module_names})


class _ReachedRun(BaseException):
    """Leaves the script at its call of `run`."""


@cache
def _compiled(file: str) -> CodeType:
    return compile(Path(file).read_bytes(), file, "exec", dont_inherit=True)


class Namespace:
    """One script for one leg. The modules in its folder are its own; libraries are loaded once, and shared."""

    _current: ClassVar["Namespace | None"] = None

    def __init__(self, script: Script) -> None:
        self._script = script
        self._prefix = f"{script.folder}{os.sep}"
        self._state: dict[str, Any] = {
            "argv": [str(script.file), *script.arguments],
            "path": [*map(str, (script.root, script.packages, script.folder)), *_host_state()["path"]],
            # A relative folder on the path means another place to each script.
            "path_importer_cache": dict(_shared_finders()),
        }
        self._folder = str(script.folder)
        self._own: dict[str, ModuleType] = {}
        self._hidden: dict[str, ModuleType] = {}
        self._known_count = 0

    def start(self, values: dict[str, float]) -> Bot | None:
        """Run the script as far as its call of `run`. None if it ends without one."""
        self.enter()
        found: list[Bot] = []

        def take(bot: Bot) -> None:
            found.append(bot)
            raise _ReachedRun

        try:
            with _given.giving(values), hosted_by(take):
                main = sys.modules["__main__"] = self._main_module()
                exec(_compiled(str(self._script.file)), vars(main))
        except _ReachedRun:
            pass
        return found[0] if found else None

    def enter(self) -> None:
        """Make it this script's process. It stays so until another script enters, which is often never."""
        if Namespace._current is self:
            return
        if Namespace._current:
            Namespace._current._leave()
        Namespace._current = self
        shadowed = _shadowed(self._script)
        self._hidden = {name: sys.modules.pop(name) for name in shadowed if name in sys.modules}
        sys.modules.update(self._own)
        vars(sys).update(self._state)
        os.chdir(self._folder)
        self._known_count = len(sys.modules) if self._own else -1

    def close(self) -> None:
        if Namespace._current is self:
            self._leave()

    def _leave(self) -> None:
        if len(sys.modules) != self._known_count:
            self._claim_new_modules()
        self._own = {name: sys.modules.pop(name) for name in self._own if name in sys.modules}
        sys.modules.update(self._hidden)
        self._state = {name: vars(sys)[name] for name in self._state}
        self._folder = os.getcwd()  # noqa: PTH109
        vars(sys).update(_host_state())
        Namespace._current = None

    def _claim_new_modules(self) -> None:
        shadowed = _shadowed(self._script)
        for name, module in list(sys.modules.items()):
            if name in shadowed:
                self._own[name] = module
            elif _libraries.get(name) is not module:
                ours = any(place.startswith(self._prefix) for place in _places(module))
                (self._own if ours else _libraries)[name] = module

    def _main_module(self) -> ModuleType:
        script = self._script
        main = module_from_spec(ModuleSpec("__main__", SourceFileLoader("__main__", str(script.file))))
        main.__file__ = str(script.file)
        main.__spec__ = find_spec(script.module) if script.module else None
        main.__package__ = script.module.rpartition(".")[0] if script.module else None
        return main


_libraries: dict[str, ModuleType] = {}
"""The modules that have been seen to belong to no script."""


def _places(module: object) -> list[str]:
    """A module's file, or the folders of a package that has none."""
    attributes = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
    if file := attributes.get("__file__"):
        return [os.path.abspath(file)]  # noqa: PTH100
    spec = attributes.get("__spec__")
    return [os.path.abspath(each) for each in getattr(spec, "submodule_search_locations", None) or ()]  # noqa: PTH100


@cache
def _host_state() -> dict[str, Any]:
    return {"argv": sys.argv, "path": sys.path, "path_importer_cache": sys.path_importer_cache}


@cache
def _shared_finders() -> dict[str, Any]:
    PathFinder.find_spec("no such module")
    return {folder: finder for folder, finder in sys.path_importer_cache.items() if Path(folder).is_absolute()}


@cache
def _shadowed(script: Script) -> frozenset[str]:
    """Our own modules whose names the script's files have too, such as its `statistics.py`."""
    tops = {file.stem for root in {script.root, script.folder} for file in root.glob("*.py")}
    tops |= {file.parent.name for root in {script.root, script.folder} for file in root.glob("*/__init__.py")}
    tops -= _ALWAYS_OURS
    return frozenset({"__main__", *tops, *(name for name in sys.modules if name.partition(".")[0] in tops)})
