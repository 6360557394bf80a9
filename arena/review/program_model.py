"""A second model that is a program in another language."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from random import Random

from arena.records.base import ParameterValues
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.referee.hosted.hosts import Host
from arena.referee.hosted.watchdog import NoWatchdog
from arena.referee.seat import LegStart, Request, Seat, SeatFactory, SeatFaultError, illegal_answer
from arena.review.models import Places, make, places_by_playing
from arena_sdk.president import Deal, IllegalMoveError, Move, Rules, View

_NO_LIMIT = Limits(move_ms=600_000, start_ms=600_000, output_kb=4)


@dataclass(frozen=True)
class ProgramModel:
    """The program in every seat, with no clock. It can only follow a leg forwards, so each playout starts it anew."""

    name: str
    host: Host
    values: ParameterValues

    def places(self, view: View, choices: Sequence[Move], guesses: int, random: Random) -> Places:
        with asyncio.Runner() as runner:
            return places_by_playing(
                view, choices, guesses, random, lambda deal, seat: runner.run(self._play_on(deal, seat, random))
            )

    def check(self, rules: Rules) -> None:
        """Raises `ArenaError` if the program cannot be started."""

        async def start() -> None:
            async with self._table() as table:
                await table.join(0, LegStart(rules, 1, 0, None))

        asyncio.run(start())

    async def _play_on(self, deal: Deal, seat: int, random: Random) -> int:
        async with self._table() as table:
            while (place := deal.places[seat]) is None:
                if len(moves := deal.legal_moves()) == 1 and not deal.is_offer:
                    deal.play(moves[0])
                else:
                    await table.move(deal, random)
        return place

    @asynccontextmanager
    async def _table(self) -> AsyncIterator["_Table"]:
        table = _Table(lambda: self.host(self.values, _NO_LIMIT, NoWatchdog()))
        try:
            yield table
        except SeatFaultError as fault:
            output = await table.seats.pop(table.at_work).close()
            raise ArenaError(
                f"The model {self.name} failed: it {fault.detail}.\n{output}{fault.private}".strip()
            ) from None
        finally:
            for seat in table.seats.values():
                await seat.close()


class _Table:
    """The programs of one playout. Each is started when it first has a choice, and is then told the deal so far."""

    def __init__(self, new_seat: SeatFactory) -> None:
        self._new_seat = new_seat
        self._told: dict[int, int] = {}
        self.seats: dict[int, Seat] = {}
        self.at_work = 0

    async def join(self, seat: int, leg: LegStart) -> None:
        self.at_work, self.seats[seat], self._told[seat] = seat, self._new_seat(), 0
        await self.seats[seat].start(leg)

    async def move(self, deal: Deal, random: Random) -> None:
        view = deal.view()
        self.at_work = seat = view.seat
        if seat not in self.seats:
            await self.join(seat, LegStart(view.rules, view.deals, random.getrandbits(53), None))
        news, self._told[seat] = view.history[self._told[seat] :], len(view.history)
        request = Request(view.kind, news, seat, view.hand, view.legal_moves, view.table, view.counts, 0, 0)
        answer = await self.seats[seat].ask(request)
        try:
            make(deal, answer.choice)
        except IllegalMoveError as error:
            raise illegal_answer(request, answer, str(error)) from None
