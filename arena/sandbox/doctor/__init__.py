"""Finds out whether the sandbox's limits really hold on this host. An engine may accept a limit and ignore it."""

import hashlib
import time
from contextlib import suppress

from arena.records.errors import ArenaError, DockerUnavailableError
from arena.records.program import SandboxKind
from arena.sandbox.checks import Check, Report
from arena.sandbox.host_cache import host_cache
from arena.sandbox.interface import Sandbox
from arena.sandbox.kinds import sandbox_class

__all__ = ["Check", "Report", "probe", "require_isolation", "unverified"]

_PASS_LASTS_SECONDS = 600

_ONLY_IN_ISOLATION = (
    "That it stays within the limits on memory, processor cores, processes and open files.",
    "That it needs no network.",
    "That it writes only to /tmp, and within its size: on the ladder its own folder is read-only.",
    "That it uses only its own files and its requirements.txt, not this machine's files or Python packages.",
    "That it runs on Linux as a user with no privileges, and that its requirements have wheels there.",
    "That its Dockerfile builds and its runtime exists, if it has either.",
)


def unverified(kind: SandboxKind) -> tuple[str, ...]:
    """What a trial of a bot in this kind of sandbox does not show."""
    return () if sandbox_class(kind).isolates else _ONLY_IN_ISOLATION


def probe(sandbox: Sandbox) -> Report:
    """Meet each limit from inside the sandbox. It takes a second or two, once the runtime image is made."""
    return sandbox.probe()


def require_isolation(sandbox: Sandbox) -> None:
    """Raise `ArenaError` unless every required limit holds. A sandbox that promises no isolation passes.

    A pass is remembered for a few minutes, for the same engine with the same settings.
    """
    if not sandbox.isolates:
        return
    identity = hashlib.sha256(f"{sandbox.kind} {sandbox.identity()}".encode()).hexdigest()[:16]
    passed = host_cache(sandbox.state_dir) / f"isolated-{identity}"
    with suppress(FileNotFoundError):
        if 0 <= time.time() - passed.stat().st_mtime < _PASS_LASTS_SECONDS:
            return
    failures = sandbox.probe().failures
    if any(check.name == "socket" for check in failures):
        raise DockerUnavailableError(f"Docker cannot run bots here. {failures[0].advice}")
    if failures:
        listed = "".join(f"\n  {check.name}: {check.found}. {check.advice}" for check in failures)
        raise ArenaError(f"The sandbox does not hold on this host, so no bot will run. See `arena doctor`.{listed}")
    passed.touch()
