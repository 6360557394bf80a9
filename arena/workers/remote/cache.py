"""The bundles and artifacts that a worker has fetched or built, named by their hashes."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

# Another worker on this host may be using a file that was touched more recently.
_IN_USE_SECONDS = 3_600
_STALE_SCRATCH_SECONDS = 24 * 3_600


@dataclass(frozen=True)
class Cache:
    folder: Path
    most_bytes: float
    idle_seconds: float

    def fetch(self, digest: str, download: Callable[[Path], None]) -> Path:
        path = self.folder / digest
        if path.is_file():
            os.utime(path)
        else:
            with self.scratch() as scratch:
                download(scratch / digest)
                self.keep(scratch / digest, digest)
        return path

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".", ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def keep(self, file: Path, digest: str) -> None:
        file.replace(self.folder / digest)

    def trim(self, in_use: Collection[str], uninstall: Callable[[str], None]) -> None:
        """Remove what has been idle too long, and then the least recently used until the rest fits."""
        files = []
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):
                found = path.stat()
                if path.is_file():
                    files.append((time.time() - found.st_mtime, found.st_size, path))
                elif time.time() - found.st_mtime > _STALE_SCRATCH_SECONDS:
                    shutil.rmtree(path)
        total = sum(size for _, size, _ in files)
        for idle, size, path in sorted(files, reverse=True):
            due = total > self.most_bytes or idle > self.idle_seconds
            if due and idle > _IN_USE_SECONDS and path.name not in in_use:
                uninstall(path.name)
                path.unlink(missing_ok=True)
                total -= size
