"""The seat of an author's Python script, which runs in this process."""

import gc
import traceback
from collections.abc import Sequence

from arena.records.base import ParameterValues
from arena.records.limits import Limits
from arena.records.replay import Verdict
from arena.referee import in_process
from arena.referee.debug.script import Script, bots_traceback
from arena.referee.hosted import namespaces, seat, watchdog
from arena.referee.hosted.namespaces import Namespace
from arena.referee.hosted.seat import HostedSeat
from arena.referee.hosted.watchdog import OutOfTime, Watchdog
from arena.referee.seat import Answer, LegStart, Request, SeatFaultError
from arena_sdk.president import Event
from arena_sdk.seated import SeatedBot

_OUR_FILES = (__file__, in_process.__file__, namespaces.__file__, seat.__file__, watchdog.__file__)
# A bot that is this slow to start has loaded something large, which must not pile up from leg to leg.
_HEAVY_START_MS = 50


class ScriptSeat(HostedSeat):
    def __init__(self, script: Script, parameters: ParameterValues, limits: Limits, watch: Watchdog) -> None:
        super().__init__(parameters, limits, watch)
        self._namespace = Namespace(script)
        self._seated: SeatedBot | None = None

    async def close(self) -> str:
        self._namespace.close()
        gc.enable()  # A bot may switch it off for its one leg, but this process plays thousands.
        if self._start_ms > _HEAVY_START_MS:
            gc.collect()
        return self._output.decode(errors="replace")

    def _enter(self) -> None:
        self._namespace.enter()

    def _start(self, leg: LegStart) -> None:
        if (bot := self._namespace.start(self._parameters)) is None:
            raise SeatFaultError(Verdict.FAILED_START, "ended without calling arena_sdk.run, which --fast needs")
        self._seated = in_process.seated(bot, leg)

    def _ask(self, request: Request) -> Answer:
        assert self._seated is not None
        return in_process.answer_of(self._seated, request)

    def _end(self, events: Sequence[Event], bank_ms: int) -> None:
        if self._seated:
            self._seated.end(() if self._failed else events)

    def _timed_out(self, error: OutOfTime) -> None:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename not in _OUR_FILES]
        self._log(f"When its time ran out, it was at:\n{''.join(traceback.format_list(frames[-5:]))}")

    def _fault(self, error: BaseException) -> SeatFaultError:
        is_message = isinstance(error, SystemExit) and isinstance(error.code, str)
        self._log(f"{error}\n" if is_message else bots_traceback(error, _OUR_FILES))
        verdict = Verdict.OUT_OF_MEMORY if isinstance(error, MemoryError) else Verdict.CRASH
        return SeatFaultError(verdict, f"raised {type(error).__name__}")
