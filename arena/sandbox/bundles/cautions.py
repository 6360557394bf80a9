"""Notices an upload that is valid, but is probably not what its author meant to send."""

import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from arena.sandbox.bundles.contents import Contents, folders_above, listed
from arena.sandbox.bundles.sources import UploadedFile
from arena.sandbox.packages.declarations import DECLARING_FILES
from arena.sandbox.text_files import LONGEST_TEXT

_SOURCE = re.compile(r".*\.(rs|c|h|cc|cpp|cxx|hpp|go|zig|nim|hs|ml|swift|d|java)")
_NOT_IN_THE_BOT = re.compile(r"(.*/)?((tests?|benches|examples)/.*|tests?[._][^/]*|[^/]*(_test|Test)\.\w+)")
_IMPORT = re.compile(rb'^[ \t]*"?[ \t]{0,40}(?:from|import)[ \t]+(\w{1,100})', re.MULTILINE)
_WRITTEN = re.compile(rb"%%writefile (?:-a )?([\w.]{1,100})")
_DATA_FILE = re.compile(rb"""["']([\w-]{1,100}\.(?:np[yz]|pkl|pickle|json|csv|pth?|onnx|joblib))\\?["']""")
_LONGEST_NOTEBOOK = 8 * 1024 * 1024
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LFS_POINTER_SIZES = range(100, 1024)
# Nothing that a bot uses imports these.
_HARMLESS_TO_HIDE = frozenset({"test", "this", "turtle", "__main__"})
_SANDBOX_PROGRAMS = re.compile(r"python3?|sh")
_INTERPRETERS = re.compile(
    rb"(?:^[ \t]{0,40}|\bexec |arena_sdk\.(?:bridge|uecda) )"
    rb"(node|deno|bun|java|dotnet|mono|ruby|perl|php|lua|julia|Rscript) ",
    re.MULTILINE,
)


def stale_build(binaries: Collection[str], build: str | None, files: Mapping[str, UploadedFile]) -> list[str]:
    if not binaries:
        return []
    built = max(files[path].modified for path in binaries)
    sources = [path for path in files if _SOURCE.fullmatch(path) and not _NOT_IN_THE_BOT.fullmatch(path)]
    newest = max(sources, key=lambda path: files[path].modified, default=None)
    if newest is None or files[newest].modified <= built:
        return []
    return [f"{newest} changed after the last build. {f'Run: {build}' if build else 'Build it again.'}"]


def left_behind(source: Path) -> list[str]:
    """For a single Python file or notebook that needs other files beside it."""
    if source.suffix not in (".py", ".ipynb") or not source.is_file():
        return []
    with source.open("rb") as file:
        text = file.read(LONGEST_TEXT if source.suffix == ".py" else _LONGEST_NOTEBOOK)
    written = {name.decode() for name in _WRITTEN.findall(text)}
    modules = {name.decode() for name in _IMPORT.findall(text)} - {source.stem}
    data = {name.decode() for name in _DATA_FILE.findall(text)}
    needed = [
        name
        for name in (*sorted({f"{module}.py" for module in modules} | data), *DECLARING_FILES)
        if name not in written
    ]
    beside = [name for name in needed if source.with_name(name).is_file()]
    if not beside:
        return []
    return [f"Only {source.name} is sent, not {', '.join(beside)} beside it. To send them too, give the folder."]


def guessed_names(files: Mapping[str, UploadedFile]) -> list[str]:
    guessed = sorted(path for path, entry in files.items() if entry.guessed_name)
    if not guessed:
        return []
    return [
        f"Some files' names are not UTF-8, so the bot may not find them. They were read as {listed(guessed)}. "
        "Give them names in plain English letters, or send the folder with `arena submit`."
    ]


def lfs_pointers(files: Contents) -> list[str]:
    small = (path for path in sorted(files.paths) if files.size(path) in _LFS_POINTER_SIZES)
    pointers = [path for path in small if files.read(path, len(_LFS_POINTER)) == _LFS_POINTER]
    if not pointers:
        return []
    what = "is a Git LFS pointer and not the file" if len(pointers) == 1 else "are Git LFS pointers and not the files"
    return [f"{listed(pointers)} {what}. Run `git lfs pull` in a clone, and send that folder."]


def hidden_modules(files: Contents, command: tuple[str, ...], script: str | None) -> list[str]:
    """Python looks beside its script, and then in the bundle's top folder, before it looks in its own library."""
    if command[0] != "python":
        return []
    folders = {"", folders_above(script)[0]} if script and command[1] != "-m" else {""}
    return [
        f"{path} hides Python's own module {name}, which the SDK or a library may need. Rename it, and its imports."
        for name in sorted(sys.stdlib_module_names - _HARMLESS_TO_HIDE)
        for folder in sorted(folders)
        for path in (f"{folder}{name}.py", f"{folder}{name}/__init__.py")
        if path in files.paths
    ]


def missing_programs(files: Contents, command: tuple[str, ...]) -> list[str]:
    """The author's own machine has more programs than the sandbox, so a check without Docker would pass."""
    if command[:3] in (("python", "-m", "arena_sdk.bridge"), ("python", "-m", "arena_sdk.uecda")):
        command = command[3:]
    needed = set()
    if command and (path := files.find(command[0])):
        if (head := files.read(path, 4096)).startswith(b"#!"):
            words = head[2:].partition(b"\n")[0].decode(errors="replace").split()
            needed.update([word for word in words if not word.endswith("/env") and not word.startswith("-")][:1])
            needed.update(_programs_in(head) if words and words[-1].endswith("sh") else ())
    elif command:
        needed.add(command[0])
        if command[0] == "sh" and len(command) > 1:
            script = files.find(command[1])
            needed.update(_programs_in(files.read(script, 4096) if script else command[-1].encode()))
    names = sorted({name.rpartition("/")[2][:80] for name in needed})
    return [
        f"The sandbox has no `{name}`, unless the operator has added it: count only on python and sh. Send a "
        "Dockerfile that brings it, with `dockerfile = true` in bot.toml."
        for name in names
        if not _SANDBOX_PROGRAMS.fullmatch(name)
    ]


def _programs_in(shell_script: bytes) -> list[str]:
    return [name.decode() for name in _INTERPRETERS.findall(shell_script)]
