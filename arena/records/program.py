"""A bot that is ready to run."""

from typing import Literal

from arena.records.base import Digest, Record

SandboxKind = Literal["docker", "none"]
DEFAULT_SANDBOX: SandboxKind = "docker"
NO_SANDBOX: SandboxKind = "none"


class Program(Record):
    """The result of building a bundle. With the file that `artifact` names, any machine can run it without building."""

    kind: Literal["python", "executable", "image"]
    artifact: Digest
    command: tuple[str, ...]
    runtime: str | None = None
    pins: tuple[str, ...] = ()
