"""Works out how a bundle is run: its entry point, or its Dockerfile."""

import re
import unicodedata
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.executables import HEAD_SIZE, Platform, built_for
from arena.sandbox.bundles.manifest import MANIFEST, Manifest, parse_manifest
from arena.sandbox.bundles.writing import is_executable
from arena.sandbox.packages.requirements import REQUIREMENTS, Requirements, parse_requirements
from arena.sandbox.text_files import LONGEST_TEXT

DOCKERFILE = "Dockerfile"
PYTHON = "python"

_PYTHONS = re.compile(r"(.*/)?(python(3(\.\d+)?)?|py)(\.exe)?")
_SHELLS = ("sh", "/bin/sh")
_NOT_ENTRY_POINTS = re.compile(r"(.*/)?(tests?/.*|test_[^/]*|[^/]*_test\.py|conftest\.py|setup\.py|__init__\.py)")
_LIBRARIES = re.compile(r".*\.(so(\.\d+)*|o|dll|dylib|pyd|node)")
_CANDIDATES_SHOWN = 10


@dataclass(frozen=True)
class Direct:
    """A way to run the bundle's files as they are. `binaries` are the compiled programs that the command names."""

    command: tuple[str, ...]
    binaries: dict[str, Platform]
    requirements: Requirements
    has_dockerfile: bool


@dataclass(frozen=True)
class BuildPlan:
    """`direct` is the reason why not, if the files cannot be run as they are."""

    manifest: Manifest
    direct: Direct | SubmissionError
    use_dockerfile: bool


def read_plan(bundle: Path) -> BuildPlan:
    """Raises `SubmissionError` if there is no way at all to run the bundle."""
    with zipfile.ZipFile(bundle) as archive:
        files = _Files(archive)
        manifest = parse_manifest(files.read(MANIFEST)) if MANIFEST in files.paths else Manifest()
        if manifest.dockerfile and DOCKERFILE not in files.paths:
            raise SubmissionError(f"{MANIFEST} says dockerfile = true, but there is no {DOCKERFILE} beside it.")
        may_build = DOCKERFILE in files.paths and manifest.dockerfile is not False
        try:
            direct = _direct(files, manifest)
        except SubmissionError as reason:
            if not may_build:
                raise
            return BuildPlan(manifest, reason, use_dockerfile=True)
    return BuildPlan(manifest, direct, may_build and (manifest.dockerfile or manifest.command is None))


class _Files:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.paths = set(archive.namelist())

    def read(self, path: str, size: int = LONGEST_TEXT + 1) -> bytes:
        with self._archive.open(path) as file:
            return file.read(size)

    def platform(self, path: str) -> Platform | None:
        return built_for(self.read(path, HEAD_SIZE))

    def runnable(self, path: str) -> bool:
        return is_executable(self._archive.getinfo(path))

    def find(self, word: str) -> str | None:
        path = unicodedata.normalize("NFC", word).removeprefix("./")
        return next((found for found in (path, f"{path}.exe") if found in self.paths), None)


def _direct(files: _Files, manifest: Manifest) -> Direct:
    command = _given_command(files, manifest.command, manifest.build) if manifest.command else _found_command(files)
    named = [path for word in command if (path := word.removeprefix("./")) in files.paths]
    binaries = {path: platform for path in named if (platform := files.platform(path))}
    places = [REQUIREMENTS, *(str(PurePosixPath(path).with_name(REQUIREMENTS)) for path in named)]
    listed = next((place for place in places if place in files.paths), None)
    requirements = parse_requirements(files.read(listed)) if listed else Requirements()
    return Direct(command, binaries, requirements, DOCKERFILE in files.paths)


def _given_command(files: _Files, command: tuple[str, ...], build: str | None) -> tuple[str, ...]:
    first, *rest = command
    for index, word in enumerate(rest):
        if word.startswith("./") or (word.endswith(".py") and not word.startswith("-") and " " not in word):
            if path := files.find(word):
                rest[index] = f"./{path}" if word.startswith("./") else path
            elif not any(path.startswith(word.removeprefix("./").rstrip("/") + "/") for path in files.paths):
                raise _missing(files, word, build)
    if path := files.find(first):
        return (*_command_for(files, path), *rest)
    if _PYTHONS.fullmatch(first):
        return (PYTHON, *rest)
    if first in _SHELLS:
        return ("sh", *rest)
    if "/" in first and not first.startswith("/"):
        raise _missing(files, first, build)
    raise SubmissionError(
        f"The command in {MANIFEST} starts with {first}, which is not in the bundle. The sandbox has only python and "
        f"sh: for anything else, add a Linux executable or a {DOCKERFILE}."
    )


def _missing(files: _Files, word: str, build: str | None) -> SubmissionError:
    if build:
        return SubmissionError(f"{word.removeprefix('./')} is not built yet. In the bot's folder, run: {build}")
    other_case = [path for path in files.paths if path.lower() == word.removeprefix("./").lower()]
    hint = f"Linux tells it from {other_case[0]}." if other_case else "If it is compiled, build it first."
    return SubmissionError(f"The command in {MANIFEST} names {word}, which is not in the bundle. {hint}")


def _command_for(files: _Files, path: str) -> tuple[str, ...]:
    if path.lower().endswith(".py"):
        return (PYTHON, f"./{path}" if path.startswith("-") else path)
    if files.runnable(path):
        return (f"./{path}",)
    if path.endswith(".sh"):
        return ("sh", f"./{path}")
    raise SubmissionError(f"{path} cannot be run: it is not a Python file, a compiled program or a script with #!.")


def _found_command(files: _Files) -> tuple[str, ...]:
    paths = sorted(files.paths)
    python = [path for path in paths if path.lower().endswith(".py")]
    likely = [path for path in python if not _NOT_ENTRY_POINTS.fullmatch(path)] or python
    programs = [path for path in paths if files.runnable(path) and not _LIBRARIES.fullmatch(path)]
    compiled = {path: platform for path in programs if (platform := files.platform(path))}
    for candidates in (
        *([path for path in python if path.lower() == name] for name in ("bot.py", "main.py")),
        [path for path in likely if path.lower().endswith("/bot.py")],
        [path for path in likely if path.lower().endswith("/main.py")],
        likely + [path for path, platform in compiled.items() if platform.system == "linux"],
        list(compiled),
    ):
        if len(candidates) == 1:
            return _command_for(files, candidates[0])
        if candidates:
            raise SubmissionError(
                f"It is not clear which file starts the bot: {_listed(candidates)}. Put it at the top as bot.py, or "
                f'name it in {MANIFEST}, such as: command = ["{candidates[0]}"]'
            )
    raise SubmissionError(
        f"Found nothing to run among {_listed(paths)}. A bot needs a Python file, a Linux executable, a {DOCKERFILE}, "
        f"or a command in {MANIFEST}."
    )


def _listed(paths: list[str]) -> str:
    more = len(paths) - _CANDIDATES_SHOWN
    return ", ".join(paths[:_CANDIDATES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
