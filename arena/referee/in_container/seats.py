"""Lets a seat in the arena's process, such as a person's, play under a referee in a container."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from arena.records.replay import Verdict
from arena.referee.seat import Answer, Clock, LegStart, Request, Seat, SeatFactory, SeatFaultError, illegal_answer
from arena.sandbox.link import Link
from arena_sdk import wire
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Event, Move, Rules, format_cards, parse_cards


class SeatHabits(NamedTuple):
    """What the referee reads from a seat without asking it."""

    asked_when_forced: bool
    follows_live: bool


class LinkedSeat(Seat):
    """The stand-in, in the container."""

    def __init__(self, link: Link, bot: int, habits: SeatHabits) -> None:
        self._link, self._bot = link, bot
        self.asked_when_forced, self.follows_live = habits
        self._refusal: str | None = None

    async def start(self, leg: LegStart) -> None:
        self.timing = await self._call(
            "start_seat", rules=leg.rules.to_dict(), deals=leg.deals, seed=leg.seed, clock=leg.clock
        )

    async def ask(self, request: Request) -> Answer:
        refusal, self._refusal = self._refusal, None
        return _read_answer(**await self._call("ask_seat", request=_write_request(request), refusal=refusal))

    def see(self, events: Sequence[Event]) -> None:
        self._link.tell("show_seat", bot=self._bot, events=_write_events(events))

    def reject(self, request: Request, reason: str) -> bool:
        """The real seat hears the reason with the next question, and is at fault then if it wants no second try."""
        self._refusal = reason
        return True

    async def end(self, events: Sequence[Event], bank_ms: int) -> None:
        await self._call("end_seat", events=_write_events(events), bank_ms=bank_ms)

    async def close(self) -> str:
        return str(await self._link.call("close_seat", bot=self._bot))

    async def _call(self, name: str, **arguments: Any) -> Any:
        reply = await self._link.call(name, bot=self._bot, **arguments)
        if "verdict" in reply:
            raise SeatFaultError(Verdict(reply["verdict"]), reply["detail"], reply["private"])
        return reply["value"]


class HostedSeats:
    """The real seats, in the arena's process."""

    def __init__(self, factories: Mapping[int, SeatFactory]) -> None:
        self._factories = factories
        self._seats = {bot: factory() for bot, factory in factories.items()}
        self._last: dict[int, tuple[Request, Answer]] = {}
        self.handlers: dict[str, Callable[..., Any]] = {
            "start_seat": lambda **arguments: _with_fault(self._start(**arguments)),
            "ask_seat": lambda **arguments: _with_fault(self._ask(**arguments)),
            "show_seat": lambda bot, events: self._seats[bot].see(_read_events(events)),
            "end_seat": lambda bot, events, bank_ms: _with_fault(self._seats[bot].end(_read_events(events), bank_ms)),
            "close_seat": lambda bot: self._seats.pop(bot).close(),
        }

    def habits(self) -> dict[int, SeatHabits]:
        return {bot: SeatHabits(seat.asked_when_forced, seat.follows_live) for bot, seat in self._seats.items()}

    async def close(self) -> None:
        """Close those that the referee did not."""
        while self._seats:
            await self._seats.popitem()[1].close()

    async def _start(
        self, bot: int, rules: dict[str, Any], deals: int, seed: int, clock: list[int] | None
    ) -> Literal["cpu", "wall"] | None:
        if bot not in self._seats:
            self._seats[bot] = self._factories[bot]()
        await self._seats[bot].start(LegStart(Rules.from_dict(rules), deals, seed, Clock(*clock) if clock else None))
        return self._seats[bot].timing

    async def _ask(self, bot: int, request: dict[str, Any], refusal: str | None) -> dict[str, Any]:
        if refusal is not None and not self._seats[bot].reject(self._last[bot][0], refusal):
            raise illegal_answer(*self._last[bot], refusal)
        question = _read_request(request)
        answer = await self._seats[bot].ask(question)
        self._last[bot] = question, answer
        return _write_answer(answer)


async def _with_fault(work: Awaitable[Any]) -> dict[str, Any]:
    try:
        return {"value": await work}
    except SeatFaultError as fault:
        return {"verdict": fault.verdict, "detail": fault.detail, "private": fault.private}


def _write_request(request: Request) -> dict[str, Any]:
    return request._asdict() | {
        "events": _write_events(request.events),
        "hand": format_cards(request.hand),
        "legal_moves": [move.text for move in request.legal_moves],
        "table": request.table.text if request.table else None,
    }


def _read_request(plain: dict[str, Any]) -> Request:
    return Request(**plain)._replace(
        events=_read_events(plain["events"]),
        hand=parse_cards(plain["hand"]),
        legal_moves=tuple(map(Move.parse, plain["legal_moves"])),
        table=Move.parse(plain["table"]) if plain["table"] else None,
        counts=tuple(plain["counts"]),
    )


def _write_answer(answer: Answer) -> dict[str, Any]:
    choice = answer.choice
    move = choice.text if isinstance(choice, Move) else None
    cards = None if choice is None or isinstance(choice, Move) else format_cards(choice)
    return {"move": move, "cards": cards, "think_ms": answer.think_ms, "note": answer.note}


def _read_answer(move: str | None, cards: str | None, think_ms: int, note: str) -> Answer:
    return Answer(Move.parse(move) if move else None if cards is None else parse_cards(cards), think_ms, note)


def _write_events(events: Sequence[Event]) -> list[str]:
    return [wire.write_event(event).SerializeToString().hex() for event in events]


def _read_events(events: list[str]) -> list[Event]:
    return wire.read_events(pb.Event.FromString(bytes.fromhex(event)) for event in events)
