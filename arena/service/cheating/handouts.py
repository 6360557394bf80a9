"""Reads the code that a teacher gave to everyone, which an audit must not take for a copy."""

from collections.abc import Iterator
from pathlib import Path

from arena.records.errors import ArenaError, SubmissionError
from arena.sandbox.bundles import notebooks
from arena.sandbox.bundles.layout import select_files
from arena.sandbox.bundles.sources import open_source
from arena.service.home import Home


def code_in(home: Home, name: str, data: bytes, gaps: list[str]) -> list[tuple[str, bytes]]:
    """An assignment's own handout. If it cannot be read, the audit goes on and says so in `gaps`."""
    with home.blobs.scratch() as scratch:
        (path := scratch / name).write_bytes(data)
        try:
            return list(handout_files(home, path))
        except ArenaError as error:
            gaps.append(f"Any code in {name} still counts as the students' own. {error}".replace(str(path), name))
            return []


def handout_files(home: Home, handout: Path) -> Iterator[tuple[str, bytes]]:
    """It may be a file, a folder or an archive. It is read as an upload is, but need not be a bot that runs."""
    settings = home.settings.sandbox
    try:
        with home.blobs.scratch() as scratch, open_source(handout, scratch, settings) as source:
            files, _ = select_files(source, settings)
            source.prepare(files.values())
            for path, file in files.items():
                with source.open(file) as content:
                    yield path, (data := content.read(file.size))
                if path.lower().endswith(notebooks.SUFFIX):
                    yield from (
                        (name, text.encode(errors="replace")) for name, text in notebooks.code_in_notebook(data).items()
                    )
    except SubmissionError as error:
        raise ArenaError(f"The handout could not be read. {error}") from error
