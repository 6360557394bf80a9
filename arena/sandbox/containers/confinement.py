"""All that a container is and is not allowed, in the engine's own terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.records.limits import Limits
from arena.sandbox.containers.engine import OWNER_LABEL
from arena.sandbox.environment import BOT_ENVIRONMENT
from arena.sandbox.host_failures import host_failures
from arena.sandbox.linked import SEAT_SOCKET, SEATS
from arena.sandbox.settings import MB

SOCKET = "/.arena.sock"
SEAT_VOLUME = "/.arena"
NOBODY = "65534:65534"

_CGROUPS = "/sys/fs/cgroup"
_CPU_PERIOD_US = 100_000
_PROXIES = ("http_proxy", "https_proxy", "ftp_proxy", "no_proxy")
_SHARED_MEMORY_MB = 16
_TMP_FILES_PER_MB = 256


@dataclass(frozen=True)
class SeatMount:
    """How a bot gets its socket, and where it then finds it."""

    mounts: tuple[dict[str, Any], ...] = ()
    socket: str = SOCKET


def bound_seat(path: str) -> SeatMount:
    """A socket on the arena's own machine."""
    with host_failures("start a bot"):
        Path(path).chmod(0o666)  # The bot is another user. The folder keeps the host's users out.
    return SeatMount(({"Type": "bind", "Source": path, "Target": SOCKET, "ReadOnly": True},))


def volume_seat(volume: str) -> SeatMount:
    """A socket that is alone in a volume of the referee's container."""
    mount = {"Type": "volume", "Source": volume, "Target": SEAT_VOLUME, "ReadOnly": True}
    return SeatMount((mount | {"VolumeOptions": {"NoCopy": True}},), f"{SEAT_VOLUME}/{SEAT_SOCKET}")


def bot_container(
    image: str,
    command: Sequence[str],
    environment: Mapping[str, str],
    limits: Limits,
    seat: SeatMount,
    owner: str,
    runtime: str | None,
    *,
    for_podman: bool = False,
) -> dict[str, Any]:
    variables = {**BOT_ENVIRONMENT, "HOME": "/tmp", "TMPDIR": "/tmp", **environment}
    variables["ARENA_ADDRESS"] = f"unix:{seat.socket}"
    container = _container(image, command, limits, owner, runtime)
    tmp_size = f"size={limits.tmp_mb}m"
    if for_podman:
        # It hands every container its own proxies, which may hold a password.
        variables |= dict.fromkeys((*_PROXIES, *map(str.upper, _PROXIES)), "")
    else:
        # Podman refuses this. There, only the limit on memory bounds the number of files.
        tmp_size += f",nr_inodes={limits.tmp_mb * _TMP_FILES_PER_MB}"
    container["Env"] = [f"{name}={value}" for name, value in variables.items()]
    container["HostConfig"] |= {
        "ReadonlyRootfs": True,
        "Mounts": list(seat.mounts),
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


def installing_container(image: str, script: str, owner: str) -> dict[str, Any]:
    """A container in which our own script installs system packages. It has a network, so no bot's file may be in it."""
    container = image_making_container(image, ["sh", "-c", script], owner)
    container["HostConfig"] |= {"NetworkMode": "default", "CapDrop": []}
    return container | {"NetworkDisabled": False}


def referee_container(
    image: str, volumes: Sequence[str], owner: str, info: Mapping[str, Any], *, reads_cpu: bool
) -> dict[str, Any]:
    """The referee has no network, no privileges and no way to the engine. `info` is what the engine says of itself.

    To read the bots' CPU time, it sees the processes and the cgroups of the engine's machine.
    """
    mounts = [{"Type": "volume", "Source": name, "Target": f"{SEATS}/{seat}"} for seat, name in enumerate(volumes)]
    cgroups = {"Type": "bind", "Source": _CGROUPS, "Target": _CGROUPS, "ReadOnly": True}
    # SELinux lets a bot dial an unlabelled container, but neither a labelled one nor the host.
    labels = ["label=disable"] if "name=selinux" in (info["SecurityOptions"] or ()) else []
    # gVisor would hide the bots' processes from it, and its sockets from them.
    runtime = "runc" if "runsc" in info["DefaultRuntime"] and "runc" in info["Runtimes"] else ""
    host = {
        "NetworkMode": "none",
        "CapDrop": ["ALL"],
        "SecurityOpt": ["no-new-privileges", *labels],
        "ReadonlyRootfs": True,
        "Tmpfs": {"/tmp": "rw,noexec,nosuid,nodev,mode=1777,size=1m"},
        "LogConfig": {"Type": "none"},  # Its streams carry the match's secret seed.
        "Runtime": runtime,
        "Mounts": mounts,
    }
    if reads_cpu:
        host |= {"PidMode": "host", "CgroupnsMode": "host", "Mounts": [*mounts, cgroups]}
    return {
        "Image": image,
        "Entrypoint": ["python3", "-m", "arena.referee.in_container"],
        "Env": ["PYTHONUTF8=1", "PYDANTIC_DISABLE_PLUGINS=1"],
        "User": NOBODY,
        "Labels": {OWNER_LABEL: owner},
        "Healthcheck": {"Test": ["NONE"]},
        "NetworkDisabled": True,
        # Its input closes with the arena's connection, which ends it even if the arena's machine has gone.
        **dict.fromkeys(("OpenStdin", "StdinOnce", "AttachStdin", "AttachStdout", "AttachStderr"), True),
        "HostConfig": host,
    }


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
