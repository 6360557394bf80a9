"""Tells whether the kernel killed a bot for its memory, where the engine may miss it.

On cgroup v2 a container's cgroup goes as soon as its processes do, and the engine often reads the count of kills too
late. The cgroup above counts them too, and stays.
"""

from contextlib import suppress
from pathlib import Path

from arena.sandbox.meters import cgroup_folders


class MemoryKills:
    """Counts kills in all of the engine's containers, so it can only explain a death by SIGKILL."""

    def __init__(self, container_id: str, process: Path, mountinfo: Path = Path("/proc/self/mountinfo")) -> None:
        """`process` is the folder in /proc of the container's first process."""
        self._events: Path | None = None
        for version, folder in cgroup_folders(process, mountinfo):
            if version == 2 and container_id in str(folder):
                self._events = next(each for each in folder.parents if container_id not in str(each)) / "memory.events"
        self._before = self._count()

    def ruled_out(self) -> bool:
        """Whether the kernel is known to have killed nothing since the container started."""
        return self._before is not None and self._count() == self._before

    def _count(self) -> int | None:
        if self._events:
            with suppress(OSError, KeyError):
                return int(dict(map(str.split, self._events.read_text().splitlines()))["oom_kill"])
        return None
