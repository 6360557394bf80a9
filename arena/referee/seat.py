"""What the referee needs from whoever sits at the table: a bot's process, a bot in this process, or a person."""

import signal
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from arena.records.replay import Verdict
from arena_sdk.president import Card, Event, Move, Rules, format_cards

_LONGEST_QUOTE = 60
_SIGNAL_BASE = 128


class Clock(NamedTuple):
    move_ms: int
    bank_ms: int


class LegStart(NamedTuple):
    rules: Rules
    deals: int
    seed: int
    clock: Clock | None
    renews_random: bool = True
    """See `Observer.renew_random`. It is false only for a replay that was played without it."""


class Request(NamedTuple):
    """One question, with nothing in it that the seat could not see at a real table."""

    kind: Literal["turn", "offer", "exchange"]
    events: Sequence[Event]
    """What the seat has seen since its last request."""
    seat: int
    hand: Sequence[Card]
    """In an exchange, worst first."""
    legal_moves: Sequence[Move]
    table: Move | None
    counts: Sequence[int]
    give: int
    """How many cards to give back in an exchange."""
    bank_ms: int


class Answer(NamedTuple):
    choice: Move | Sequence[Card] | None
    """A move, the cards given back in an exchange, or None to decline an offer."""
    think_ms: int = 0
    note: str = ""


class SeatFaultError(Exception):
    """The seat's own failure, which ends the match.

    `detail` becomes public, so it never holds a bot's own words. `private` may: it joins the seat's output.
    """

    def __init__(self, verdict: Verdict, detail: str, private: str = "") -> None:
        super().__init__(detail)
        self.verdict = verdict
        self.detail = detail
        self.private = private

    def after_the_leg(self) -> str:
        """What the seat's output says of a failure in `Seat.end`."""
        return f"[referee] After the leg was over, the bot {self.detail}. That is no fault.\n{self.private}"


def illegal_answer(request: Request, answer: Answer, reason: str) -> SeatFaultError:
    """The fault that says which answer was illegal, and why."""
    private = f"Its note on that answer: {answer.note}" if answer.note else ""
    return SeatFaultError(Verdict.ILLEGAL_MOVE, f"{_did(request, answer)}: {reason}", private)


def out_of_time(move_ms: int, allowed_ms: int) -> SeatFaultError:
    had = f"{move_ms:,} ms for the move and the {allowed_ms - move_ms:,} ms left in its bank"
    return SeatFaultError(Verdict.TIMEOUT, f"used more than {had}")


def exited_with(status: int) -> str:
    killed = status - _SIGNAL_BASE in set(signal.Signals)
    return f"exited with status {status}" + (f" ({signal.Signals(status - _SIGNAL_BASE).name})" if killed else "")


def _did(request: Request, answer: Answer) -> str:
    if answer.choice is None:
        return "declined"
    text = answer.choice.text if isinstance(answer.choice, Move) else format_cards(answer.choice)
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE].rpartition(" ")[0] + " ..."
    if request.kind == "exchange":
        return f"gave back {text or 'nothing'}"
    if text == "pass":
        return "passed"
    if request.kind == "offer":
        return f"played {text} out of turn on {request.table}"
    return f"played {text} on {request.table}" if request.table else f"led {text}"


class Seat(ABC):
    """One player for one leg. It keeps its own time, and raises `SeatFaultError` to lose the match."""

    asked_when_forced = False
    """Whether a turn with one legal move is put to this seat all the same."""

    follows_live = False
    """Whether `see` is called."""

    timing: Literal["cpu", "wall"] | None = None
    """How this seat's time is measured, if it is."""

    async def start(self, leg: LegStart) -> None:  # noqa: B027
        """Get ready. All seats of a leg start at once."""

    @abstractmethod
    async def ask(self, request: Request) -> Answer:
        """Decide. An illegal answer is a fault."""

    def see(self, events: Sequence[Event]) -> None:  # noqa: B027
        """Follow the leg as it happens, to its last event. Requests still carry the same events."""

    def reject(self, request: Request, reason: str) -> bool:
        """Hear why an answer was illegal. Return True to be asked again, with no new events, in place of a fault."""
        return False

    async def end(self, events: Sequence[Event], bank_ms: int) -> None:  # noqa: B027
        """Hear the events since the last request. The leg is settled, so a `SeatFaultError` here costs nothing."""

    async def close(self) -> str:
        """Free everything, and return the end of the seat's private output. Always called, even if `start` failed."""
        return ""


SeatFactory = Callable[[], Seat]
