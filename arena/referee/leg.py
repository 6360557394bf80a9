"""Plays one leg between seats: starts them, puts each question, and closes them whatever happens."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from arena.records.match import MatchSpec, Note
from arena.records.replay import DealRecord, Fault
from arena.referee.public import PublicEvent, Sink, public_event
from arena.referee.recorded_leg import RecordedLeg
from arena.referee.seat import Clock, LegStart, Seat, SeatFaultError, illegal_answer
from arena_sdk import seeds
from arena_sdk.president import Card, DealStarted, Decision, Event, IllegalMoveError, Leg, Move

NOTE_BUDGET = 256 * 1024
"""The characters of notes that are kept for a bot in one leg."""

_NOTE_OVERHEAD = 40


class RefereedLeg:
    """`seats`, `seeds`, `points`, `outputs` and `notes` go by the bots' indexes in the match."""

    def __init__(
        self, spec: MatchSpec, number: int, seating: Sequence[int], seats: Sequence[Seat], sink: Sink | None
    ) -> None:
        self._spec = spec
        self._number = number
        self._seating = seating
        self._seats = seats
        self._sink = sink
        clock = Clock(spec.limits.move_ms, spec.limits.bank_ms)
        self._clocks = [clock if entrant.clocked else None for entrant in spec.entrants]
        self._note_room = [NOTE_BUDGET] * len(seats)
        self._remarks = [""] * len(seats)
        self._followers = [player for player, bot in enumerate(seating) if seats[bot].follows_live]
        self._seen: dict[int, list[Event]] = {player: [] for player in self._followers}
        self._shown_deal = 0
        self.seeds = tuple(seeds.bot_seed(spec.seed, number, bot, spec.bot_salt) for bot in range(len(seats)))
        self.deals: tuple[DealRecord, ...] = ()
        self.points = [0] * len(seats)
        self.faults: list[Fault] = []
        self.outputs: list[str] = []
        self.notes: list[list[Note]] = [[] for _ in seats]

    async def play(self, shuffles: Sequence[Sequence[Card]]) -> None:
        if self._sink:
            self._sink(PublicEvent("leg_started", self._number, 0, {"seating": list(self._seating)}))
        try:
            await self._for_each_seat(self._start_seat)
            self.faults.sort(key=lambda fault: fault.bot)
            leg = None
            if not self.faults:
                leg = RecordedLeg(Leg(self._spec.rules, shuffles), self._seating, self._clocks)
                await self._play_deals(leg)
                self.deals = leg.records()
                for bot, points in zip(self._seating, leg.game.points, strict=True):
                    self.points[bot] = points
            await self._for_each_seat(lambda bot: self._end_seat(bot, leg))
        except BaseException:
            await _to_the_end([asyncio.create_task(seat.close()) for seat in self._seats])
            raise
        closing = [asyncio.create_task(seat.close()) for seat in self._seats]
        await _to_the_end(closing)
        self.outputs = [task.result() + remark for task, remark in zip(closing, self._remarks, strict=True)]

    async def _for_each_seat(self, work: Callable[[int], Coroutine[Any, Any, None]]) -> None:
        tasks = [asyncio.create_task(work(bot)) for bot in range(len(self._seats))]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await _to_the_end(tasks)

    async def _start_seat(self, bot: int) -> None:
        try:
            await self._seats[bot].start(
                LegStart(self._spec.rules, self._spec.deals, self.seeds[bot], self._clocks[bot])
            )
        except SeatFaultError as fault:
            self._blame(bot, fault)

    async def _end_seat(self, bot: int, leg: RecordedLeg | None) -> None:
        clock = self._clocks[bot]
        events, bank_ms = leg.rest(bot) if leg else ([], clock.bank_ms if clock else 0)
        try:
            await self._seats[bot].end(events, bank_ms)
        except SeatFaultError as fault:
            self._remarks[bot] += fault.after_the_leg()

    async def _play_deals(self, leg: RecordedLeg) -> None:
        game, begun = leg.game, 0
        watched = bool(self._sink or self._followers)
        every_turn = watched or any(seat.asked_when_forced for seat in self._seats)
        while True:
            if watched:
                self._show(leg)
            if len(game.deals) > begun:
                begun += 1
                # Seats in this process never wait, and the match must stay cancellable.
                await asyncio.sleep(0)
            if (decision := game.decision if every_turn else game.next_choice()) is None:
                return
            bot = self._seating[decision.player]
            if every_turn and decision.is_forced and not self._seats[bot].asked_when_forced:
                game.play(decision.legal_moves[0])
                continue
            try:
                await self._ask(leg, decision, bot)
            except SeatFaultError as fault:
                self._blame(bot, fault)
                return

    async def _ask(self, leg: RecordedLeg, decision: Decision, bot: int) -> None:
        seat, request = self._seats[bot], leg.request(decision)
        if seat.follows_live:
            request = request._replace(events=self._seen[decision.player])
            self._seen[decision.player] = []
        deal = len(leg.game.deals) - 1
        while True:
            answer = await seat.ask(request)
            try:
                leg.apply(decision, answer)
                break
            except IllegalMoveError as error:
                if not seat.reject(request, str(error)):
                    raise illegal_answer(request, answer, str(error)) from None
                request = request._replace(events=())
        if answer.note and isinstance(answer.choice, Move):
            self._note_room[bot] -= len(answer.note) + _NOTE_OVERHEAD
            if self._note_room[bot] >= 0:
                move = len(leg.game.deals[deal].moves) - 1
                self.notes[bot].append(Note(leg=self._number, deal=deal, move=move, text=answer.note))

    def _show(self, leg: RecordedLeg) -> None:
        for player in self._followers:
            if events := leg.game.take_events(player):
                self._seen[player] += events
                self._seats[self._seating[player]].see(events)
        if self._sink:
            for event in leg.game.take_events(None):
                if isinstance(event, DealStarted):
                    self._shown_deal = event.number
                self._sink(public_event(event, self._number, self._shown_deal, self._seating))

    def _blame(self, bot: int, fault: SeatFaultError) -> None:
        self.faults.append(Fault(bot=bot, leg=self._number, verdict=fault.verdict, detail=fault.detail))
        if fault.private:
            self._remarks[bot] = f"[referee] {fault.private}\n"


async def _to_the_end(tasks: Sequence[asyncio.Task[Any]]) -> None:
    """Wait for `tasks` even if we are cancelled meanwhile. Their errors are left for the caller to read."""
    everything = asyncio.gather(*tasks, return_exceptions=True)
    cancelled = None
    while not everything.done():
        try:
            await asyncio.shield(everything)
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        raise cancelled
