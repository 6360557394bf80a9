"""All that a container is and is not allowed, in the engine's own terms."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.records.limits import Limits
from arena.sandbox.containers.engine import OWNER_LABEL
from arena.sandbox.environment import BOT_ENVIRONMENT
from arena.sandbox.settings import MB

SOCKET = "/.arena.sock"
NOBODY = "65534:65534"

_CPU_PERIOD_US = 100_000
_SHARED_MEMORY_MB = 16
_TMP_FILES_PER_MB = 256


def bot_container(
    image: str,
    command: Sequence[str],
    environment: Mapping[str, str],
    limits: Limits,
    socket: str,
    owner: str,
    runtime: str | None,
    *,
    limit_tmp_files: bool = True,
) -> dict[str, Any]:
    """Without `limit_tmp_files`, only the limit on memory bounds the number of files in /tmp."""
    variables = {**BOT_ENVIRONMENT, "HOME": "/tmp", "TMPDIR": "/tmp", **environment, "ARENA_ADDRESS": f"unix:{SOCKET}"}
    container = _container(image, command, limits, owner, runtime)
    tmp_size = f"size={limits.tmp_mb}m"
    if limit_tmp_files:
        tmp_size += f",nr_inodes={limits.tmp_mb * _TMP_FILES_PER_MB}"
    container["Env"] = [f"{name}={value}" for name, value in variables.items()]
    container["HostConfig"] |= {
        "ReadonlyRootfs": True,
        "Mounts": [{"Type": "bind", "Source": socket, "Target": SOCKET, "ReadOnly": True}],
        # Libraries unpack code here and run it. That gives a bot nothing new, since it is any code already.
        "Tmpfs": {"/tmp": f"rw,exec,nosuid,nodev,mode=1777,{tmp_size}"},
        "ShmSize": _SHARED_MEMORY_MB * MB,
        "Init": True,
        # We read the output as it comes, so none of it reaches the host's disk.
        "LogConfig": {"Type": "none"},
        "OomScoreAdj": 1000,
    }
    return container | {"User": NOBODY, "AttachStdout": True, "AttachStderr": True}


def image_making_container(image: str, command: Sequence[str], owner: str) -> dict[str, Any]:
    """A container in which our own command prepares an image. It has the default runtime: gVisor keeps no writes."""
    container = _container(image, command, Limits(memory_mb=1024), owner, None)
    container["HostConfig"]["LogConfig"] = {"Type": "json-file", "Config": {"max-size": "1m"}}
    return container | {"User": "0:0"}


def cpu_quota(cpus: float) -> dict[str, int]:
    """A quota, since the engine refuses `NanoCpus` above the host's number of cores."""
    return {"CpuPeriod": _CPU_PERIOD_US, "CpuQuota": round(cpus * _CPU_PERIOD_US)}


def _container(image: str, command: Sequence[str], limits: Limits, owner: str, runtime: str | None) -> dict[str, Any]:
    return {
        "Image": image,
        "Entrypoint": list(command),
        "Hostname": "bot",
        "Labels": {OWNER_LABEL: owner},
        "Healthcheck": {"Test": ["NONE"]},
        # Besides the mode below: the engine then skips its network set-up, which takes much of a start.
        "NetworkDisabled": True,
        "HostConfig": {
            "NetworkMode": "none",
            "IpcMode": "private",
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges"],
            "Memory": limits.memory_mb * MB,
            "MemorySwap": limits.memory_mb * MB,
            **cpu_quota(limits.cpus),
            "PidsLimit": limits.processes,
            "Ulimits": [
                {"Name": "nofile", "Soft": limits.open_files, "Hard": limits.open_files},
                {"Name": "core", "Soft": 0, "Hard": 0},
            ],
            "Runtime": runtime or "",
        },
    }
