"""Reads from Linux what a bot's processes and threads have done. Whatever has gone, or is hidden, reads as nothing."""

import os
import sys
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path

if sys.platform != "win32":
    import resource

_NS = 1e-9


class Family:
    """All of a bot's processes, which descend from the leader of its session in either sandbox."""

    def __init__(self) -> None:
        self._own = os.getpid()
        self._others: dict[int, float] = {}
        self._gone = 0.0

    def cpu(self) -> float:
        """The CPU seconds that they have used, those that have ended included."""
        for pid in list(self._others):
            try:
                # The id that clock_getcpuclockid(3) gives, which Python does not wrap.
                self._others[pid] = time.clock_gettime(~pid << 3 | 2)
            except OSError:
                self._gone += self._others.pop(pid, 0.0)
        # A child may come and go unseen, and one that was seen may be waited for by another process.
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + sum(self._others.values()) + max(self._gone, ended.ru_utime + ended.ru_stime)

    def is_one_process(self) -> bool:
        """Apart from a container's first process, which only waits."""
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return self._others.keys() <= {1}
        return False

    def threads(self) -> list[str]:
        """The folder of each thread. This is also when new processes are found."""
        pids, threads = [os.getsid(0) or self._own], []
        for pid in pids:
            with suppress(OSError):
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    threads.append(f"/proc/{pid}/task/{thread}")
                    pids += _children(threads[-1])
        self._others = {pid: 0.0 for pid in pids if pid != self._own} | self._others
        return threads


class Thread:
    """Its file stays open, since it is read every millisecond. Raises `OSError` if the kernel has no such file."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._file = os.open(f"{folder}/schedstat", os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)

    def awake(self) -> float:
        """The seconds for which it has run or waited for a core. Its present run or wait may be missing."""
        try:
            ran, waited, _ = os.pread(self._file, 100, 0).split()
            return (int(ran) + int(waited)) * _NS
        except (OSError, ValueError):
            return 0.0


def own_thread() -> Thread:
    """Raises `OSError` unless the kernel shows both its waits and its children."""
    folder = f"/proc/{os.getpid()}/task/{threading.get_native_id()}"
    Path(folder, "children").stat()
    return Thread(folder)


def _children(thread: str) -> list[int]:
    try:
        return list(map(int, Path(thread, "children").read_bytes().split()))
    except OSError:
        return []
