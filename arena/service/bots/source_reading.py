"""Opens a bot's stored files one at a time, for reading in a browser."""

import zipfile
from dataclasses import dataclass

from arena.audit.shapes import is_source
from arena.records.errors import NotFoundError
from arena.records.saved_text import decode
from arena.service.access import Actor
from arena.service.bots.source_code import source_file
from arena.service.home import Home

_MOST_BYTES = 512 * 1024


@dataclass(frozen=True)
class Source:
    sizes: dict[str, int]
    """Of every file, by its path. An image has none that can be read here."""
    path: str | None = None
    text: str | None = None
    """None if the file is too large to show, or is not text."""


def read_source(home: Home, actor: Actor, name: str, number: int, path: str | None) -> Source:
    """With no `path`, it opens the first file of code."""
    bundle, saved_as = source_file(home, actor, name, number)
    if not saved_as.endswith(".zip"):
        return Source({})
    with zipfile.ZipFile(bundle) as archive:
        sizes = {each.filename: each.file_size for each in archive.infolist() if not each.is_dir()}
        path = path or min(sizes, key=lambda each: (not is_source(each), each.count("/"), "bot" not in each, each))
        if path not in sizes:
            raise NotFoundError(f"This bot has no file named {path[:200]!r}.")
        data = archive.read(path) if sizes[path] <= _MOST_BYTES else None
    text = None if data is None else decode(data).text
    return Source(sizes, path, None if text is None or "\0" in text else text)
