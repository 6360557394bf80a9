"""Ends the wait for a bot that does not answer, whether it runs in this process or in a child."""

import _thread
import faulthandler
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType

_TICK_SECONDS = 0.1
# A waiting bot uses no CPU time, and nor does one that a busy machine keeps waiting, so that clock has some slack.
_SLACK_SECONDS = 1.0
_BUSY_SECONDS = 0.001
# Compiled code, and a bare `except`, can outlast the interruption. Then only ending the process helps.
_LAST_RESORT_SECONDS = 10.0


class OutOfTime(BaseException):
    """Raised in the bot's own code, so that its traceback shows where it was."""


class Watchdog:
    """Make one for the process, on the main thread. Timing an answer costs nothing but setting `deadline`."""

    def __init__(self) -> None:
        self.deadline: tuple[Callable[[], float], float, float] | None = None
        """While a bot works: what reads its CPU time, the reading when it began, and the seconds that it has."""
        self.overdue: object = None
        """The last `deadline` that was missed."""
        self._longest = 0.0
        signal.signal(signal.SIGINT, self._interrupt)
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def expect_up_to(self, seconds: float) -> None:
        """Say how long a bot may take at most. It may hold the interpreter's lock for all of that time."""
        self._longest = seconds
        self._put_off_the_end()

    def _watch(self) -> None:
        watched, waited, used = None, 0.0, 0.0
        while True:
            time.sleep(_TICK_SECONDS)
            deadline, before = self.deadline, used
            used = deadline[0]() if deadline else 0.0
            if deadline is not watched:
                watched, waited = deadline, 0.0
            elif used - before < _BUSY_SECONDS:
                waited += _TICK_SECONDS
            if deadline and used - deadline[1] + max(0, waited - _SLACK_SECONDS) > deadline[2]:
                self.overdue = deadline
                interrupt_main_thread()
            else:
                self._put_off_the_end()

    def _put_off_the_end(self) -> None:
        # This timer needs no interpreter lock. It runs on the wall's clock, so it allows for a busy machine.
        faulthandler.dump_traceback_later(_LAST_RESORT_SECONDS + 4 * self._longest, exit=True, file=2)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if self.deadline and self.deadline is self.overdue:
            raise OutOfTime


class NoWatchdog(Watchdog):
    """For bots that have no clock. It leaves Ctrl-C as it is."""

    def __init__(self) -> None:
        self.deadline = self.overdue = None


def interrupt_main_thread() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
