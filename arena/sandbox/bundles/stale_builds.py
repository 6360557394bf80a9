"""Notices an author who has changed a compiled bot and forgotten to build it again."""

import re
from collections.abc import Mapping

from arena.sandbox.bundles.plan import Direct, Plan
from arena.sandbox.bundles.sources import Entry

_SOURCE = re.compile(r".*\.(rs|c|h|cc|cpp|cxx|hpp|go|zig|nim|hs|ml|swift|d)")
_NOT_IN_THE_BOT = re.compile(r"(.*/)?((tests?|benches|examples)/.*|tests?[._][^/]*|[^/]*_test\.\w+)")


def stale_build_warnings(plan: Plan, files: Mapping[str, Entry]) -> tuple[str, ...]:
    if plan.use_dockerfile or not isinstance(plan.direct, Direct) or not plan.direct.binaries:
        return ()
    built = max(files[path].modified for path in plan.direct.binaries)
    sources = [path for path in files if _SOURCE.fullmatch(path) and not _NOT_IN_THE_BOT.fullmatch(path)]
    newest = max(sources, key=lambda path: files[path].modified, default=None)
    if newest is None or files[newest].modified <= built:
        return ()
    advice = f"Run: {plan.manifest.build}" if plan.manifest.build else "Build it again."
    return (f"{newest} changed after the last build. {advice}",)
