"""The pool's end of one of its processes."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from arena.records.errors import PlatformError
from arena.records.jobs import Outcome
from arena.referee.public import PublicEvent
from arena.workers.messages import Order, Setup, WorkerMessage

_GRACE_SECONDS = 30


class Worker:
    module = "arena.workers.process"

    def __init__(self, setup: Setup, **options: Any) -> None:
        """`options` are for `subprocess.Popen`."""
        self._process = subprocess.Popen(
            # -P keeps an author's own random.py, in the current folder, from being imported.
            [sys.executable, "-P", "-m", self.module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C reaches the parent alone, which then stops its workers in order.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            **options,
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._orders, self._reports = self._process.stdin, self._process.stdout
        self._orders.write(setup.model_dump_json().encode() + b"\n")

    def carry_out(self, order: Order, on_event: Callable[[PublicEvent], None]) -> Outcome:
        with suppress(BrokenPipeError):
            self._orders.write(order.model_dump_json().encode() + b"\n")
            self._orders.flush()
        while (line := self._reports.readline()).endswith(b"\n"):
            report = WorkerMessage.model_validate_json(line)
            if report.outcome:
                return report.outcome
            if report.event:
                on_event(report.event)
        raise PlatformError(self._why_it_ended(order))

    def _why_it_ended(self, order: Order) -> str:
        return f"A worker process ended with status {self._process.wait()}."

    def dismiss(self) -> None:
        with suppress(OSError):
            self._orders.close()

    def wait(self) -> None:
        try:
            self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def close(self) -> None:
        self._reports.close()
