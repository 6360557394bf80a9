"""What a BOT argument may be."""

from contextlib import suppress
from pathlib import Path

from arena.records.errors import NotFoundError
from arena.shipped import example_bots


def local_source(reference: str) -> Path | None:
    """The file or folder that a BOT argument means. A path wins over an example of the same name."""
    with suppress(OSError, RuntimeError):
        if reference and (path := Path(reference).expanduser()).exists():
            return path
    return example_bots().get(reference)


def not_a_bot(reference: str, also: str = "") -> NotFoundError:
    return NotFoundError(f"{reference!r} is not a file, a folder{also} or an example ({', '.join(example_bots())}).")
