"""The kinds of sandbox, by the name that `--sandbox` takes. No other code tells them apart by name."""

from pathlib import Path
from pkgutil import resolve_name

from arena.records.program import SandboxKind
from arena.sandbox.interface import Sandbox
from arena.sandbox.settings import SandboxSettings

# Each is imported when it is first used, since Docker's client is slow to load.
KINDS: dict[SandboxKind, str] = {
    "docker": "arena.sandbox.containers.sandbox:DockerSandbox",
    "none": "arena.sandbox.processes.sandbox:ProcessSandbox",
}


def sandbox_class(kind: SandboxKind) -> type[Sandbox]:
    """What to ask about a kind of sandbox without opening one."""
    found: type[Sandbox] = resolve_name(KINDS[kind])
    return found


def kinds_used(state_dir: Path) -> list[SandboxKind]:
    """Those that have been opened with this folder, and so may have bots installed."""
    return [kind for kind in KINDS if (state_dir / "owners" / kind).is_dir()]


def open_sandbox(kind: SandboxKind, settings: SandboxSettings, state_dir: Path) -> Sandbox:
    """A sandbox to use in a `with` block. Several processes may share one `state_dir`.

    Raises `DockerUnavailableError` if it needs an engine and no usable one answers.
    """
    return sandbox_class(kind)(settings, state_dir)
