"""The JSON lines between the local pool and one of its processes."""

from pathlib import Path

from arena.records.base import Record
from arena.records.jobs import Outcome, Task
from arena.records.program import SandboxKind
from arena.referee.public import PublicEvent
from arena.sandbox import SandboxSettings


class Setup(Record):
    """The first line that a process is sent."""

    kind: SandboxKind
    settings: SandboxSettings
    state_dir: Path


class Order(Record):
    task: Task
    files: dict[str, Path]
    destination: Path


class WorkerMessage(Record):
    """An order is answered by any number of events, and then its outcome."""

    event: PublicEvent | None = None
    outcome: Outcome | None = None
