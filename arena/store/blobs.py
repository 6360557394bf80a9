"""Bundles and built artifacts: immutable files, named by the hash of their content.

A file is on the disk before any row names it. Meanwhile it has a marker, so that it is not removed as unneeded, and so
that it can be found if its row never comes.
"""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from arena.records.errors import PlatformError

if TYPE_CHECKING:
    from filelock import BaseFileLock

_BUILT = "built"
# At a deadline a server has a hundred folders open, and trying each one's lock for every upload would hold it up.
_open_here: set[str] = set()


@dataclass(frozen=True)
class Unnamed:
    """A stored file that may have no row. If it was `built`, its row may yet come with the build's outcome."""

    digest: str
    built: bool
    kept_at: float
    marker: Path


@dataclass(frozen=True)
class Blobs:
    root: Path
    built: bool = False
    """Whether the rows for the files kept here come only after their `scratch` block has ended."""

    @property
    def for_builds(self) -> "Blobs":
        return Blobs(self.root, built=True)

    def path(self, digest: str) -> Path:
        return self.root / digest[:2] / digest

    def fetch(self, digest: str) -> Path:
        path = self.path(digest)
        if not path.is_file():
            raise PlatformError(f"The stored file {path} is missing. Restore it from a backup.")
        return path

    def digests(self) -> list[str]:
        return [path.name for path in self.root.glob("??/*")]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder for a file on its way in. Commit the row that names the file before the block ends."""
        self.clear_scratch()
        folder = self._folder("incoming") / secrets.token_hex(8)
        _open_here.add(folder.name)
        try:
            with self._lock(folder.name):
                folder.mkdir(mode=0o700)
                try:
                    yield folder
                    for marker in self._folder("unnamed").glob(f"*.{folder.name}"):
                        marker.unlink()
                finally:
                    shutil.rmtree(folder, ignore_errors=True)
        finally:
            self._drop_lock(folder.name)
            _open_here.discard(folder.name)

    def keep(self, file: Path, digest: str) -> None:
        """Move a file from `scratch` into the store."""
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())
        keeper, target = file.relative_to(self.root / "incoming").parts[0], self.path(digest)
        target.parent.mkdir(exist_ok=True)
        with self._lock("keeping"):
            (self._folder("unnamed") / ".".join([digest, keeper, *[_BUILT] * self.built])).touch()
            file.replace(target)

    def remove(self, digests: set[str], needed: Callable[[], set[str]]) -> tuple[set[str], set[str]]:
        """Remove those that are not `needed`, which is asked while no file can be kept.

        Returns those that are gone, and those that must wait because a row may be about to name them.
        """
        with self._lock("keeping"):
            # In this order: a marker goes only once its row has come.
            marked = self.marked()
            unneeded = digests - needed()
            for digest in unneeded - marked:
                self.path(digest).unlink(missing_ok=True)
        return unneeded - marked, unneeded & marked

    def marked(self) -> set[str]:
        return {marker.name.partition(".")[0] for marker in self.root.glob("unnamed/*")}

    def unnamed(self) -> list[Unnamed]:
        found = []
        for marker in self.root.glob("unnamed/*"):
            digest, keeper, *built = marker.name.split(".")
            with suppress(FileNotFoundError):
                if not self._is_open(keeper):
                    found.append(Unnamed(digest, bool(built), marker.stat().st_mtime, marker))
        return found

    def clear_scratch(self) -> None:
        """Remove the folders of processes that were killed."""
        for folder in self.root.glob("incoming/*"):
            if not self._is_open(folder.name):
                shutil.rmtree(folder, ignore_errors=True)

    def _is_open(self, keeper: str) -> bool:
        if keeper in _open_here:
            return True
        try:
            with self._lock(keeper).acquire(blocking=False):
                pass
        except TimeoutError:
            return True
        self._drop_lock(keeper)
        return False

    def _lock(self, name: str) -> "BaseFileLock":
        # Imported here, since every command loads this module and few keep a file.
        from filelock import FileLock

        return FileLock(self._folder("locks") / name, thread_local=False)

    def _drop_lock(self, name: str) -> None:
        with suppress(OSError):
            (self.root / "locks" / name).unlink()

    def _folder(self, name: str) -> Path:
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name
