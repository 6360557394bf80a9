"""Turns a submission into something runnable, and runs it: in a container, or as a plain process."""

from arena.sandbox.interface import Built, CpuMeter, Exit, Launcher, RunningBot, Sandbox
from arena.sandbox.kinds import KINDS, open_sandbox, sandbox_class
from arena.sandbox.settings import SandboxSettings

__all__ = [
    "KINDS",
    "Built",
    "CpuMeter",
    "Exit",
    "Launcher",
    "RunningBot",
    "Sandbox",
    "SandboxSettings",
    "open_sandbox",
    "sandbox_class",
]
