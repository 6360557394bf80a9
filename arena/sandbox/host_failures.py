"""Keeps the host's own trouble, such as a full disk, from being blamed on a bot."""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.records.errors import PlatformError

_FULL_DISK = ("no space left on device", "disk quota exceeded")


@contextmanager
def host_failures(doing: str) -> Iterator[None]:
    """Raise an error of the operating system as `PlatformError`. `doing` completes "Could not ..."."""
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise PlatformError(f"Could not {doing}: {error.strerror or error}{where}.") from error


def tells_of_full_disk(message: str) -> bool:
    return any(words in message.lower() for words in _FULL_DISK)
