"""A pool of processes on this machine. Each plays one match at a time, and is started when first needed."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Protocol

import psutil

from arena.records.errors import PlatformError
from arena.records.jobs import BuildOutcome, BuildTask, Outcome, Task, Voided
from arena.records.program import SandboxKind
from arena.referee.public import PublicEvent
from arena.sandbox import SandboxSettings, open_sandbox
from arena.sandbox.interface import Machine
from arena.workers.local_worker import Worker
from arena.workers.messages import Order, Setup

_REFEREE_MB = 150


class Files(Protocol):
    """Where bundles and artifacts are kept."""

    def fetch(self, digest: str) -> Path: ...
    def scratch(self) -> AbstractContextManager[Path]: ...
    def keep(self, file: Path, digest: str) -> None: ...


def fitting_capacity(match_memory_mb: int, machine: Machine | None = None) -> int:
    """How many matches `machine`, or else this one, can hold. One bot thinks at a time, so a match needs one core."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    machine = machine or Machine(cores, psutil.virtual_memory().available // 2**20)
    return max(1, min(machine.cores, machine.free_mb // (match_memory_mb + _REFEREE_MB)))


class LocalPool:
    # Bots are charged for their CPU time, so one more match than there are cores costs none of them a move.
    spare = 1

    def __init__(
        self,
        kind: SandboxKind,
        settings: SandboxSettings,
        state_dir: Path,
        files: Files,
        capacity: int,
        on_event: Callable[[int, PublicEvent], None] = lambda job_id, event: None,
        new_worker: Callable[[Setup], Worker] = Worker,
    ) -> None:
        self._new_worker = new_worker
        self.capacity = capacity
        self._setup = Setup(kind=kind, settings=settings, state_dir=state_dir)
        self._files = files
        self._on_event = on_event
        self._threads = ThreadPoolExecutor(capacity + self.spare, "pool")
        self._outcomes: SimpleQueue[tuple[int, Outcome]] = SimpleQueue()
        self._lock = threading.Lock()
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._closed = False

    def submit(self, job_id: int, task: Task) -> None:
        self._threads.submit(self._run, job_id, task)

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        outcomes = []
        with suppress(Empty):
            outcomes.append(self._outcomes.get(timeout=timeout))
            while True:
                outcomes.append(self._outcomes.get_nowait())
        return outcomes

    def check(self) -> None:
        open_sandbox(self._setup.kind, self._setup.settings, self._setup.state_dir).close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            workers = list(self._workers)
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            worker.wait()
        self._threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()

    def _run(self, job_id: int, task: Task) -> None:
        try:
            outcome = self._carry_out(job_id, task)
        except Exception as error:
            outcome = Voided(reason=str(error))
        self._outcomes.put((job_id, outcome))

    def _carry_out(self, job_id: int, task: Task) -> Outcome:
        files = {digest: self._files.fetch(digest) for digest in task.files}
        with self._files.scratch() if isinstance(task, BuildTask) else nullcontext(Path()) as folder:
            order = Order(task=task, files=files, destination=folder / "artifact")
            worker = self._take_worker()
            try:
                outcome = worker.carry_out(order, lambda event: self._on_event(job_id, event))
            except Exception:
                self._retire(worker)
                raise
            if isinstance(outcome, Voided):
                # Its connection to the engine, or anything else in it, may be what failed.
                self._retire(worker)
            else:
                self._idle.append(worker)
            if isinstance(outcome, BuildOutcome):
                self._files.keep(order.destination, outcome.program.artifact)
        return outcome

    def _take_worker(self) -> Worker:
        with self._lock:
            if self._closed:
                raise PlatformError("The pool is closed.")
            if self._idle:
                return self._idle.pop()
            worker = self._new_worker(self._setup)
            self._workers.add(worker)
            return worker

    def _retire(self, worker: Worker) -> None:
        worker.dismiss()
        worker.wait()
        worker.close()
        with self._lock:
            self._workers.discard(worker)
