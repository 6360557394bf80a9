"""Spreads numbered pieces of work over several processes."""

import multiprocessing
import os
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

from arena_sdk.president import PresidentError

_T = TypeVar("_T")

# A fork inherits lambdas and closures, and does not run the caller's script again. Only on Linux is it safe.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_MOST_ON_WINDOWS = 61

_work: Callable[[int], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def processes(count: int, method: str, first: Callable[..., object], *arguments: Any) -> Iterator[ProcessPoolExecutor]:
    """Each process begins with `first(*arguments)`. If one dies, waiting for a result raises `BrokenProcessPool`."""
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), first, arguments)
    try:
        yield pool
    except BaseException:
        # Or work that never ends would keep Ctrl-C, or another's error, waiting. It is public from Python 3.14.
        for process in list(pool._processes.values()):
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def spread(work: Callable[[int], _T], count: int, workers: int) -> list[_T]:
    """`work(0)` to `work(count - 1)`, in order. The first one's exception is raised here."""
    workers = min(workers, count)
    if workers > 1 and (obstacle := _obstacle(work)):
        warnings.warn(f"The matches are played on one core, as {obstacle}.", stacklevel=3)
        workers = 1
    if workers == 1:
        return [work(number) for number in range(count)]
    try:
        with processes(workers, START_METHOD, _take, work) as pool:
            return list(pool.map(_do, range(count)))
    except BrokenProcessPool as error:
        guard = ' Is the call of play_matches under `if __name__ == "__main__":`?' * (START_METHOD != "fork")
        raise PresidentError(f"A process died while it played. Use workers=1 to see why.{guard}") from error


def _obstacle(work: Callable[[int], Any]) -> str | None:
    if multiprocessing.current_process().daemon:
        return "this process may not start others"
    if START_METHOD == "fork":
        return None
    try:
        sent = pickle.dumps(work)
    except (pickle.PicklingError, AttributeError, TypeError):
        return "a lambda, or a function or class made inside a function, cannot be sent to another process here"
    if b"__main__" in sent and not os.path.isfile(getattr(sys.modules["__main__"], "__file__", "")):  # noqa: PTH113
        return "another process can load a bot only from a file, and not from a notebook or a prompt"
    return None


def _take(work: Callable[[int], Any]) -> None:
    global _work
    _work = work


def _do(number: int) -> Any:
    return _work(number)
