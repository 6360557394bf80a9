"""Runs inside a bot's confinement and meets the limits that cannot kill it. It prints what it found, as JSON.

Its argument is JSON too: the limits that should hold. It needs only the standard library.
"""

import json
import os
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path

MB = 1024 * 1024


def _status(field: str) -> str:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next((line.split()[1] for line in lines if line.startswith(f"{field}:")), "")


def _how_many(most: int, once: Callable[[], object]) -> int:
    """How often `once` works before it is refused."""
    for count in range(most):
        try:
            once()
        except OSError:
            return count
    return most


def _reaches_socket() -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(os.environ["ARENA_ADDRESS"].removeprefix("unix:")):
            return False
        return not connection.recv(1)  # The referee hangs up once it has found our meter.


def _tmp_mb(most: int) -> int:
    path = Path("/tmp/probe")
    with path.open("wb", buffering=0) as file:
        _how_many(most, lambda: file.write(bytes(MB)))
    size = path.stat().st_size
    path.unlink()
    return size // MB


def _open_files(most: int) -> int:
    opened: list[int] = []
    count = _how_many(most, lambda: opened.append(os.dup(1)))
    for descriptor in opened:
        os.close(descriptor)
    return count


def _cpu_share() -> float:
    start, used = time.monotonic(), time.process_time()
    while time.monotonic() - start < 0.4:
        pass
    return (time.process_time() - used) / (time.monotonic() - start)


def _cpu_is_rationed() -> bool | None:
    """Whether the kernel counts periods of a quota for us, or None if it does not say."""
    own = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip().lstrip("/")
    for folder in ("cpu", own, ""):
        try:
            words = Path("/sys/fs/cgroup", folder, "cpu.stat").read_text().split()
        except OSError:
            continue
        return dict(zip(words[::2], words[1::2], strict=True)).get("nr_periods", "0") != "0"
    return None


def _swap_is_off() -> bool:
    """Only cgroup v2 is asked. Elsewhere the engine's word is taken."""
    limit = Path("/sys/fs/cgroup/memory.swap.max")
    return limit.exists() and limit.read_text().strip() == "0"


if __name__ == "__main__":
    limits = json.loads(sys.argv[1])
    found = {
        "socket": _reaches_socket(),
        "interfaces": [name for _, name in socket.if_nameindex()],
        "routes": len(Path("/proc/net/route").read_text().splitlines()[1:]),
        "user": os.getuid(),
        "capabilities": int(_status("CapBnd") or "0", 16) | int(_status("CapEff") or "0", 16),
        "no_new_privileges": _status("NoNewPrivs") == "1",
        "seccomp": _status("Seccomp") == "2",
        "read_only": bool(os.statvfs("/").f_flag & os.ST_RDONLY),
        "tmp_mb": _tmp_mb(limits["tmp_mb"] * 2),
        "open_files": _open_files(limits["open_files"] * 2),
        "swap_is_off": _swap_is_off(),
        "cpu_share": _cpu_share(),
        "cpu_rationed": _cpu_is_rationed(),
    }
    print(json.dumps(found))
