"""Runs blocking work beside the event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Start `work` in a thread of its own. A pool would make a large table's bots wait for each other."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()  # From here on, a waiter that is cancelled cannot cancel the work.

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


async def finish(future: Future[T]) -> T:
    """Wait for `future`. If the caller is cancelled, that takes effect only once the work is over."""
    cancelled: asyncio.CancelledError | None = None
    while not future.done():
        try:
            with suppress(Exception):
                await asyncio.wrap_future(future)
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        raise cancelled
    return future.result()


def run_apart(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` to its end on an event loop of its own. Ctrl-C waits for it, so that it can clean up."""
    future = in_thread(lambda: asyncio.run(work))
    try:
        return future.result()
    finally:
        wait([future])
