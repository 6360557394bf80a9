"""The seat of a trusted Python bot that runs inside the referee's own process."""

import traceback
from collections.abc import Sequence

from arena.records.replay import Verdict
from arena.referee import messages
from arena.referee.seat import Answer, LegStart, Request, Seat, SeatFaultError
from arena_sdk import Bot
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Event
from arena_sdk.responder import Responder


class InProcessSeat(Seat):
    """It gets the very messages that it would in a sandbox, so it plays the same moves. Its time is not counted."""

    def __init__(self, bot: Bot) -> None:
        self._responder = Responder(bot)
        self._number = 1
        self._wants_end = False

    async def start(self, leg: LegStart) -> None:
        self._wants_end = self._put(messages.start_message(leg), Verdict.FAILED_START).ready.wants_end

    async def ask(self, request: Request) -> Answer:
        self._number += 1
        return messages.read_answer(self._put(messages.request_message(self._number, request), Verdict.CRASH))

    async def end(self, events: Sequence[Event], bank_ms: int) -> None:
        if self._wants_end:
            self._put(messages.end_message(self._number + 1, events, bank_ms), Verdict.CRASH)

    async def close(self) -> str:
        try:
            self._responder.close()
        except Exception:
            return traceback.format_exc()
        return ""

    def _put(self, message: bytes, verdict: Verdict) -> pb.BotMessage:
        try:
            return self._responder.answer(pb.RefereeMessage.FromString(message))
        except Exception as error:
            self._wants_end = False
            raise SeatFaultError(verdict, "raised an exception", private=traceback.format_exc()) from error
