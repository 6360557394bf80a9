"""Reads the files of a bundle that has been written."""

import unicodedata
import zipfile
from collections.abc import Sequence
from itertools import accumulate

from arena.sandbox.bundles.executables import HEAD_SIZE, Platform, built_for
from arena.sandbox.bundles.writing import is_executable
from arena.sandbox.text_files import LONGEST_TEXT

_PATHS_SHOWN = 10


class Contents:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.paths = set(archive.namelist())

    def read(self, path: str, size: int = LONGEST_TEXT + 1) -> bytes:
        with self._archive.open(path) as file:
            return file.read(size)

    def size(self, path: str) -> int:
        return self._archive.getinfo(path).file_size

    def platform(self, path: str) -> Platform | None:
        return built_for(self.read(path, HEAD_SIZE))

    def runnable(self, path: str) -> bool:
        return is_executable(self._archive.getinfo(path))

    def find(self, word: str) -> str | None:
        path = unicodedata.normalize("NFC", word).removeprefix("./")
        return next((found for found in (path, f"{path}.exe") if found in self.paths), None)


def listed(names: Sequence[str]) -> str:
    more = len(names) - _PATHS_SHOWN
    return ", ".join(names[:_PATHS_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def folders_above(path: str) -> list[str]:
    """`a/b/`, `a/` and the empty string, for `a/b/c`."""
    return list(accumulate((f"{part}/" for part in path.split("/")[:-1]), initial=""))[::-1]
