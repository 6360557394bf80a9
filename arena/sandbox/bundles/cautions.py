"""Notices an upload that is valid, but is probably not what its author meant to send."""

import re
from collections.abc import Mapping
from pathlib import Path

from arena.sandbox.bundles.plan import BuildPlan, Direct
from arena.sandbox.bundles.sources import UploadedFile
from arena.sandbox.packages.requirements import REQUIREMENTS
from arena.sandbox.text_files import LONGEST_TEXT

_SOURCE = re.compile(r".*\.(rs|c|h|cc|cpp|cxx|hpp|go|zig|nim|hs|ml|swift|d)")
_NOT_IN_THE_BOT = re.compile(r"(.*/)?((tests?|benches|examples)/.*|tests?[._][^/]*|[^/]*_test\.\w+)")
_IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t]+(\w{1,100})", re.MULTILINE)


def stale_build_warnings(plan: BuildPlan, files: Mapping[str, UploadedFile]) -> tuple[str, ...]:
    if plan.use_dockerfile or not isinstance(plan.direct, Direct) or not plan.direct.binaries:
        return ()
    built = max(files[path].modified for path in plan.direct.binaries)
    sources = [path for path in files if _SOURCE.fullmatch(path) and not _NOT_IN_THE_BOT.fullmatch(path)]
    newest = max(sources, key=lambda path: files[path].modified, default=None)
    if newest is None or files[newest].modified <= built:
        return ()
    advice = f"Run: {plan.manifest.build}" if plan.manifest.build else "Build it again."
    return (f"{newest} changed after the last build. {advice}",)


def left_behind_warnings(source: Path) -> tuple[str, ...]:
    """For a single Python file that needs others beside it."""
    if source.suffix != ".py" or not source.is_file():
        return ()
    with source.open("rb") as file:
        modules = {name.decode() for name in _IMPORT.findall(file.read(LONGEST_TEXT))} - {source.stem}
    needed = [*sorted(f"{module}.py" for module in modules), REQUIREMENTS]
    beside = [name for name in needed if source.with_name(name).is_file()]
    if not beside:
        return ()
    return (f"Only {source.name} is sent, not {', '.join(beside)} beside it. To send them too, give the folder.",)
