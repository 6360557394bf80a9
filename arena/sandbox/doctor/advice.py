"""What to tell someone whose engine answers, but cannot run a match."""

from collections.abc import Mapping, Sequence
from typing import Any

_SNAP = (
    "This Docker is Ubuntu's snap, which cannot start a container that is barred from gaining privileges. "
    "Remove the snap, and install the package docker.io or Docker's own."
)
_GVISOR = "Under gVisor a bot can dial its socket only if runsc has the flag --host-uds=open, in daemon.json."
_SELINUX = (
    "SELinux is on. The policy in the package container-selinux lets a bot dial the referee's container: check that "
    "it is installed and up to date, and see what was denied with `ausearch -m avc -ts recent`."
)
_ANY = "The engine must let two containers share a unix socket in a volume. Check its settings, or update it."


def unusable(problems: Sequence[str], info: Mapping[str, Any], runtime: str | None) -> str:
    """`problems` are what went wrong with each attempt, and `info` is what the engine says of itself."""
    if "/snap/" in info.get("DockerRootDir", ""):
        advice = _SNAP
    elif "runsc" in (runtime or info["DefaultRuntime"]):
        advice = _GVISOR
    elif "name=selinux" in (info["SecurityOptions"] or ()):
        advice = _SELINUX
    else:
        advice = _ANY
    listed = "".join(f"\n  {problem}" for problem in problems)
    return f"Docker cannot run bots here, though --sandbox none can. No bot is to blame.{listed}\n{advice}"
