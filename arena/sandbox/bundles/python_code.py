"""Follows a bundle's Python code from a script, without running it: does it call `run`, and what does it import?"""

import bisect
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

from arena.records.saved_text import decode
from arena.sandbox.bundles.confined import confined
from arena.sandbox.bundles.contents import Contents, folders_above
from arena.sandbox.bundles.python_outline import AS_SCRIPT, ON_IMPORT, Outline
from arena.sandbox.text_files import LONGEST_TEXT

SDK = "arena_sdk"

# What could start a bot in a way that we cannot follow. So could any library but the standard one and `_LIBRARIES`.
_HIDDEN_STARTS = (
    *("subprocess", "runpy", "importlib", "socket", "ctypes", "site", "zipimport", "asyncio.create_subprocess"),
    *("asyncio.open_", "os.exec", "os.spawn", "os.posix_spawn", "os.system", "os.popen", "sys.path", "sys.modules"),
)
_HIDDEN_BY_BUILTINS = frozenset({"exec", "eval", "__import__", "globals"})
_LIBRARIES = frozenset(
    {"numpy", "scipy", "pandas", "numba", "sklearn", "joblib", "xgboost", "lightgbm", "torch", "tensorflow", "keras"}
    | {"jax", "onnxruntime", "gymnasium", "pettingzoo", "stable_baselines3", "sb3_contrib", "tqdm", "yaml"}
)
_MODULE = re.compile(r"\.(pyc?|so)$")
_MOST_BYTES = 1024 * 1024
_COST_OF_A_FILE = 4096
_READ_TOGETHER = 30
_MOST_STEPS = 200_000


@dataclass
class Trace:
    """What a script does. If it neither `calls_run` nor is `unclear`, it cannot play."""

    calls_run: bool = False
    unclear: bool = False
    modules: set[str] = field(default_factory=set)
    """The bundle's files that it loads."""

    @property
    def idle(self) -> bool:
        return not (self.calls_run or self.unclear)


def is_library(name: str) -> bool:
    """Whether a module of this name comes with Python or the arena, or is a well-known package."""
    return name == SDK or name in sys.stdlib_module_names or name in _LIBRARIES


@lru_cache(maxsize=32)
def _outlines(sources: tuple[str | None, ...]) -> list[Outline | None]:
    """A bundle is read several times while it is packed and built."""
    texts = [source for source in sources if source is not None]
    fields: Any = confined("python_outline", "outline_fields", texts) if texts else None
    outlines: dict[str | None, Outline] = {}
    for text, each in zip(texts, fields or (), strict=False):
        if each:
            vars(outlines.setdefault(text, Outline())).update(each)
    return [outlines.get(source) for source in sources]


