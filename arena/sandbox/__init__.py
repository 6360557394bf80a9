"""Turns a submission into something runnable, and runs it: in a container, or as a plain process."""

from pathlib import Path

from arena.records.program import SandboxKind
from arena.sandbox.interface import Built, CpuMeter, Exit, RunningBot, Sandbox
from arena.sandbox.settings import SandboxSettings

__all__ = ["Built", "CpuMeter", "Exit", "RunningBot", "Sandbox", "SandboxSettings", "open_sandbox"]


def open_sandbox(kind: SandboxKind, settings: SandboxSettings, state_dir: Path) -> Sandbox:
    """A sandbox to use in a `with` block. Several processes may share one `state_dir`.

    Raises `DockerUnavailableError` if `kind` is "docker" and no usable engine answers.
    """
    if kind == "docker":
        from arena.sandbox.containers.sandbox import DockerSandbox

        return DockerSandbox(settings, state_dir)
    from arena.sandbox.processes.sandbox import ProcessSandbox

    return ProcessSandbox(settings, state_dir)
