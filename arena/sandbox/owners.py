"""Makes sure that nothing outlives the process that started it.

Each open sandbox is an owner: it labels its containers with its id, and holds a file lock. If it is killed, its reaper
cleans up. If the reaper is killed too, the next sandbox to open finds the lock free and sweeps.
"""

import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from arena.records.errors import PlatformError
from arena.records.program import SandboxKind

_REAPER = Path(__file__).with_name("reaper.py")
# A socket's path may have about 100 bytes, and the referee needs some of them.
_LONGEST_TEMPORARY_PATH = 40


class Owner:
    def __init__(self, kind: SandboxKind, state_dir: Path, remove_bots: Callable[[str], None]) -> None:
        """`remove_bots` removes what the owner with a given id has started."""
        self.id = secrets.token_hex(6)
        self._kind, self._remove_bots = kind, remove_bots
        self._register = state_dir.resolve() / "owners" / kind
        self._register.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self._register / f"{self.id}.lock", thread_local=False)
        self._note = self._register / f"{self.id}.owner"
        self._guard = threading.Lock()
        self._folder: Path | None = None
        self._reaper: subprocess.Popen[bytes] | None = None

    def folder(self) -> Path:
        """The owner's private folder. Call it before starting anything: the first call starts the reaper."""
        with self._guard:
            if self._folder is None:
                self._folder = self._claim()
            return self._folder

    def tell_reaper(self, line: str) -> None:
        with self._guard, suppress(OSError):
            if self._reaper and self._reaper.stdin:
                self._reaper.stdin.write(f"{line}\n".encode())

    def sweep(self) -> None:
        """Clean up after the dead owners of this state folder."""
        for note in self._register.glob("*.owner"):
            lock = FileLock(note.with_suffix(".lock"))
            # What cannot be removed now must not keep the sandbox from opening. Its note stays.
            with suppress(Timeout, FileNotFoundError, PlatformError), lock.acquire(blocking=False):
                self._remove_bots(note.stem)
                _forget(note)

    def close(self) -> None:
        if self._folder is None:
            return
        # If the engine is away, the note stays for a later sweep.
        with suppress(PlatformError):
            self._remove_bots(self.id)
            _forget(self._note)
        shutil.rmtree(self._folder, ignore_errors=True)
        with self._guard:
            if self._reaper:
                self._reaper.kill()
                self._reaper.communicate()
            self._lock.release()
            self._folder = self._reaper = None

    def _claim(self) -> Path:
        temporary = tempfile.gettempdir()
        if sys.platform != "win32" and len(temporary.encode()) > _LONGEST_TEMPORARY_PATH:
            temporary = "/tmp"
        folder = Path(temporary, f"arena-{self.id}")
        # The lock comes first, so that a note with a free lock always means a dead owner.
        self._lock.acquire()
        self._note.write_text(str(folder), encoding="utf-8")
        folder.mkdir(mode=0o700)
        self._reaper = subprocess.Popen(
            [sys.executable, "-P", str(_REAPER), self._kind, self.id, str(folder)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Out of reach of Ctrl-C, and of a signal to our process group.
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        return folder


def _forget(note: Path) -> None:
    with suppress(FileNotFoundError):
        folder = Path(note.read_text(encoding="utf-8"))
        if folder.name == f"arena-{note.stem}":
            shutil.rmtree(folder, ignore_errors=True)
        note.unlink()
    with suppress(OSError):
        note.with_suffix(".lock").unlink()
