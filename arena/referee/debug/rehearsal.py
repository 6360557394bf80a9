"""The questions that one bot was asked in one leg, and how a bot's answers today compare with the replay's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from arena.records.errors import ArenaError
from arena.records.replay import Fault, Replay, Verdict
from arena.referee.playback import Playback, RecordedAnswer, leg_start, place
from arena.referee.seat import Answer, Request, SeatFaultError, illegal_answer
from arena_sdk.president import Card, DealStarted, Event, IllegalMoveError, Move, Observer, View, format_cards


@dataclass(frozen=True)
class Position:
    """One question. Legs, deals and moves count from 0."""

    leg: int
    deal: int
    move: int
    kind: str
    seat: int
    hand: str
    table: str | None
    counts: tuple[int, ...]
    legal_moves: tuple[str, ...]
    recorded: str | None
    """The answer in the match; None at its fault."""
    answer: str | None
    """The answer now; None if the bot gave none."""
    note: str
    think_ms: int

    @property
    def facing(self) -> str:
        if self.kind == "exchange":
            return "giving back"
        return f"{'out of turn ' * (self.kind == 'offer')}on {self.table}" if self.table else "leading"


class Rehearsal:
    """Whatever the bot answers, the leg goes on as it did in the match.

    It ends with the leg, with deal `deal`, or with move `move` of that deal.
    """

    def __init__(self, replay: Replay, bot: int, leg: int, deal: int | None = None, move: int | None = None) -> None:
        self.replay, self.bot, self.leg = replay, bot, leg
        self.start = leg_start(replay, leg, bot)
        playback = Playback(replay, leg, follow=bot) if replay.legs[leg].deals else None
        asked = [step for step in playback or () if step.request]
        self.questions = [step for step in asked if deal is None or step.deal <= deal]
        self.last_events: list[Event] = []
        """What the bot is told after the last question."""
        if deal is not None and move is not None:
            self._stop_at(deal, move)
        elif playback:
            later = [event for step in asked[len(self.questions) :] if step.request for event in step.request.events]
            later += playback.game.take_events(replay.legs[leg].deals[0].players.index(bot))
            self.last_events = list(takewhile(lambda event: not _begins_deal_after(event, deal), later))
        self.positions: list[Position] = []
        self.fault: Fault | None = None
        """How the bot failed this time."""
        self.output = ""
        """What the bot wrote or raised, where it did not go straight to the terminal."""
        self._observer = Observer(replay.rules)

    @property
    def requests(self) -> list[Request]:
        return [step.request for step in self.questions if step.request]

    @property
    def last_bank_ms(self) -> int:
        return self.requests[-1].bank_ms if self.questions else 0

    @property
    def recorded_fault(self) -> Fault | None:
        """The bot's fault in the match, if the rehearsal goes as far."""
        reached = not self.replay.legs[self.leg].deals or (self.questions and self.questions[-1].answer is None)
        ours = [fault for fault in self.replay.faults if (fault.bot, fault.leg) == (self.bot, self.leg)]
        return ours[0] if ours and reached else None

    @property
    def reproduced(self) -> bool:
        """Whether the bot failed in the same way at the same question."""
        recorded, at_the_end = self.recorded_fault, len(self.positions) == len(self.questions)
        return bool(recorded and self.fault and self.fault.verdict == recorded.verdict and at_the_end)

    @property
    def differences(self) -> list[Position]:
        return [at for at in self.positions if at.recorded and at.answer and not _same(at.recorded, at.answer)]

    def overtime_ms(self) -> int | None:
        """If the next question is the one that the bot lost on time, the time that it had."""
        recorded, clock = self.recorded_fault, self.start.clock
        if (
            clock
            and recorded
            and recorded.verdict == Verdict.TIMEOUT
            and len(self.positions) == len(self.questions) - 1
        ):
            return clock.move_ms + self.requests[-1].bank_ms
        return None

    def hear(self, answer: Answer, think_ms: int) -> None:
        """Take the answer to the next question. Raises `SeatFaultError` where the referee would."""
        request = self.questions[len(self.positions)].request
        assert request is not None
        allowed_ms = self.overtime_ms()
        self._observer.see(request.events)
        settled, reason = _judged(self._observer.view(request.kind), request, answer.choice)
        self._log(_text(settled), answer.note, think_ms)
        if reason:
            raise illegal_answer(request, answer, reason)
        if allowed_ms is not None and think_ms > allowed_ms:
            raise SeatFaultError(Verdict.TIMEOUT, f"took {think_ms:,} ms, and had {allowed_ms:,} ms")

    def hear_nothing(self) -> None:
        self._log(None, "", 0)

    def fail(self, fault: SeatFaultError) -> None:
        self.fault = Fault(bot=self.bot, leg=self.leg, verdict=fault.verdict, detail=fault.detail)
        self.output += fault.private

    def _log(self, answer: str | None, note: str, think_ms: int) -> None:
        step = self.questions[len(self.positions)]
        asked = step.decision
        self.positions.append(
            Position(
                leg=self.leg,
                deal=step.deal,
                move=step.move,
                kind=asked.kind,
                seat=asked.seat,
                hand=format_cards(asked.hand),
                table=asked.table.text if asked.table else None,
                counts=asked.counts,
                legal_moves=tuple(map(str, asked.legal_moves)),
                recorded=_text(step.answer.choice) if step.answer else None,
                answer=answer,
                note=note,
                think_ms=think_ms,
            )
        )

    def _stop_at(self, deal: int, move: int) -> None:
        choices = sorted({step.move + 1 for step in self.questions if step.deal == deal and _is_play(step)})
        if move + 1 not in choices:
            chosen = f"It chose at moves {', '.join(map(str, choices))}." if choices else "It had none in that deal."
            raise ArenaError(f"{self.replay.bots[self.bot]} had no choice at {place(self.leg, deal, move)}. {chosen}")
        self.questions = [step for step in self.questions if (step.deal, step.move) <= (deal, move)]


def _begins_deal_after(event: Event, deal: int | None) -> bool:
    return deal is not None and isinstance(event, DealStarted) and event.number > deal


def _is_play(step: RecordedAnswer) -> bool:
    return step.decision.kind != "exchange"


def _judged(
    view: View, request: Request, choice: Move | Sequence[Card] | None
) -> tuple[Move | Sequence[Card] | None, str]:
    """The answer as a replay would write it, and why it is illegal if it is."""
    if isinstance(choice, Move):
        if choice.is_pass:
            return choice, "" if view.is_legal(choice) else "a pass is not allowed here"
        try:
            return view.effect(choice).move, ""
        except IllegalMoveError as error:
            return choice, str(error)
    if choice is not None and (len(choice) != request.give or Counter(choice) - Counter(request.hand)):
        return choice, f"the exchange needs {request.give} of the seat's own cards"
    return choice, ""


def _text(choice: Move | Sequence[Card] | None) -> str:
    if choice is None:
        return "decline"
    return choice.text if isinstance(choice, Move) else format_cards(choice)


def _same(first: str, second: str) -> bool:
    return sorted(first.split()) == sorted(second.split())
