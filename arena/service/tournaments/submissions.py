"""Reads a folder of submissions, as a teacher downloads it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.records.errors import ArenaError
from arena.service.names import name_key, numbered, usable_name

_ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")
_CLUTTER = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Submission:
    name: str
    owner: str
    source: Path


def in_folder(folder: Path) -> list[Path]:
    """Every file and folder in it but hidden ones. What is not a bot is reported later, never dropped unseen."""
    if not (found := _contents(folder)):
        raise ArenaError(f"There are no submissions in {folder}.")
    return found


def named(sources: Sequence[Path]) -> list[Submission]:
    """Names each after its file. Of `ada.py` and `ada.zip`, both are Ada's, and each keeps its suffix."""
    owners = [usable_name(_stem(source)) for source in sources]
    shared = Counter(map(name_key, owners))
    taken: set[str] = set()
    submissions = []
    for source, owner in zip(sources, owners, strict=True):
        name = numbered(owner if shared[name_key(owner)] == 1 else usable_name(source.name), taken)
        taken.add(name_key(name))
        submissions.append(Submission(name, owner, source))
    return submissions


def unwrapped(source: Path) -> Path:
    """Course sites put each student's archive or file in a folder of its own."""
    if source.is_dir() and len(inside := _contents(source)) == 1:
        (only,) = inside
        if only.is_file() and not only.is_symlink() and only.name.lower().endswith((".py", *_ARCHIVES)):
            return only
    return source


def _contents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name[0] != "." and path.name.lower() not in _CLUTTER)


def _stem(source: Path) -> str:
    name = source.resolve().name if source.name in ("", "..") else source.name
    if source.is_file():
        for suffix in (".py", *_ARCHIVES):
            if name.lower().endswith(suffix):
                return name[: -len(suffix)]
    return name
