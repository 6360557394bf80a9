"""Keeps a request on the disk until it has been carried out, so that neither a busy database nor a restart loses it."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ValidationError

from arena.service.access import Actor
from arena.service.whole_file import whole_file

UPLOADS = "uploads"
"""The folder of a home that keeps uploads."""
_REQUEST = "request.json"


class SavedRequest(BaseModel):
    what: str
    actor: Actor
    asked_at: datetime
    values: dict[str, Any]
    files: dict[str, Path | list[Path]] = {}
    """Relative to the request's folder."""
    starts: int = 0
    last_event: int = 0
    """The newest row of the history when it was first started."""


@dataclass
class KeptRequest:
    """The process that has it holds its lock, which a killed one loses at once."""

    folder: Path
    saved: SavedRequest
    lock: BaseFileLock

    @property
    def files(self) -> dict[str, Path | list[Path]]:
        return {
            name: self.folder / paths if isinstance(paths, Path) else [self.folder / path for path in paths]
            for name, paths in self.saved.files.items()
        }

    def save(self) -> None:
        with whole_file(self.folder / _REQUEST, ".draft-") as file:
            file.write(self.saved.model_dump_json().encode())

    def end(self) -> None:
        """It will not be carried out again."""
        (self.folder / _REQUEST).unlink(missing_ok=True)
        _remove(self.folder, self.lock)


def keep_request(
    place: Path, what: str, actor: Actor, asked_at: datetime, values: Mapping[str, Any], files: Mapping[str, Any]
) -> KeptRequest:
    """Each of `files` is a path or a list of them, on the same disk. They are moved, and keep their folders' names."""
    folder = place / secrets.token_hex(12)
    kept = KeptRequest(folder, SavedRequest(what=what, actor=actor, asked_at=asked_at, values=values), _lock(folder))

    def moved(file: Path) -> Path:
        relative = Path(secrets.token_hex(4), file.parent.name, file.name)
        (folder / relative).parent.mkdir(parents=True)
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())
        file.replace(folder / relative)
        return relative

    kept.lock.acquire()
    try:
        folder.mkdir(mode=0o700)
        for name, paths in files.items():
            kept.saved.files[name] = moved(paths) if isinstance(paths, Path) else list(map(moved, paths))
        kept.save()
    except BaseException:
        kept.end()
        raise
    return kept


def left_over(place: Path) -> list[KeptRequest]:
    """Take over those that a stopped process had, oldest first."""
    found = []
    for folder in place.glob("*/"):
        lock = _lock(folder)
        with suppress(TimeoutError):
            lock.acquire(blocking=False)
            if saved := _read(folder):
                found.append(KeptRequest(folder, saved, lock))
            else:
                _remove(folder, lock)
    return sorted(found, key=lambda kept: kept.saved.asked_at)


def waiting(place: Path) -> list[SavedRequest]:
    """All that have not been carried out yet, whichever process has them."""
    return list(filter(None, map(_read, place.glob("*/"))))


def _read(folder: Path) -> SavedRequest | None:
    try:
        return SavedRequest.model_validate_json((folder / _REQUEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        return None


def _lock(folder: Path) -> BaseFileLock:
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    return FileLock(folder.with_suffix(".lock"), thread_local=False)


def _remove(folder: Path, lock: BaseFileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
