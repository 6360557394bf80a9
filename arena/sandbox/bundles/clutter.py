"""What tools and operating systems leave in a folder, and a bot does not need."""

import re
from collections.abc import Collection
from pathlib import Path

from arena.sandbox.bundles.paths import parents

_NAMES = frozenset(
    {"__MACOSX", "__pycache__", ".git", ".hg", ".svn", ".idea", ".vscode", ".vs", ".ipynb_checkpoints", ".venv", ".tox"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store", "Thumbs.db", "desktop.ini"}
    # It usually holds secrets, such as the token for this very arena.
    | {".env"}
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta/history")
_CARGO_RELEASE = re.compile(r"target/([^/]+-linux-[^/]+/)?release/[^/.]+")


def is_clutter_folder(folder: Path) -> bool:
    """Whether a folder on disk is not even worth listing."""
    return folder.name in _NAMES or any((folder / mark).is_file() for mark in _ENVIRONMENT_MARKS)


def without_clutter(paths: Collection[str]) -> list[str]:
    environments = _marked(paths, _ENVIRONMENT_MARKS)
    if len({path.partition("/")[0] for path in paths} - _NAMES) == 1:
        # `python -m venv .` makes the bot's own folder an environment.
        environments = {folder for folder in environments if "/" in folder}
    return [path for path in paths if not is_clutter(path) and environments.isdisjoint(parents(path))]


def is_clutter(path: str) -> bool:
    """By its name alone."""
    return not _NAMES.isdisjoint(path.split("/")) or path.rpartition("/")[2].startswith("._")


def build_products(paths: Collection[str]) -> set[str]:
    """The files in build folders, such as cargo's `target`. They are left out unless the bot runs them."""
    folders = _marked(paths, ("CACHEDIR.TAG",))
    folders |= {path.removesuffix("Cargo.toml") + "target" for path in paths if f"/{path}".endswith("/Cargo.toml")}
    if "pyvenv.cfg" in paths:
        folders |= {"bin", "lib", "lib64", "include", "share", "Lib", "Scripts", "Include"}
    return {path for path in paths if path in folders or not folders.isdisjoint(parents(path))}


def is_cargo_release(path: str) -> bool:
    return _CARGO_RELEASE.fullmatch(path) is not None


def _marked(paths: Collection[str], marks: tuple[str, ...]) -> set[str]:
    return {path.removesuffix(f"/{mark}") for mark in marks for path in paths if path.endswith(f"/{mark}")}
