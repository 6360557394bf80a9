"""The seat of a trusted Python bot that runs inside the referee's own process."""

import traceback

from arena.records.replay import Verdict
from arena.referee import messages
from arena.referee.seat import Answer, LegStart, Request, Seat, SeatFaultError
from arena_sdk import Bot
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.responder import Responder


class InProcessSeat(Seat):
    """It gets the very messages that it would in a sandbox, so it plays the same moves. Its time is not counted."""

    def __init__(self, bot: Bot) -> None:
        self._responder = Responder(bot)
        self._number = 1

    async def start(self, leg: LegStart) -> None:
        self._responder.answer(pb.RefereeMessage.FromString(messages.start_message(leg)))

    async def ask(self, request: Request) -> Answer:
        self._number += 1
        message = pb.RefereeMessage.FromString(messages.request_message(self._number, request))
        try:
            reply = self._responder.answer(message)
        except Exception as error:
            raise SeatFaultError(Verdict.CRASH, "raised an exception", private=traceback.format_exc()) from error
        return messages.read_answer(reply)
