"""Reads a bot's CPU time, and whether it wants a core, from Linux's cgroup files and /proc."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_PROC = Path("/proc")
# Reading its own files waits on the host's disk, or on the process behind a FUSE overlay, and a busy host makes both
# slow. A bot could also wait like that on purpose, so only so many polls of a leg are excused.
FILE_WAITS_EXCUSED = 500
_FUSE_WAIT = b"request_wait_answer"


class CgroupMeter:
    """Meters a cgroup of either version. The counter stays open, since it is read at every move."""

    def __init__(self, folder: Path, version: int) -> None:
        self._version = version
        self._counter = (folder / ("cpuacct.usage" if version == 1 else "cpu.stat")).open("rb", buffering=0)
        self._threads = str(folder / ("tasks" if version == 1 else "cgroup.threads"))
        self._used = 0
        self._excuses = FILE_WAITS_EXCUSED

    def cpu_ns(self) -> int:
        try:
            text = os.pread(self._counter.fileno(), 64, 0)
            # In version 2 the first line is "usage_usec N".
            self._used = max(self._used, int(text) if self._version == 1 else int(text.split()[1]) * 1000)
        except (OSError, ValueError, IndexError):
            pass
        return self._used

    def runnable(self) -> bool:
        waits_for_file = False
        for number in map(int, _read(self._threads).split()):
            thread = f"/proc/{number}/task/{number}"
            state = _state(thread)
            if state == b"R":
                return True
            if self._excuses and not waits_for_file:
                waits_for_file = state == b"D" or _read(f"{thread}/wchan") == _FUSE_WAIT
        self._excuses -= waits_for_file
        return waits_for_file

    def close(self) -> None:
        self.cpu_ns()
        self._counter.close()


def container_meter(pid: int, container_id: str) -> CgroupMeter | None:
    """The meter of the container whose first process is `pid`, or None if the engine is not on this kernel."""
    if sys.platform != "linux":
        return None
    for version, folder in cgroup_folders(_PROC / str(pid), _PROC / "self/mountinfo"):
        if container_id in str(folder):
            with suppress(OSError):
                return CgroupMeter(folder, version)
    return None


def cgroup_folders(process: Path, mountinfo: Path) -> Iterator[tuple[int, Path]]:
    """The cgroups that count a process's CPU time, as (version, folder). On a hybrid host version 1 comes first."""
    memberships = [line.split(":", 2) for line in os.fsdecode(_read(str(process / "cgroup"))).splitlines()]
    mounts = [line.split() for line in os.fsdecode(_read(str(mountinfo))).splitlines() if " - cgroup" in line]
    for version, controller, filesystem in ((1, "cpuacct", "cgroup"), (2, "", "cgroup2")):
        paths = [Path(path) for _, controllers, path in memberships if controller in controllers.split(",")]
        for mount in mounts:
            root, point, kind, options = mount[3], mount[4], mount[-3], mount[-1].split(",")
            if (
                paths
                and kind == filesystem
                and (version == 2 or controller in options)
                and paths[0].is_relative_to(root)
            ):
                yield version, Path(point) / paths[0].relative_to(root)


class ProcessTreeMeter:
    """Meters a plain process and its descendants, such as a program behind the bridge."""

    def __init__(self, pid: int) -> None:
        self._root = pid
        self._used = {pid: 0}
        self._alive = [pid]

    def cpu_ns(self) -> int:
        for pid in self._alive:
            try:
                # The id that clock_getcpuclockid(3) gives, which Python does not wrap.
                used = time.clock_gettime_ns(~pid << 3 | 2)
            except OSError:
                continue
            if used > self._used.get(pid, 0):
                self._used[pid] = used
        return sum(self._used.values())

    def runnable(self) -> bool:
        """Also looks for new children, which is too slow to do at every move."""
        family, runnable = [self._root], False
        for pid in family:
            with suppress(OSError):
                for thread in (_PROC / str(pid) / "task").iterdir():
                    runnable = runnable or _state(str(thread)) == b"R"
                    family += map(int, _read(f"{thread}/children").split())
        self._alive = family
        return runnable


def process_meter(pid: int) -> ProcessTreeMeter | None:
    return ProcessTreeMeter(pid) if sys.platform == "linux" and _read(f"/proc/{pid}/stat") else None


def _state(thread: str) -> bytes:
    # The state follows the name, which is in brackets and may hold brackets itself.
    return _read(f"{thread}/stat").rpartition(b") ")[2][:1]


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall()
    except OSError:
        return b""
