"""Bundles and built artifacts: immutable files, named by the hash of their content."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from arena.records.errors import PlatformError

_STALE_SCRATCH_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Blobs:
    root: Path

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
        """A folder for a file on its way in. It is on the same disk, so that `keep` only renames."""
        incoming = self.root / "incoming"
        incoming.mkdir(parents=True, exist_ok=True)
        _remove_stale(incoming)
        with tempfile.TemporaryDirectory(dir=incoming, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def keep(self, file: Path, digest: str) -> None:
        """Move a file from `scratch` into the store. It is on the disk before any row can name it."""
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())
        target = self.path(digest)
        target.parent.mkdir(exist_ok=True)
        file.replace(target)


def _remove_stale(incoming: Path) -> None:
    """Clear what killed processes left."""
    for folder in incoming.iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _STALE_SCRATCH_SECONDS:
                shutil.rmtree(folder)
