"""What the seats of an author's own bots share: the same clock and verdicts as in a sandbox, and no gRPC."""

import io
import sys
import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from arena.records.base import ParameterValues
from arena.records.limits import Limits
from arena.records.replay import Verdict
from arena.referee.hosted.watchdog import OutOfTime, Watchdog
from arena.referee.seat import Answer, LegStart, Request, Seat, SeatFaultError, out_of_time
from arena_sdk.president import Event

_T = TypeVar("_T")


class _Printed(io.RawIOBase):
    """Standard output and error, which go to whichever seat is at work."""

    def __init__(self) -> None:
        self.tail, self.limit = bytearray(), 1

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def close(self) -> None:
        """The next bot needs it."""

    def write(self, data: Any) -> int:
        self.tail += data
        del self.tail[: -self.limit]
        return len(data)


_printed = _Printed()


def capture_output() -> None:
    sys.stdout = sys.stderr = io.TextIOWrapper(_printed, "utf-8", "backslashreplace", "\n", write_through=True)


class HostedSeat(Seat):
    """It never yields to the event loop. The referee waits for the bot, and the watchdog ends too long a wait."""

    def __init__(self, parameters: ParameterValues, limits: Limits, watch: Watchdog) -> None:
        self._parameters, self._limits, self._watch = parameters, limits, watch
        self.timing = "cpu"
        self._output = bytearray()
        self._failed = False
        self._start_ms = 0

    async def start(self, leg: LegStart) -> None:
        try:
            _, self._start_ms = self._call(self._limits.start_ms, self._start, leg)
        except SeatFaultError as fault:
            late = fault.verdict == Verdict.TIMEOUT
            detail = f"did not start within {self._limits.start_ms:,} ms" if late else fault.detail
            raise SeatFaultError(Verdict.FAILED_START, detail) from None

    async def ask(self, request: Request) -> Answer:
        answer, think_ms = self._call(self._limits.move_ms + request.bank_ms, self._ask, request)
        return Answer(answer.choice, think_ms, answer.note)

    async def end(self, events: Sequence[Event], bank_ms: int) -> None:
        self._call(self._limits.move_ms + bank_ms, self._end, events, bank_ms)

    @abstractmethod
    def _start(self, leg: LegStart) -> None: ...

    @abstractmethod
    def _ask(self, request: Request) -> Answer: ...

    @abstractmethod
    def _end(self, events: Sequence[Event], bank_ms: int) -> None:
        """It is called even if the bot has failed."""

    @abstractmethod
    def _fault(self, error: BaseException) -> SeatFaultError:
        """The verdict on an exception from one of those three."""

    def _enter(self) -> None:
        """The bot is about to work."""

    def _timed_out(self, error: OutOfTime) -> None:
        """The bot was interrupted."""

    def _cpu_seconds(self) -> float:
        return time.process_time()

    def _log(self, text: str) -> None:
        _printed.write(text.encode(errors="backslashreplace"))

    def _call(self, allowed_ms: int, work: Callable[..., _T], *arguments: object) -> tuple[_T, int]:
        """Do the bot's work on its clock. Gives the result and the milliseconds that it took."""
        self._enter()
        _printed.tail, _printed.limit = self._output, self._limits.output_kb * 1024
        watch, started = self._watch, self._cpu_seconds()
        try:
            try:
                watch.deadline = deadline = (self._cpu_seconds, started, allowed_ms / 1000)
                result = work(*arguments)
            finally:
                watch.deadline = None
        except BaseException as error:
            self._failed = True
            if isinstance(error, OutOfTime):
                self._timed_out(error)
                raise out_of_time(self._limits.move_ms, allowed_ms) from None
            raise error if isinstance(error, SeatFaultError) else self._fault(error) from None
        spent_ms = int((self._cpu_seconds() - started) * 1000)
        if spent_ms > allowed_ms or watch.overdue is deadline:
            self._failed = True
            raise out_of_time(self._limits.move_ms, allowed_ms)
        return result, spent_ms