class PythonCode:
    """It reads only so much of one bundle. Whatever lies beyond that is unclear."""

    def __init__(self, files: Contents, folder_name: str = "") -> None:
        """`folder_name` is that of the folder which the files were in, since they may import each other by it."""
        self._files, self._folder_name = files, folder_name
        self._python = sorted(path for path in files.paths if path.endswith(".py"))
        self._stems = {path.rpartition("/")[2].partition(".")[0] for path in files.paths if _MODULE.search(path)}
        self._stems |= {folder for path in self._python for folder in path.split("/")[:-1]}
        self._outlines: dict[str, Outline | None] = {}
        self._unread = iter(sorted(self._python, key=lambda path: path.count("/")))
        self._traces: dict[str, Trace] = {}
        self._bytes = self._steps = 0

    def outline(self, path: str) -> Outline | None:
        if path not in self._outlines:
            # Each reading starts a process, so it takes in the files that are likely to be wanted next.
            sources = {path: self._source(path, _MOST_BYTES)}
            for other in islice(self._unread, _READ_TOGETHER):
                if other not in self._outlines and other != path and (source := self._source(other, _MOST_BYTES // 4)):
                    sources[other] = source
            self._outlines.update(zip(sources, _outlines(tuple(sources.values())), strict=True))
        return self._outlines[path]

    def _source(self, path: str, most_bytes: int) -> str | None:
        """None if the file would bring what has been read to more than `most_bytes`."""
        if self._files.size(path) + _COST_OF_A_FILE > min(LONGEST_TEXT, most_bytes - self._bytes):
            return None
        self._bytes += self._files.size(path) + _COST_OF_A_FILE
        return decode(self._files.read(path)).text

    def trace(self, script: str) -> Trace:
        if script not in self._traces:
            trace = self._traces[script] = Trace()
            seen: set[tuple[str, str]] = set()
            ahead = [(script, ON_IMPORT), (script, AS_SCRIPT)]
            while ahead and self._steps < _MOST_STEPS:
                if (step := ahead.pop()) not in seen:
                    seen.add(step)
                    ahead += self._follow(*step, script, trace)
            trace.unclear |= self._steps >= _MOST_STEPS
        return self._traces[script]

    def outside_imports(self, script: str) -> set[str]:
        """The modules that `script` cannot start without, and that neither Python nor the bundle has."""
        outside, seen, ahead = set(), {script}, [script]
        while ahead:
            path = ahead.pop()
            for name in outline.required if (outline := self.outline(path)) else ():
                if found := self._find(name, path, script):
                    ahead += [module for module in found[0] if module not in seen]
                    seen.update(found[0])
                else:
                    outside.add(name.partition(".")[0])
        if self._is_spent():
            return set()
        return outside - self._stems - sys.stdlib_module_names - {"", SDK}

    def package_root(self, script: str) -> str | None:
        """If `script` works only as part of a package: the folder that holds the package.

        It is `../` if the bundle's top folder is itself the package.
        """
        outline, above = self.outline(script), folders_above(script)
        if outline is None or outline.mentions("sys.path", "__package__"):
            return None
        holders = [*above[1:], "../"]
        levels = [0]
        for name in outline.required:
            head = name.partition(".")[0]
            if not head and self._find(name, script, script):
                levels.append(len(name) - len(name.lstrip(".")))
        # Packages further up count too, for the modules that the script imports.
        marked = next((n for n, folder in enumerate(above) if f"{folder}__init__.py" not in self._files.paths), None)
        for name in outline.required:
            head = name.partition(".")[0]
            if not head or self._walk(above[0], [head]) or self._walk("", [head]) or not self._own(name, script):
                continue
            return next((holder for holder in above[1:] if self._walk(holder, [head])), "../")
        if not max(levels):
            return None
        return holders[min(max(*levels, len(above) if marked is None else marked), len(holders)) - 1]

    def _is_spent(self) -> bool:
        """Traces stop sooner, which leaves steps for the questions about the script that is chosen."""
        return self._steps >= 2 * _MOST_STEPS

    def _own(self, name: str, script: str) -> bool:
        """Whether an import names a package around `script`, and not a library that the folder is named after."""
        head = name.partition(".")[0]
        found = None if is_library(head) else self._find(name, script, script)
        return bool(found and found[0] and head in (self._folder_name, *script.split("/")[:-1]))

    def _follow(self, path: str, name: str, script: str, trace: Trace) -> Iterator[tuple[str, str]]:
        """Where the use of `name` in the module `path` leads."""
        self._steps += 1
        if (outline := self.outline(path)) is None:
            trace.unclear = True
            return
        trace.modules.add(path)
        head, dot, rest = name.partition(".")
        trace.unclear |= head in _HIDDEN_BY_BUILTINS
        if dot and head in outline.names:
            yield path, head
        elif name in outline.names:
            yield from ((path, used) for used in outline.names[name])
            for imported in outline.imports[name]:
                found = self._find(imported, path, script)
                yield from ((module, ON_IMPORT) for module in (found[0] if found else ()))
                # A compiled module of the bundle's may do anything as it loads.
                top = imported.partition(".")[0]
                trace.unclear |= not found and top in self._stems and not is_library(top)
        for origin in outline.bound.get(head, ()):
            yield from self._use(origin + dot + rest, path, script, trace)
        for origin in outline.bound.get("*", ()) if head else ():
            yield from self._use(origin + name, path, script, trace)

    def _use(self, name: str, path: str, script: str, trace: Trace) -> Iterator[tuple[str, str]]:
        parts = name.split(".")
        if found := self._find(name, path, script):
            modules, rest = found
            if modules and rest:
                yield modules[-1], ".".join(rest[:8])
            else:
                trace.unclear = True
        elif parts[0] == SDK:
            trace.calls_run |= parts[1:] in (["run"], ["bot", "run"], ["client", "serve"])
            trace.unclear |= parts[1:] in ([], ["bot"]) or parts[1] in ("client", "bridge", "uecda", "launch")
        else:
            trace.unclear |= name.startswith(_HIDDEN_STARTS) or not is_library(parts[0])

    def _find(self, name: str, path: str, script: str) -> tuple[list[str], list[str]] | None:
        """The bundle's files that `name` loads in the module `path`, and what is left of the name."""
        if self._is_spent():
            return None
        parts, above = name.lstrip(".").split("."), folders_above(path)
        self._steps += len(above)
        if level := len(name) - len(name.lstrip(".")):
            return self._enter(above[level - 1], parts) if level <= len(above) else None
        if parts[0] == SDK:
            return None
        for folder in dict.fromkeys([*folders_above(script), *above]):
            if found := self._walk(folder, parts):
                return found
        return self._enter("", parts[1:]) if parts[0] == self._folder_name and not is_library(parts[0]) else None

    def _enter(self, package: str, parts: list[str]) -> tuple[list[str], list[str]] | None:
        own = [marker] if (marker := f"{package}__init__.py") in self._files.paths else []
        if found := self._walk(package, parts):
            return own + found[0], found[1]
        return (own, parts) if own else None

    def _walk(self, folder: str, parts: list[str]) -> tuple[list[str], list[str]] | None:
        self._steps += 1
        if not parts:
            return None
        module, package = f"{folder}{parts[0]}.py", f"{folder}{parts[0]}/"
        if module in self._files.paths and f"{package}__init__.py" not in self._files.paths:
            return [module], parts[1:]
        first = bisect.bisect_left(self._python, package)
        if first == len(self._python) or not self._python[first].startswith(package):
            return None
        return self._enter(package, parts[1:]) or ([], parts[1:])
