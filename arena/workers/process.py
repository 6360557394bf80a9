"""A process of the local pool. It takes orders until its input closes, which it also does if its parent is killed."""

import _thread
import os
import signal
import sys
import threading
from contextlib import ExitStack, closing, suppress
from queue import SimpleQueue
from typing import BinaryIO

from arena.records.errors import PlatformError
from arena.records.jobs import Voided
from arena.sandbox import open_sandbox
from arena.workers.execute import Executor
from arena.workers.messages import Order, Report, Setup


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output, moved to where no child process or stray print can reach them."""
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return orders, reports


def _read_orders(orders: BinaryIO, lines: SimpleQueue[bytes]) -> None:
    for line in orders:
        if line.endswith(b"\n"):
            lines.put(line)
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    lines.put(b"")


def _work(lines: SimpleQueue[bytes], reports: BinaryIO) -> None:
    def send(report: Report) -> None:
        with suppress(BrokenPipeError):
            unsent = memoryview(report.model_dump_json().encode() + b"\n")
            while unsent:
                unsent = unsent[reports.write(unsent) :]

    setup: Setup | None = None
    executor: Executor | None = None
    with ExitStack() as stack:
        for line in iter(lines.get, b""):
            if setup is None:
                setup = Setup.model_validate_json(line)
                continue
            order = Order.model_validate_json(line)
            try:
                if executor is None:
                    sandbox = stack.enter_context(open_sandbox(setup.kind, setup.settings, setup.state_dir))
                    executor = stack.enter_context(closing(Executor(sandbox)))
            except (PlatformError, OSError) as error:
                send(Report(outcome=Voided(reason=str(error))))
                continue
            outcome = executor.execute(
                order.task, order.files.__getitem__, order.destination, lambda event: send(Report(event=event))
            )
            send(Report(outcome=outcome))


def main() -> None:
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    orders, reports = _private_pipes()
    lines: SimpleQueue[bytes] = SimpleQueue()
    with suppress(KeyboardInterrupt):
        threading.Thread(target=_read_orders, args=(orders, lines), daemon=True).start()
        _work(lines, reports)


if __name__ == "__main__":
    main()
