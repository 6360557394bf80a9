"""Works out how a bundle is run: its command and its packages, or its Dockerfile."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from arena.records.errors import SubmissionError
from arena.sandbox.bundles import cautions
from arena.sandbox.bundles.contents import Contents, listed
from arena.sandbox.bundles.entry_point import check_script, find_entry_point, is_script, other_starters
from arena.sandbox.bundles.executables import Platform
from arena.sandbox.bundles.manifest import MANIFEST, Manifest, parse_manifest
from arena.sandbox.bundles.python_code import PythonCode, is_library
from arena.sandbox.packages.declarations import find_requirements
from arena.sandbox.packages.requirements import Requirements

DOCKERFILE = "Dockerfile"
PYTHON = "python"
LAUNCHER = "arena_sdk.launch"

_PYTHONS = re.compile(r"(.*/)?(python(3(\.\d+)?)?|py)(\.exe)?")
_SHELLS = ("sh", "/bin/sh")


@dataclass(frozen=True)
class Direct:
    """A way to run the bundle's files as they are. `binaries` are the compiled programs that the command names."""

    command: tuple[str, ...]
    binaries: dict[str, Platform]
    requirements: Requirements
    has_dockerfile: bool
    imports: frozenset[str]
    """The modules that its script needs from packages."""
    sets_threads: bool
    """Whether its code says how many threads onnxruntime may start."""
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class BuildPlan:
    """`direct` is the reason why not, if the files cannot be run as they are."""

    manifest: Manifest
    direct: Direct | SubmissionError
    use_dockerfile: bool


def read_plan(bundle: Path) -> BuildPlan:
    """Raises `SubmissionError` if there is no way at all to run the bundle."""
    with zipfile.ZipFile(bundle) as archive:
        files = Contents(archive)
        manifest = _manifest(files)
        if manifest.dockerfile and DOCKERFILE not in files.paths:
            raise SubmissionError(f"{MANIFEST} says dockerfile = true, but there is no {DOCKERFILE} beside it.")
        may_build = DOCKERFILE in files.paths and manifest.dockerfile is not False
        try:
            direct = _direct(files, manifest)
        except SubmissionError as reason:
            if not may_build:
                raise SubmissionError("\n".join([str(reason), *cautions.lfs_pointers(files)])) from reason
            return BuildPlan(manifest, reason, use_dockerfile=True)
    return BuildPlan(manifest, direct, may_build and (manifest.dockerfile or manifest.command is None))


def package_name(bundle: Path, folder_name: str) -> str | None:
    """If the bundle's files are the inside of a Python package, the name of the folder that they need around them."""
    with zipfile.ZipFile(bundle) as archive:
        files = Contents(archive)
        if DOCKERFILE in files.paths or _manifest(files).command:
            return None
        code = PythonCode(files, folder_name)
        try:
            entry = find_entry_point(files, code)
        except SubmissionError:
            return None
        if not is_script(entry) or code.package_root(entry) != "../":
            return None
    return folder_name if folder_name.isidentifier() and not is_library(folder_name) else "mybot"


def _manifest(files: Contents) -> Manifest:
    return parse_manifest(files.read(MANIFEST)) if MANIFEST in files.paths else Manifest()


def _direct(files: Contents, manifest: Manifest) -> Direct:
    code, warnings = PythonCode(files), []
    if manifest.command:
        command = _given_command(files, manifest.command, manifest.build)
        script = _script_of(files, command)
        if script and command[1] != "-m":
            check_script(files, code, script)
    else:
        entry = find_entry_point(files, code)
        script = entry if is_script(entry) else None
        command = (script and _as_module(code, script)) or _command_for(files, entry)
        if script and (others := other_starters(files, code, script)):
            warnings.append(
                f"It runs {script}, but {listed(others)} also call{'s' * (len(others) == 1)} `run`. To run another "
                f'file, delete {script}, or write in {MANIFEST}: command = ["{others[0]}"]'
            )
    named = [path for word in command if (path := word.removeprefix("./")) in files.paths]
    binaries = {path: platform for path in named if (platform := files.platform(path))}
    requirements = find_requirements(files, script, named, has_runtime=manifest.runtime is not None)
    warnings += cautions.hidden_modules(files, command, script) + cautions.lfs_pointers(files)
    warnings += (
        cautions.missing_programs(files, command) if manifest.runtime is None and not manifest.dockerfile else []
    )
    outlines = [code.outline(path) for path in code.trace(script).modules] if script else []
    return Direct(
        command,
        binaries,
        requirements,
        DOCKERFILE in files.paths,
        imports=frozenset(code.outside_imports(script) if script else ()),
        sets_threads=any(outline and outline.mentions("intra_op_num_threads") for outline in outlines),
        warnings=(*warnings, *requirements.warnings),
    )


def _as_module(code: PythonCode, script: str) -> tuple[str, ...] | None:
    root = code.package_root(script)
    if root is None or root == "../":
        return None
    module = script.removeprefix(root).removesuffix(".py").removesuffix("/__main__")
    if "." in module or module.startswith("-"):
        return None
    return (PYTHON, "-m", *((LAUNCHER, root.rstrip("/")) if root else ()), module.replace("/", "."))


def _script_of(files: Contents, command: tuple[str, ...]) -> str | None:
    """The bundle's Python file that a command starts."""
    match command:
        case ("python", "-m", module, *_):
            path = module.replace(".", "/")
            return next((each for each in (f"{path}/__main__.py", f"{path}.py") if each in files.paths), None)
        case ("python", path, *_) if is_script(path):
            return files.find(path)
    return None


def _given_command(files: Contents, command: tuple[str, ...], build: str | None) -> tuple[str, ...]:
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


def _missing(files: Contents, word: str, build: str | None) -> SubmissionError:
    if build:
        return SubmissionError(f"{word.removeprefix('./')} is not built yet. In the bot's folder, run: {build}")
    other_case = [path for path in files.paths if path.lower() == word.removeprefix("./").lower()]
    hint = f"Linux tells it from {other_case[0]}." if other_case else "If it is compiled, build it first."
    return SubmissionError(f"The command in {MANIFEST} names {word}, which is not in the bundle. {hint}")


def _command_for(files: Contents, path: str) -> tuple[str, ...]:
    if is_script(path):
        return (PYTHON, f"./{path}" if path.startswith("-") else path)
    if files.runnable(path):
        return (f"./{path}",)
    if path.endswith(".sh"):
        return ("sh", f"./{path}")
    raise SubmissionError(f"{path} cannot be run: it is not a Python file, a compiled program or a script with #!.")
