"""The seat of a person, who answers through the site."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from arena.referee.seat import Answer, Request, Seat
from arena_sdk.president import Event, Move, NotationError, parse_cards

DECLINE = "decline"


@dataclass(frozen=True)
class Question:
    number: int
    request: Request
    refusal: str | None
    """Why the last answer to the same request was not accepted."""
    asked_at: float = field(default_factory=time.monotonic)


class PersonSeat(Seat):
    """It has no clock, and a wrong answer is never a fault: the question is put again, with the reason."""

    asked_when_forced = True
    follows_live = True

    def __init__(self, changed: Callable[[], None]) -> None:
        self.events: list[Event] = []
        self.question: Question | None = None
        self.answers = 0
        self._changed = changed
        self._refusal: str | None = None
        self._reply: asyncio.Future[str] | None = None

    def see(self, events: Sequence[Event]) -> None:
        self.events += events
        self._changed()

    async def ask(self, request: Request) -> Answer:
        while True:
            text = await self._put(request)
            try:
                if request.kind == "exchange":
                    return Answer(parse_cards(text))
                return Answer(None if request.kind == "offer" and text == DECLINE else Move.parse(text))
            except NotationError as error:
                self._refusal = str(error)

    def reject(self, request: Request, reason: str) -> bool:
        self._refusal = reason
        return True

    def answer(self, number: int, text: str) -> bool:
        """Whether question `number` was still open. A second click, or a second tab, finds that it is not."""
        if self.question is None or self.question.number != number or self._reply is None or self._reply.done():
            return False
        self.question = None
        self.answers += 1
        self._reply.set_result(text)
        return True

    async def _put(self, request: Request) -> str:
        self.question, self._refusal = Question(self.answers + 1, request, self._refusal), None
        self._reply = asyncio.get_running_loop().create_future()
        self._changed()
        try:
            return await self._reply
        finally:
            self.question = None
