"""Writes the tar of an image's layer, with Python bytecode beside its sources.

A container's root is read-only, so without bytecode every leg would compile every module again.
"""

import importlib.util
import io
import marshal
import mmap
import os
import stat
import sys
import tarfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from arena.sandbox.bundles.writing import is_executable
from arena.sandbox.settings import MB

# A pyc with these flags is used with no look at its source, which also saves a slow call on an overlay.
_UNCHECKED = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
# Linux looks for a file's access list only if its group has rights, and on a FUSE overlay those looks slow a bot's
# start. So files give their group nothing, and belong to one that has no members.
_EMPTY_GROUP = 65533


class Layer:
    """Every file is root's, and readable by all."""

    def __init__(self, file: IO[bytes]) -> None:
        self._tar = tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT, copybufsize=MB)  # type: ignore[call-overload]  # noqa: SIM115
        self._file = file
        self._added: set[str] = set()

    def add_stream(self, path: str, content: IO[bytes], size: int, *, executable: bool = False) -> None:
        self._add(path, tarfile.REGTYPE, 0o755 if executable else 0o644, content, size)

    def add_bytes(self, path: str, content: bytes) -> None:
        self.add_stream(path, io.BytesIO(content), len(content))

    def add_file(self, path: str, source: Path) -> None:
        with source.open("rb") as file:
            status = os.fstat(file.fileno())
            self.add_stream(path, file, status.st_size, executable=bool(status.st_mode & 0o100))

    def add_module(self, path: str, source: Path) -> None:
        """Add one of our own files, and if it is Python, this interpreter's bytecode for it."""
        self.add_file(path, source)
        if source.suffix == ".py" and (code := _bytecode(source, path)):
            cached = PurePosixPath(path).parent / "__pycache__" / f"{source.stem}.{sys.implementation.cache_tag}.pyc"
            self.add_bytes(str(cached), _UNCHECKED + code)

    def add_zip(self, archive: zipfile.ZipFile, folder: str) -> None:
        """Add the files of a bundle or an artifact."""
        for member in archive.infolist():
            with archive.open(member) as file:
                self.add_stream(f"{folder}/{member.filename}", file, member.file_size, executable=is_executable(member))

    def add_link(self, path: str, target: str) -> None:
        self._add(path, tarfile.SYMTYPE, 0o777, link=target)

    def add_folder(self, path: str, mode: int = 0o755) -> None:
        self._add(path, tarfile.DIRTYPE, mode)

    def links_to(self, libraries: Iterable[str]) -> list[str]:
        """Those of these shared libraries that a compiled file names. There, names lie between zero bytes."""
        self._file.flush()
        if not self._added:
            return []
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return [name for name in libraries if content.find(b"\0%s\0" % name.encode(), 0) >= 0]

    def chunks(self) -> Iterator[bytes]:
        """End the tar, and read it."""
        self._tar.close()
        self._file.seek(0)
        return iter(lambda: self._file.read(MB), b"")

    def _add(
        self, path: str, kind: bytes, mode: int, content: IO[bytes] | None = None, size: int = 0, link: str = ""
    ) -> None:
        path = path.strip("/")
        if not path or path in self._added:
            return
        self.add_folder(path.rpartition("/")[0])
        member = tarfile.TarInfo(path)
        member.type, member.mode, member.size, member.linkname = kind, mode & ~stat.S_IRWXG, size, link
        member.gid = _EMPTY_GROUP
        self._tar.addfile(member, content)
        self._added.add(path)


def _bytecode(source: Path, name: str) -> bytes | None:
    """Marshalled code: from the host's own cache, where that is sure to be current, or else compiled now."""
    status = source.stat()
    # The stamp has whole seconds, so it may miss an edit. Hence the cache must also be the newer file.
    stamp = b"".join(
        (number & 0xFFFFFFFF).to_bytes(4, "little") for number in (0, int(status.st_mtime), status.st_size)
    )
    with suppress(OSError):
        cache = Path(importlib.util.cache_from_source(str(source), optimization=""))
        cached = cache.read_bytes()
        if cached.startswith(importlib.util.MAGIC_NUMBER + stamp) and cache.stat().st_mtime >= status.st_mtime:
            return cached[len(_UNCHECKED) :]
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return marshal.dumps(compile(source.read_bytes(), name, "exec", dont_inherit=True, optimize=0))
    return None
