"""Processes that each referee match after match with the bots inside them, for an author's own bots."""

import asyncio
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import arena_sdk
from arena.records.errors import ArenaError
from arena.records.match import MatchRecord, MatchSpec
from arena.referee.debug.script import Script
from arena.referee.hosted.seat import HostedSeat, capture_output
from arena.referee.hosted.watchdog import Watchdog
from arena.referee.match import referee_match
from arena.sandbox.environment import BOT_ENVIRONMENT

_LAST_WORDS = 6_000


class _Order(NamedTuple):
    spec: MatchSpec
    scripts: Mapping[str, Script]
    """By the digest of the artifact."""


class FastPool:
    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._workers: list[_Worker] = []
        self._lock = threading.Lock()

    def play_in_order(
        self, specs: Iterable[MatchSpec], scripts: Mapping[str, Script], capacity: int
    ) -> Generator[MatchRecord, None, None]:
        """The processes outlive a run that is read to its end. Closing the generator sooner ends them at once."""
        specs, stopped = iter(specs), threading.Event()
        waiting: deque[Future[MatchRecord]] = deque()
        with ThreadPoolExecutor(capacity, "fast") as threads:
            try:
                while True:
                    for spec in islice(specs, 2 * capacity - len(waiting)):
                        waiting.append(threads.submit(self._play, _Order(spec, dict(scripts)), stopped))
                    if not waiting:
                        return
                    yield _result(waiting.popleft())
            except BaseException:
                stopped.set()
                self.close()
                raise

    def close(self) -> None:
        with self._lock:
            for worker in self._workers:
                worker.kill()
            for worker in self._idle:
                worker.discard()
            self._workers, self._idle = [], []

    def _play(self, order: _Order, stopped: threading.Event) -> MatchRecord:
        with self._lock:
            if stopped.is_set():
                raise ArenaError("The matches were stopped.")
            if not self._idle:
                self._workers.append(_Worker())
                self._idle.append(self._workers[-1])
            worker = self._idle.pop()
        record = worker.play(order)
        with self._lock:
            if worker in self._workers:
                self._idle.append(worker)
            else:
                worker.discard()
        return record


def _result(future: Future[MatchRecord]) -> MatchRecord:
    # On Windows, Ctrl-C does not end a wait that has no timeout.
    while True:
        with suppress(TimeoutError):
            return future.result(0.25)


def _is_about_us(line: str) -> bool:
    """Of the stacks that Python dumps as it dies, the author needs only the bot's frames."""
    ours = (Path(__file__).parents[1], Path(arena_sdk.__file__).parent, Path(threading.__file__).parent, "<string>")
    return line.startswith(("Thread 0x", "Current thread 0x", "Extension modules: ", *(f'  File "{at}' for at in ours)))


class _Worker:
    def __init__(self) -> None:
        self._output = TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            # With the cache of compiled files, a bot's modules are compiled once and not for every leg.
            env=os.environ | BOT_ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": ""},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def play(self, order: _Order) -> MatchRecord:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(order, self._process.stdin)
            self._process.stdin.flush()
            record: MatchRecord = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - _LAST_WORDS))
            lines = self._output.read().decode(errors="replace").splitlines()
            words = "".join(f"\n  | {line}" for line in lines if line and not _is_about_us(line))
            self.discard()
            names = ", ".join(dict.fromkeys(each.name for each in order.spec.entrants if each.program))
            raise ArenaError(
                f"A bot ({names}) ended the process that it played in, or hung it, in the match with the seed "
                f"{order.spec.seed}. `arena compare` without --fast gives each bot its own, and finds the fault.{words}"
            ) from None
        return record

    def kill(self) -> None:
        """With any processes that its bots started."""
        if self._process.returncode is None:
            with suppress(OSError):
                self._process.kill() if sys.platform == "win32" else os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def discard(self) -> None:
        for stream in filter(None, (self._process.stdin, self._process.stdout, self._output)):
            with suppress(OSError):
                stream.close()


def serve() -> None:
    """Be one of the processes: read orders and write records, as pickles, until the input closes."""
    orders, records = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a bot reads or writes, it is not our orders and records.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable(2)
    capture_output()
    watchdog, inbox = Watchdog(), SimpleQueue[_Order]()
    threading.Thread(target=_read_orders, args=(orders, inbox), daemon=True).start()
    loop = asyncio.new_event_loop()
    gc.freeze()
    while True:
        spec, scripts = inbox.get()
        watchdog.expect_up_to((spec.limits.move_ms + spec.limits.bank_ms) / 1000)
        seats = {}
        for bot, entrant in enumerate(spec.entrants):
            script = scripts[entrant.program.artifact] if entrant.program else None
            seats[bot] = partial(HostedSeat, entrant, script, spec.limits, watchdog)
        pickle.dump(loop.run_until_complete(referee_match(spec, None, seats, None)), records)
        records.flush()


def _read_orders(orders: IO[bytes], inbox: SimpleQueue[_Order]) -> None:
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        os._exit(0)  # The command is gone, even if it was killed.
