"""A process of the local pool that plays an author's own bots with no sandbox, and as few other processes as it can."""

import faulthandler
import gc
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

import arena_sdk
from arena.records.jobs import MatchTask
from arena.records.match import MatchRecord, MatchSpec
from arena.records.program import Program
from arena.referee.hosted.hosts import Host, host_for
from arena.referee.hosted.seat import capture_output
from arena.referee.hosted.watchdog import Watchdog
from arena.referee.match import referee_match
from arena.referee.public import Sink
from arena.sandbox import Sandbox
from arena.sandbox.environment import BOT_ENVIRONMENT
from arena.workers.execute import Executor, Fetch, install_entrants
from arena.workers.local_worker import Worker
from arena.workers.messages import Order, Setup
from arena.workers.process import serve

_OUTPUT_SHOWN = 6_000


class FastWorker(Worker):
    """The pool's end of such a process."""

    module = "arena.workers.fast"

    def __init__(self, setup: Setup) -> None:
        self._output = TemporaryFile()  # noqa: SIM115
        # With the cache of compiled files, a bot's modules are compiled once and not for every leg.
        super().__init__(setup, env=os.environ | BOT_ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": ""}, stderr=self._output)

    def dismiss(self) -> None:
        """A bot may be holding the interpreter, so the process is not asked."""
        if self._process.returncode is None:
            with suppress(OSError):
                self._process.kill() if sys.platform == "win32" else os.killpg(self._process.pid, signal.SIGKILL)
        super().dismiss()

    def close(self) -> None:
        super().close()
        self._output.close()

    def _why_it_ended(self, order: Order) -> str:
        assert isinstance(order.task, MatchTask)
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - _OUTPUT_SHOWN))
        lines = self._output.read().decode(errors="replace").splitlines()
        shown = "".join(f"\n  | {line}" for line in lines if line and not _is_about_us(line))
        names = ", ".join(dict.fromkeys(each.name for each in order.task.spec.entrants if each.program))
        return (
            f"A bot ({names}) ended the process that it played in, or hung it, in the match with the seed "
            f"{order.task.spec.seed}. `arena compare` without --fast gives each bot its own, and finds the "
            f"fault.{shown}"
        )


def _is_about_us(line: str) -> bool:
    """Of the stacks that Python dumps as it dies, the author needs only the bot's frames."""
    ours = (Path(__file__).parents[1], Path(arena_sdk.__file__).parent, Path(threading.__file__).parent, "<frozen")
    return line.startswith(("Thread 0x", "Current thread 0x", "Extension modules: ", *(f'  File "{at}' for at in ours)))


class _FastExecutor(Executor):
    def __init__(self, watchdog: Watchdog, sandbox: Sandbox) -> None:
        super().__init__(sandbox)
        self._watchdog = watchdog
        self._hosts: dict[Program, Host | None] = {}

    def play(self, spec: MatchSpec, fetch: Fetch, sink: Sink | None = None) -> MatchRecord:
        install_entrants(self._sandbox, spec, fetch)
        self._watchdog.expect_up_to((spec.limits.move_ms + spec.limits.bank_ms) / 1000)
        seats = {}
        for bot, entrant in enumerate(spec.entrants):
            if entrant.program and entrant.program not in self._hosts:
                self._hosts[entrant.program] = host_for(self._sandbox, entrant.program)
            if entrant.program and (host := self._hosts[entrant.program]):
                seats[bot] = partial(host, entrant.parameters, spec.limits, self._watchdog)
        return self._runner.run(referee_match(spec, self._sandbox, seats, sink))


def _end_with_all_children() -> None:
    """The command is gone, even if it was killed."""
    os._exit(0) if sys.platform == "win32" else os.killpg(0, signal.SIGKILL)


def main() -> None:
    faulthandler.enable(2)
    capture_output()
    new_executor = partial(_FastExecutor, Watchdog())
    gc.freeze()
    serve(new_executor, _end_with_all_children)


if __name__ == "__main__":
    main()
