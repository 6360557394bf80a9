"""Notices work that is only what the student was given: an example, a starter, the handout or a reference bot."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath

from arena.audit.shapes import is_source
from arena.service.home import Home
from arena.service.tournaments.plan import references_of
from arena.shipped import example_bots, shipped
from arena.store.assignments import Assignment

_MOST_BYTES = 2**20
# These do not make a bot, though a file of weights does.
_NO_PART = (".toml", ".md", ".lock", ".gitignore")


class Originals:
    def __init__(self, home: Home, assignment: Assignment) -> None:
        self._home = home
        given = {
            each.name.removeprefix("house:"): _of_bundle(home.blobs.path(each.version.digest))
            for each in references_of(assignment.tournament)
            if each.version
        }
        if name := assignment.handout_name:
            data = assignment.handout or b""
            given["the handout"] = _of_zip(io.BytesIO(data)) or _hashes([(name, data)])
        self._given = {**_shipped(), **given}

    def of(self, digest: str) -> str | None:
        """The name of the one that has all of this bundle's files."""
        own = _of_bundle(self._home.blobs.path(digest))
        return next((name for name, files in self._given.items() if own and own <= files), None)


@cache
def _shipped() -> dict[str, frozenset[bytes]]:
    starters = {f"the {each.name} starter": each for each in sorted(shipped("starters").iterdir()) if each.is_dir()}
    return {name: _of_folder(folder) for name, folder in (example_bots() | starters).items()}


def _of_folder(folder: Path) -> frozenset[bytes]:
    files = (each for each in folder.rglob("*") if each.is_file() and not {"target", "__pycache__"} & set(each.parts))
    return _hashes((each.name, each.read_bytes()) for each in files)


@lru_cache(maxsize=20_000)
def _of_bundle(path: Path) -> frozenset[bytes]:
    return _of_zip(path)


def _of_zip(file: Path | io.BytesIO) -> frozenset[bytes]:
    try:
        with zipfile.ZipFile(file) as archive:
            return _hashes(
                (each.filename, archive.read(each) if each.file_size <= _MOST_BYTES else str(each.CRC).encode())
                for each in archive.infolist()
                if not each.is_dir()
            )
    except (OSError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        return frozenset()


def _hashes(files: Iterable[tuple[str, bytes]]) -> frozenset[bytes]:
    """A file's name and its spacing make no difference."""
    return frozenset(
        hashlib.sha256(b"".join(data.split()) if is_source(name) else data).digest()
        for name, data in files
        if not PurePosixPath(name).name.endswith(_NO_PART)
    )
