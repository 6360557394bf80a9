"""Finds the file in which a bot lists its packages, whichever tool wrote it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from packaging.utils import canonicalize_name

from arena.records.errors import SubmissionError
from arena.records.saved_text import decode
from arena.sandbox.bundles.contents import Contents, folders_above
from arena.sandbox.packages import conda, poetry
from arena.sandbox.packages.requirements import (
    LONGEST_REQUIREMENTS,
    REQUIREMENTS,
    Requirements,
    RequirementsReader,
    is_provided,
)
from arena.sandbox.text_files import LONGEST_TEXT, decode_text
from arena_sdk._shared.toml import read_toml

_PROJECT_FILES = ("pyproject.toml", "environment.yml", "environment.yaml", "Pipfile")
DECLARING_FILES = (REQUIREMENTS, *_PROJECT_FILES)

_LOCK_FILES = ("uv.lock", "poetry.lock")
_LONGEST_LOCK = 4 * 1024 * 1024
_MOST_LOCKED = 1_000
_MOST_TRIED = 4
# Both tools write each package in just this way. The whole file would be costly to read as TOML.
_LOCKED = re.compile(rb'^\[\[package\]\]\r?\nname = "(\w[\w.-]{0,99})"\r?\nversion = "(\d[\w.!]{0,39})"', re.MULTILINE)


def find_requirements(files: Contents, script: str | None, named: Sequence[str], *, has_runtime: bool) -> Requirements:
    """`named` are the files in the bot's command. Only a fault in requirements.txt refuses the bot."""
    folders = dict.fromkeys(["", *(folder for path in [*named, script or ""] for folder in folders_above(path))])
    if listing := next((path for folder in folders if (path := folder + REQUIREMENTS) in files.paths), None):
        reader = _reader(files, listing)
        reader.add_file(listing, files.read(listing, LONGEST_REQUIREMENTS + 1))
        return reader.result()
    # A project's file would list the very libraries that the runtime is there to spare.
    if script is None or has_runtime:
        return Requirements()
    others = [path for name in _PROJECT_FILES for folder in folders if (path := folder + name) in files.paths]
    warnings: tuple[str, ...] = ()
    for path in [script, *others[:_MOST_TRIED]]:
        try:
            found = _read(files, path)
        except (ValueError, SubmissionError) as error:
            warnings += (f"No packages were read from {path}: {str(error).rstrip('.')}.",)
            continue
        warnings += found.warnings
        if found.wanted:
            return replace(found, warnings=warnings)
    return Requirements(warnings=warnings)


def _reader(files: Contents, source: str) -> RequirementsReader:
    return RequirementsReader(
        source, lambda path: files.read(path, LONGEST_REQUIREMENTS + 1) if path in files.paths else None
    )


def _read(files: Contents, path: str) -> Requirements:
    reader = _reader(files, path)
    if path.endswith((".yml", ".yaml")):
        for_conda, lines = conda.read_environment(decode_text(files.read(path), path))
        for line in for_conda:
            reader.add_if_usable(line, from_conda=True)
    elif path.endswith("Pipfile"):
        lines = list(poetry.table_lines(_table(read_toml(decode_text(files.read(path), path)), "packages")))
    elif path.endswith(".toml"):
        lines = list(_project_lines(read_toml(decode_text(files.read(path), path))))
    else:
        metadata = read_toml(_inline_metadata(decode(files.read(path, LONGEST_TEXT)).text))
        lines = list(_project_lines(metadata | {"project": metadata}))
    for line in lines:
        reader.add_if_usable(line)
    found = reader.result()
    return replace(found, locked=_locked(files, folders_above(path)[0])) if path.endswith(".toml") else found


def _inline_metadata(source: str) -> str:
    """The TOML in a script's `# /// script` comment, as `uv add --script` writes it."""
    lines = [line.rstrip() for line in source.splitlines()]
    if "# /// script" not in lines:
        return ""
    block = lines[lines.index("# /// script") + 1 :]
    if "# ///" not in block:
        raise ValueError("its `# /// script` comment has no `# ///` at its end")
    return "\n".join(line[2:] for line in block[: block.index("# ///")])


def _project_lines(document: dict[str, Any]) -> Iterator[str]:
    lines = _table(document, "project").get("dependencies")
    if lines is None:
        yield from poetry.table_lines(_table(document, "tool", "poetry", "dependencies"))
        return
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise ValueError('dependencies must be a list such as ["numpy"]')
    # The index's package of the same name would be someone else's.
    elsewhere = {
        canonicalize_name(name): str(source.get("git") or source.get("url") or source.get("path") or "./")[:200]
        for name, source in _table(document, "tool", "uv", "sources").items()
        if isinstance(source, dict) and "index" not in source
    }
    for line in lines:
        name = canonicalize_name(re.split(r"[^\w.-]", line.strip(), maxsplit=1)[0])
        yield f"{name} @ {elsewhere[name]}" if name in elsewhere else line


def _table(document: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        inner = document.get(key)
        document = inner if isinstance(inner, dict) else {}
    return document


def _locked(files: Contents, folder: str) -> tuple[str, ...]:
    lock = next((folder + name for name in _LOCK_FILES if folder + name in files.paths), None)
    pairs = _LOCKED.findall(files.read(lock, _LONGEST_LOCK))[:_MOST_LOCKED] if lock else []
    # A package that is there twice has a version for each Python, which pip can choose by itself.
    times = Counter(name for name, _ in pairs)
    pins = (f"{name.decode()}=={version.decode()}" for name, version in pairs if times[name] == 1)
    return tuple(pin for pin in pins if not is_provided(pin))
