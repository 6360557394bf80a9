"""Turns what the probe script found into checks."""

from collections.abc import Mapping
from typing import Any

from arena.records.limits import Limits
from arena.sandbox.checks import Check

CHECK_RUNTIME = "Check container_runtime in arena.toml, and the engine's daemon.json."
_NO_SOCKET = "A bot must be able to dial the referee's unix socket. Use --sandbox none for your own bots."
_DELEGATE = "Rootless Docker needs cgroup v2, with the cpu, memory and pids controllers delegated to its user."
_SWAP = "Boot with swapaccount=1, or turn swap off: bots can otherwise push the host into swap."
_PODMAN_FILES = (
    "Rootless Podman ignores this limit, at least up to version 5.4, so only a bot's memory bounds its open files. "
    "Update Podman."
)
_SECCOMP = "The engine's default seccomp profile is off. Turn it on in daemon.json."
_WALL_CLOCK = "Bots are timed by the wall clock, so a busy host can cost them time. Allow containers --pid=host."
# A short spin can start and end inside periods whose whole quota it gets.
_CPU_SLACK = 1.6
# Kernels with tunnel modules put these in every network namespace. They are down, and lead nowhere.
_IDLE_INTERFACES = frozenset(
    {"lo", "tunl0", "sit0", "gre0", "gretap0", "erspan0", "ip_vti0", "ip6_vti0", "ip6tnl0", "ip6gre0"}
)


def judge(
    found: Mapping[str, Any], limits: Limits, info: Mapping[str, Any], runtime: str, *, rootless_podman: bool
) -> tuple[Check, ...]:
    """`info` is what the engine says of itself."""
    # gVisor answers system calls itself, and its /proc and /sys do not show the host's settings.
    has_host_kernel = "runsc" not in runtime
    # On a busy host a spinning process gets a small share anyway, so the quota itself must show too.
    # The kernel's word on that counts for more than the engine's: Podman denies a quota that it does apply.
    rationed = found["cpu_rationed"] if has_host_kernel else None
    has_quota = info["CpuCfsQuota"] if rationed is None else rationed
    limits_swap = info["SwapLimit"] or found["swap_is_off"]
    files_advice = _PODMAN_FILES if rootless_podman else CHECK_RUNTIME
    return (
        _check("socket", found["socket"], _either(found["socket"], "reached", "could not reach", "it"), _NO_SOCKET),
        _check(
            "network",
            _IDLE_INTERFACES.issuperset(found["interfaces"]) and not found["routes"],
            f"has {found['routes']} routes, and the interfaces: {', '.join(found['interfaces'])}",
        ),
        _check("user", found["user"] != 0, f"runs as user {found['user']}"),
        _check("capabilities", not found["capabilities"], f"has {found['capabilities'].bit_count()}"),
        _check(
            "new privileges",
            found["no_new_privileges"],
            "cannot gain any" if found["no_new_privileges"] else "may gain them",
            required=has_host_kernel,
        ),
        _check(
            "system calls", found["seccomp"], _either(found["seccomp"], "has", "lacks", "a filter"), _SECCOMP, False
        ),
        _check("root folder", found["read_only"], "is read-only" if found["read_only"] else "is writable"),
        _count("disk", found["tmp_mb"], limits.tmp_mb, "wrote {} MB", CHECK_RUNTIME),
        _count(
            "open files", found["open_files"], limits.open_files, "opened {} more", files_advice, not rootless_podman
        ),
        _count("processes", found["processes"], limits.processes, "started {} more", _DELEGATE),
        _check(
            "memory",
            not found["over_memory"],
            _either(found["over_memory"], "took", "was stopped taking", f"twice its {limits.memory_mb} MB"),
            _DELEGATE,
        ),
        _check("swap", limits_swap, _either(limits_swap, "is", "is not", "limited"), _SWAP, False),
        _check(
            "processor",
            has_quota and found["cpu_share"] <= limits.cpus * _CPU_SLACK,
            f"got {found['cpu_share']:.2f} of a core, with {f'a limit of {limits.cpus}' if has_quota else 'no limit'}",
            _DELEGATE,
        ),
        _check(
            "clock", found["metered"], _either(found["metered"], "can", "cannot", "read CPU time"), _WALL_CLOCK, False
        ),
    )


def _check(name: str, holds: object, found: str, advice: str = CHECK_RUNTIME, required: bool = True) -> Check:
    return Check(name, bool(holds), required, found, "" if holds else advice)


def _count(name: str, count: int, limit: int, template: str, advice: str, required: bool = True) -> Check:
    return _check(name, count <= limit, f"{template.format(count)}, with a limit of {limit}", advice, required)


def _either(which: object, yes: str, no: str, rest: str) -> str:
    return f"{yes if which else no} {rest}"
