"""Makes a new bot from one of the starters. It needs no home and no database."""

import io
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

from arena.records.errors import ArenaError
from arena.service.names import clean_name
from arena.shipped import shipped
from arena_sdk import examples


class Language(StrEnum):
    PYTHON = "python"
    RUST = "rust"
    STDIO = "stdio"
    JAVASCRIPT = "javascript"
    JAVA = "java"


_LEFTOVERS = frozenset({"__pycache__", ".pytest_cache", ".DS_Store", "target", "Cargo.lock", "classes", "policy.npz"})
WHOLE_EXAMPLES = {"learner": "rl", "sb3": "sb3", "notebook": "notebook"}
"""Those that are not ready to play but come with their own README, and their folders in `examples`."""
RUST_EXAMPLE = "expert"
# The crate is not on crates.io, so each Rust bot carries it, with the proto file where its build script looks.
_CARRIED = {Language.RUST: ("sdk/rust", "proto/president_v1.proto")}
_C_COMPILER = "cc -O2 -static"
_TOOLCHAINS = {
    Language.RUST: "Rust 1.88 or newer, with rustup",
    Language.STDIO: "a C compiler",
    Language.JAVA: "JDK 17 or newer",
}
_EXAMPLE_TEST = """\
from bot import {bot}

from arena_sdk.testing import ask, view_of


def test_makes_a_legal_move():
    view = view_of("5C 5D 9H", table="4H")
    assert view.is_legal(ask({bot}(), view))
"""


def starter_files(name: str, language: Language, example: str | None = None) -> dict[str, bytes]:
    """The files of a new bot, by their paths in its folder. An `example` bot takes the place of its strategy."""
    files = _contents(shipped("starters") / language)
    if example is not None:
        files = _example_files(example, language, files)
    for carried in _CARRIED.get(language, ()):
        for file in _files_in(shipped(carried)):
            files[Path("vendor", carried, file.relative_to(shipped(carried))).as_posix()] = file.read_bytes()
    files["README.md"] = files["README.md"].replace(b"{name}", name.encode())
    return files


def language_of(example: str | None) -> Language:
    return Language.RUST if example == RUST_EXAMPLE else Language.PYTHON


def starter_zip(name: str, language: Language) -> bytes:
    """A new bot as a zip that holds the folder `name`."""
    name = clean_name(name, "bot")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in starter_files(name, language).items():
            entry = zipfile.ZipInfo(f"{name}/{path}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_starter(folder: Path, language: Language, example: str | None = None) -> list[str]:
    """Write a new bot into `folder`, and return its files' paths there. Nothing is ever overwritten."""
    files = starter_files(clean_name(folder.resolve().name, "bot"), language, example)
    _require_room(folder, files)
    if language is Language.STDIO:
        for path in ("bot.toml", "README.md"):
            files[path] = files[path].replace(_C_COMPILER.encode(), _local_c_compiler().encode())
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return sorted(files)


def build_command(folder: Path) -> str | None:
    """The command that builds a new bot, to be run in its folder. None if it needs no building."""
    manifest = folder / "bot.toml"
    return tomllib.loads(manifest.read_text("utf-8")).get("build") if manifest.exists() else None


def build_starter(folder: Path, language: Language, command: str) -> str | None:
    """Build a new bot, with the compiler's output on standard error. Returns None, or why it is not built."""
    words = shlex.split(command)
    if not shutil.which(words[0]):
        return f"{words[0]} is not on the PATH. Install {_TOOLCHAINS[language]}, or use the Dockerfile (see README.md)."
    status = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode
    return f"`{command}` failed with status {status}." if status else None


def _example_files(example: str, language: Language, starter: dict[str, bytes]) -> dict[str, bytes]:
    if example not in (names := [*examples.NAMES, *WHOLE_EXAMPLES, RUST_EXAMPLE]):
        raise ArenaError(f"There is no example bot called {example!r}. Choose from {', '.join(names)}.")
    if language is not (written_in := language_of(example)):
        raise ArenaError(f"{example} is in {written_in.title()}, so --from cannot go with --lang {language}.")
    if example == RUST_EXAMPLE:
        files = starter | _contents(shipped("examples") / example)
        for path in ("Cargo.toml", "search/Cargo.toml"):
            files[path] = files[path].replace(b"../../sdk/rust", b"vendor/sdk/rust")
        files["Dockerfile"] = files["Dockerfile"].replace(b"COPY vendor", b"COPY search search\nCOPY vendor")
        return files
    if example in WHOLE_EXAMPLES:
        return _contents(shipped("examples") / WHOLE_EXAMPLES[example])
    test = _EXAMPLE_TEST.format(bot=examples.bot_class(example).__name__)
    return starter | _contents(examples.FOLDER / example) | {"test_bot.py": test.encode()}


def _contents(folder: Path) -> dict[str, bytes]:
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in _files_in(folder)}


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for entry in sorted(path.iterdir()):
        if entry.name not in _LEFTOVERS:
            yield from _files_in(entry)


def _require_room(folder: Path, files: dict[str, bytes]) -> None:
    """Hidden things such as .git and .venv may be there already."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise ArenaError(f"{folder} is a file. Choose another name for the new bot.")
    ours = {Path(path).parts[0] for path in files}
    for entry in sorted(folder.iterdir()):
        if entry.name in ours or not entry.name.startswith("."):
            raise ArenaError(
                f"The folder {folder} already holds {entry.name}. Choose another name, or an empty folder."
            )


def _local_c_compiler() -> str:
    compiler = next(filter(shutil.which, ("cc", "gcc", "clang")), "cc")
    # macOS has no static C library.
    return f"{compiler} -O2" if sys.platform == "darwin" else f"{compiler} -O2 -static"
