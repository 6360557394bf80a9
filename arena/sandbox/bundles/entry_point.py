"""Finds the file that starts a bot which names no command."""

import re

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.contents import Contents, listed
from arena.sandbox.bundles.manifest import MANIFEST
from arena.sandbox.bundles.python_code import SDK, PythonCode
from arena.sandbox.bundles.python_outline import AS_SCRIPT

_NOT_ENTRY_POINTS = re.compile(r"(.*/)?(tests?/.*|test_[^/]*|[^/]*_test\.py|conftest\.py|setup\.py|__init__\.py)")
_LIBRARIES = re.compile(r".*\.(so(\.\d+)*|o|dll|dylib|pyd|node)")
_USUAL_NAMES = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (r"bot\.py", r"main\.py", r".*/bot\.py", r".*/main\.py", r"(.*/)?__main__\.py")
]
_MOST_SCRIPTS = 200


def find_entry_point(files: Contents, code: PythonCode) -> str:
    """Names decide first. What the code does decides where they leave a choice, or point at a file that cannot play."""
    scripts = _scripts(files)
    programs = [path for path in sorted(files.paths) if files.runnable(path) and not _LIBRARIES.fullmatch(path)]
    compiled = {path: platform for path in programs if (platform := files.platform(path))}
    linux = [path for path, platform in compiled.items() if platform.system == "linux"]
    named = _by_name(scripts) or scripts + linux or list(compiled)
    if len(named) == 1 and (named[0] not in scripts or code.trace(named[0]).calls_run):
        return named[0]
    starters = [path for path in scripts[:_MOST_SCRIPTS] if code.trace(path).calls_run]
    if len(named) == 1 and not code.trace(named[0]).idle:
        # It may play in some way of its own. Running a file that imports it loses nothing, unless it has a guard.
        outline = code.outline(named[0])
        guarded = outline is None or AS_SCRIPT in outline.names
        starters = [path for path in starters if not guarded and named[0] in code.trace(path).modules]
        return starters[0] if len(starters) == 1 else named[0]
    unread = [path for path in named if path in scripts and code.outline(path) is None]
    if not starters and all(path in unread or (path in scripts and code.trace(path).idle) for path in named):
        named = unread or named  # Its Python may be newer than ours.
    candidates = _by_name(starters) or starters or named
    if not starters and not set(linux) & set(named):
        _refuse_if_none_can_play(files, code, list(dict.fromkeys([*named, *scripts[:_MOST_SCRIPTS]])))
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise SubmissionError(
            f"It is not clear which file starts the bot: {listed(candidates)}. Put it at the top as bot.py, or "
            f'name it in {MANIFEST}, such as: command = ["{candidates[0]}"]'
        )
    raise SubmissionError(
        f"Found nothing to run among {listed(sorted(files.paths))}. A bot needs a Python file, a Linux executable, a "
        f"Dockerfile, or a command in {MANIFEST}."
    )


def check_script(files: Contents, code: PythonCode, script: str) -> None:
    """Refuse a script that surely cannot play."""
    _refuse_if_none_can_play(files, code, [script])


def other_starters(files: Contents, code: PythonCode, chosen: str) -> list[str]:
    """The files that would play too, apart from those that `chosen` itself loads."""
    loaded = code.trace(chosen).modules | {chosen}
    return [path for path in _scripts(files)[:_MOST_SCRIPTS] if path not in loaded and code.trace(path).calls_run]


def starts_a_bot(files: Contents, code: PythonCode) -> bool:
    return any(code.trace(path).calls_run for path in _scripts(files)[:_MOST_SCRIPTS])


def is_script(path: str) -> bool:
    return path.lower().endswith(".py")


def _scripts(files: Contents) -> list[str]:
    """Those nearest to the top come first."""
    python = sorted(filter(is_script, files.paths), key=lambda path: (path.count("/"), path))
    likely = [path for path in python if not _NOT_ENTRY_POINTS.fullmatch(path) and SDK not in path.split("/")]
    return likely or python


def _by_name(scripts: list[str]) -> list[str]:
    return next((found for name in _USUAL_NAMES if (found := list(filter(name.fullmatch, scripts)))), [])


def _refuse_if_none_can_play(files: Contents, code: PythonCode, candidates: list[str]) -> None:
    scripts = list(filter(is_script, candidates))
    if len(scripts) < len(candidates) or (scripts and not code.trace(scripts[0]).idle):
        return
    for script in scripts:
        if (outline := code.outline(script)) and outline.bot_classes and code.trace(script).idle:
            imported = "" if "run" in outline.bound else f"  from {SDK} import run\n"
            raise SubmissionError(
                f"{script} never calls `run`, so it would end without playing. Add this at its end:\n{imported}"
                f'  if __name__ == "__main__":\n      run({outline.bot_classes[-1][:80]}())'
            )
