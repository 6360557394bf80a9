"""A folder that all of one user's arenas on this host share, as they share the engine's images."""

import os
import stat
import sys
import tempfile
from pathlib import Path


def host_cache(fallback: Path) -> Path:
    """The shared folder, or `fallback` if another user got to its name first. Nothing in it is precious."""
    if sys.platform == "win32":
        return fallback
    folder = Path(tempfile.gettempdir(), f"president-arena-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    is_private = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
    return folder if is_private else fallback
