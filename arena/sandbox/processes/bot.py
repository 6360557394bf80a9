"""A bot that is a plain process."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path

import psutil

from arena.sandbox.interface import CpuMeter, Exit
from arena.sandbox.meters import process_meter
from arena.sandbox.output import Output
from arena.sandbox.threads import finish, in_thread

# A child that has left the family may hold the pipe open for ever.
_DRAIN_SECONDS = 2


class ProcessBot:
    def __init__(
        self, process: subprocess.Popen[bytes], output: Output, scratch: Path, on_removed: Callable[[int], None]
    ) -> None:
        self._process, self._output, self._scratch, self._on_removed = process, output, scratch, on_removed
        self.meter: CpuMeter | None = process_meter(process.pid)
        self._reading = in_thread(self._read)
        self._exit = in_thread(self._wait)
        self._removal: Future[None] | None = None

    async def exited(self) -> Exit:
        return await asyncio.wrap_future(self._exit)

    def output(self) -> str:
        return self._output.text()

    async def stop(self) -> None:
        await finish(self.remove())

    def remove(self) -> Future[None]:
        if self._removal is None:
            self._removal = in_thread(self._remove)
        return self._removal

    def _read(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe:
            while data := pipe.read(65536):
                self._output.add(data)

    def _wait(self) -> Exit:
        status = self._process.wait()
        # As in a container, the rest die with the first. Later the group's id might be another's.
        _kill_group(self._process.pid)
        return Exit(128 - status if status < 0 else status)

    def _remove(self) -> None:
        self._output.hurry()
        if not self._exit.done():
            kill_family(self._process.pid)
        self._exit.result()
        wait([self._reading], _DRAIN_SECONDS)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._on_removed(self._process.pid)


def kill_family(pid: int) -> None:
    """Kill a bot, its descendants and the rest of its process group."""
    family = []
    with suppress(psutil.Error):
        first = psutil.Process(pid)
        family = [first, *first.children(recursive=True)]
    _kill_group(pid)
    for process in family:
        with suppress(psutil.Error):
            process.kill()


def _kill_group(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
