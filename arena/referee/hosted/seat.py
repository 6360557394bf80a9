"""The seat of an author's own bot in this process: the same views, clock and verdicts as in a sandbox, and no wire."""

import gc
import io
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from arena.records.limits import Limits
from arena.records.match import Entrant
from arena.records.replay import Verdict
from arena.referee.debug.script import Script, bots_traceback
from arena.referee.hosted import namespaces, watchdog
from arena.referee.hosted.namespaces import Namespace
from arena.referee.hosted.watchdog import OutOfTime, Watchdog
from arena.referee.messages import MAX_NOTE
from arena.referee.seat import Answer, LegStart, Request, Seat, SeatFaultError, out_of_time
from arena_sdk.answers import Reply, reply_of
from arena_sdk.examples import bot_class
from arena_sdk.hooks import Hooks
from arena_sdk.president import Event, Observer

_T = TypeVar("_T")
_OUR_FILES = (__file__, namespaces.__file__, watchdog.__file__)
# A bot that is this slow to start has loaded something large, which must not pile up from leg to leg.
_HEAVY_START_MS = 50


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
    """With no `script`, it seats the house's bot, whose time is not counted."""

    def __init__(self, entrant: Entrant, script: Script | None, limits: Limits, watch: Watchdog) -> None:
        self._entrant, self._limits, self._watch = entrant, limits, watch
        self._namespace = Namespace(script) if script else None
        self.timing = "cpu" if script else None
        self._output = bytearray()
        self._hooks = Hooks(None)
        self._heavy = self._failed = False

    async def start(self, leg: LegStart) -> None:
        self._observer = Observer(leg.rules, deals=leg.deals, seed=leg.seed, timer=time.process_time)
        self._move_ms = self._limits.move_ms
        try:
            _, spent_ms = self._call(self._start, leg, self._limits.start_ms)
        except SeatFaultError as fault:
            late = fault.verdict == Verdict.TIMEOUT
            detail = f"did not start within {self._limits.start_ms:,} ms" if late else fault.detail
            raise SeatFaultError(Verdict.FAILED_START, detail) from None
        self._heavy = spent_ms > _HEAVY_START_MS

    async def ask(self, request: Request) -> Answer:
        if self._namespace is None:
            return Answer(self._decide(request)[0])
        (reply, note), think_ms = self._call(self._decide, request, self._move_ms + request.bank_ms)
        return Answer(reply, think_ms, note and note.encode(errors="backslashreplace").decode()[:MAX_NOTE])

    async def end(self, events: Sequence[Event], bank_ms: int) -> None:
        if self._hooks.listening:
            self._call(self._hooks.close, () if self._failed else events, self._move_ms + bank_ms)

    async def close(self) -> str:
        if self._namespace:
            self._namespace.close()
            gc.enable()  # A bot may switch it off for its one leg, but this process plays thousands.
        if self._heavy:
            gc.collect()
        return self._output.decode(errors="replace")

    def _start(self, leg: LegStart) -> None:
        if self._namespace is None:
            self._bot = bot_class(self._entrant.house or "")()
        elif bot := self._namespace.start(self._entrant.parameters):
            self._bot = bot
        else:
            raise SeatFaultError(Verdict.FAILED_START, "ended without calling arena_sdk.run, which --fast needs")
        self._hooks = Hooks(self._bot)
        self._hooks.start(leg.rules, leg.deals, self._observer.random)

    def _decide(self, request: Request) -> tuple[Reply, str]:
        self._observer.see(request.events)
        view = self._observer.view(request.kind, move_ms=self._move_ms, bank_ms=request.bank_ms)
        self._hooks.see(request.events)
        return reply_of(self._bot, view, request.give), view.attached_note

    def _call(self, work: Callable[[Any], _T], argument: object, allowed_ms: int) -> tuple[_T, int]:
        """Run the bot's code on its clock. Gives the result and the milliseconds that it took."""
        if self._namespace:
            self._namespace.enter()
        _printed.tail, _printed.limit = self._output, self._limits.output_kb * 1024
        watch, started = self._watch, time.process_time()
        try:
            try:
                watch.deadline = deadline = (started, allowed_ms / 1000)
                result = work(argument)
            finally:
                watch.deadline = None
        except SeatFaultError:
            raise
        except BaseException as error:
            raise self._fault(error, allowed_ms) from None
        spent_ms = int((time.process_time() - started) * 1000)
        if spent_ms > allowed_ms or watch.overdue is deadline:
            self._failed = True
            raise out_of_time(self._move_ms, allowed_ms)
        return result, spent_ms

    def _fault(self, error: BaseException, allowed_ms: int) -> SeatFaultError:
        self._failed = True
        if isinstance(error, OutOfTime):
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename not in _OUR_FILES]
            said = f"When its time ran out, it was at:\n{''.join(traceback.format_list(frames[-5:]))}"
        elif isinstance(error, SystemExit) and isinstance(error.code, str):
            said = f"{error.code}\n"
        else:
            said = bots_traceback(error, _OUR_FILES)
        _printed.write(said.encode(errors="backslashreplace"))
        if isinstance(error, OutOfTime):
            return out_of_time(self._move_ms, allowed_ms)
        verdict = Verdict.OUT_OF_MEMORY if isinstance(error, MemoryError) else Verdict.CRASH
        return SeatFaultError(verdict, f"raised {type(error).__name__}")
