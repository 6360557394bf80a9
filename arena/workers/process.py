"""A process of the local pool. It takes orders until its input closes, which it also does if its parent is killed."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from queue import Empty, SimpleQueue
from typing import BinaryIO

from arena.records.errors import PlatformError
from arena.records.jobs import Voided
from arena.referee.hosted.watchdog import interrupt_main_thread
from arena.sandbox import Sandbox, open_sandbox
from arena.workers.execute import Executor
from arena.workers.messages import Order, Setup, WorkerMessage


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output, moved to where no child process or stray print can reach them."""
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return orders, reports


def _lines(orders: BinaryIO, on_end: Callable[[], None]) -> Iterator[bytes]:
    """The input's lines. At its end `on_end` is called, whether the main thread is playing or waiting."""
    lines: SimpleQueue[bytes] = SimpleQueue()

    def read() -> None:
        for line in orders:
            if line.endswith(b"\n"):
                lines.put(line)
        on_end()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    # Only the interrupt ends this promptly. Any quicker way out would let it land in the clean-up instead.
    while True:
        ended = not reader.is_alive()
        try:
            yield lines.get(timeout=1)
        except Empty:
            if ended:
                return


def serve(new_executor: Callable[[Sandbox], Executor], on_end: Callable[[], None]) -> None:
    """Carry out orders until the input closes, when `on_end` must stop the work."""
    orders, reports = _private_pipes()

    def send(report: WorkerMessage) -> None:
        with suppress(BrokenPipeError):
            unsent = memoryview(report.model_dump_json().encode() + b"\n")
            while unsent:
                unsent = unsent[reports.write(unsent) :]

    setup: Setup | None = None
    executor: Executor | None = None
    with ExitStack() as stack:
        for line in _lines(orders, on_end):
            if setup is None:
                setup = Setup.model_validate_json(line)
                continue
            order = Order.model_validate_json(line)
            try:
                if executor is None:
                    sandbox = stack.enter_context(open_sandbox(setup.kind, setup.settings, setup.state_dir))
                    executor = stack.enter_context(closing(new_executor(sandbox)))
            except (PlatformError, OSError) as error:
                send(WorkerMessage(outcome=Voided(reason=str(error))))
                continue
            outcome = executor.execute(
                order.task, order.files.__getitem__, order.destination, lambda event: send(WorkerMessage(event=event))
            )
            send(WorkerMessage(outcome=outcome))


def main() -> None:
    # What the imports made lives until the end, and searching it for garbage then would keep the pool waiting.
    gc.freeze()
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve(Executor, interrupt_main_thread)


if __name__ == "__main__":
    main()
