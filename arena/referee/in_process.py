"""The seat of a trusted Python bot that runs inside the referee's own process, and so costs no container."""

import traceback
from collections.abc import Callable, Sequence
from typing import TypeVar

from arena.records.match import HouseBot
from arena.records.replay import Verdict
from arena.referee.seat import Answer, LegStart, Request, Seat, SeatFaultError
from arena_sdk import Bot
from arena_sdk.examples import bot_class
from arena_sdk.president import Event
from arena_sdk.seated import SeatedBot

_T = TypeVar("_T")


def seated(bot: Bot, leg: LegStart) -> SeatedBot:
    move_ms = leg.clock.move_ms if leg.clock else None
    return SeatedBot(bot, leg.rules, leg.deals, leg.seed, move_ms, renews_random=leg.renews_random)


def answer_of(bot: SeatedBot, request: Request) -> Answer:
    reply, note = bot.answer(request.kind, request.events, request.give, request.bank_ms)
    return Answer(reply, note=note)


def house_seat(name: HouseBot) -> "InProcessSeat":
    """The code comes only from the folder that ships with the arena, never from a stored file."""
    return InProcessSeat(bot_class(name)())


class InProcessSeat(Seat):
    """The bot plays the same moves as it would in a sandbox. Its time is not counted."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._seated: SeatedBot | None = None
        self._failed = False

    async def start(self, leg: LegStart) -> None:
        self._seated = self._call(Verdict.FAILED_START, seated, self._bot, leg)

    async def ask(self, request: Request) -> Answer:
        assert self._seated is not None
        return self._call(Verdict.CRASH, answer_of, self._seated, request)

    async def end(self, events: Sequence[Event], bank_ms: int) -> None:
        if self._seated and not self._failed:
            self._call(Verdict.CRASH, self._seated.end, events)

    async def close(self) -> str:
        try:
            if self._seated:
                self._seated.end()
        except Exception:
            return traceback.format_exc()
        return ""

    def _call(self, verdict: Verdict, work: Callable[..., _T], *arguments: object) -> _T:
        try:
            return work(*arguments)
        except Exception as error:
            self._failed = True
            raise SeatFaultError(verdict, "raised an exception", private=traceback.format_exc()) from error
