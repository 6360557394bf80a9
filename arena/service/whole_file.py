"""Writes a private file that appears whole or not at all, and leaves nothing behind if its writer is killed."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

_OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def whole_file(destination: Path, draft_prefix: str) -> Iterator[BinaryIO]:
    """On Linux the draft has no name until it is finished. Elsewhere, the next call removes a dead writer's draft."""
    for old in destination.parent.glob(f"{draft_prefix}*"):
        # A draft is locked before anything is written to it. Windows itself refuses to remove an open file.
        with suppress(OSError):
            if old.is_file() and old.stat().st_size:
                with old.open("r+b") as file:
                    _lock(file.fileno())
                old.unlink()
    draft = destination.with_name(draft_prefix + secrets.token_hex(8))
    nameless = _open_nameless(destination.parent)
    try:
        with open(draft, "xb", opener=_private) if nameless is None else os.fdopen(nameless, "wb") as written:
            with suppress(OSError):
                _lock(written.fileno())
            yield written
            written.flush()
            os.fsync(written.fileno())
            if nameless is not None:
                # Only with a descriptor does Python make the call that follows this link.
                os.link(_OPEN_FILES / str(nameless), draft, src_dir_fd=nameless, follow_symlinks=True)
            if sys.platform == "win32":
                written.close()
            draft.replace(destination)
    finally:
        draft.unlink(missing_ok=True)


def _open_nameless(folder: Path) -> int | None:
    if sys.platform == "linux" and _OPEN_FILES.is_dir():
        with suppress(OSError):  # Not every file system can.
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600)
    return None


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _lock(descriptor: int) -> None:
    if sys.platform != "win32":
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
