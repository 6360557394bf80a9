"""What a scheduler needs from the place where its work runs."""

from typing import Protocol

from arena.records.jobs import Outcome, Task


class Pool(Protocol):
    @property
    def capacity(self) -> int:
        """How many tasks it can run at once."""

    @property
    def spare(self) -> int:
        """How many more it can run, for a short while, if they are urgent."""

    def submit(self, job_id: int, task: Task) -> None:
        """Start a task, and return at once."""

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        """The outcomes that are in, by job id. If there is none, wait up to `timeout` seconds for one."""

    def check(self) -> None:
        """Raise `PlatformError` if no task could succeed now, as when the Docker engine is down."""

    def close(self) -> None:
        """Give up the tasks that still run, and free everything."""
