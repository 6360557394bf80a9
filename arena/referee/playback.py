"""Plays a leg of a replay again through the rules, one question at a time."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from arena.records.errors import ArenaError
from arena.records.replay import DealRecord, Replay
from arena.referee.recorded_leg import RecordedLeg
from arena.referee.seat import Answer, Clock, LegStart, Request
from arena_sdk.president import (
    Card,
    CardsGiven,
    DealLog,
    DealStarted,
    Decision,
    Event,
    IllegalMoveError,
    Leg,
    Move,
    Passed,
    Played,
    PresidentError,
    format_cards,
    parse_cards,
    parse_listed_move,
)

_listed_move = lru_cache(maxsize=4096)(parse_listed_move)
_NOT_BEGUN = "the deal before it is not over, or the leg is"


class DifferenceError(ArenaError):
    """The replay says one thing, and the rules another."""


class RecordedAnswer(NamedTuple):
    """One question, and what the replay says was answered."""

    bot: int
    deal: int
    move: int
    """The index in the deal's moves of the answer, or else of the next move."""
    decision: Decision
    request: Request | None
    """What the followed bot was sent; None for other bots, and for forced turns."""
    answer: Answer | None
    """None where the replay stops."""


def place(leg: int, deal: int | None = None, move: int | None = None) -> str:
    """`leg 1, deal 3, move 12`. People count from 1."""
    parts = {"leg": leg, "deal": deal, "move": move}
    return ", ".join(f"{name} {index + 1}" for name, index in parts.items() if index is not None)


def leg_start(replay: Replay, leg: int, bot: int) -> LegStart:
    clock = None if bot in replay.untimed else Clock(replay.limits.move_ms, replay.limits.bank_ms)
    return LegStart(replay.rules, replay.deals, replay.legs[leg].seeds[bot], clock, replay.renews_random)


class Playback:
    """A leg with at least one deal. The cards are the replay's own, unless `shuffles` gives the ones they should be.
    With `only`, it is that one deal, begun from the result that the replay gives for the deal before.
    With `skip_turns`, ordinary turns are checked but not yielded, which is twice as quick.

    Making it, and iterating over it, raise `DifferenceError` at the first thing that the rules do not bear out.
    """

    def __init__(
        self,
        replay: Replay,
        leg: int,
        *,
        follow: int | None = None,
        shuffles: Sequence[Sequence[Card]] = (),
        only: int | None = None,
        skip_turns: bool = False,
    ) -> None:
        self._number = leg
        deals, first = replay.legs[leg].deals, only or 0
        self._deals = dict(enumerate(deals)) if only is None else {only: deals[only]}
        self._follow, self._skip_turns = follow, skip_turns
        self._deal, self._move = first, 0
        self._asked: Decision | None = None
        dealt = ([parse_cards(hand) for hand in deal.dealt] for deal in self._deals.values())
        seating, after = deals[0].players, None
        if first:
            if not deals[first - 1].finish:
                raise self._difference(_NOT_BEGUN)
            after = ([seating.index(bot) for bot in deals[first - 1].players], deals[first - 1].finish)
        try:
            self.game = Leg(replay.rules, shuffles) if shuffles else Leg.from_hands(replay.rules, dealt, after=after)
        except PresidentError:
            raise self._misdeal(first) from None
        clocks = [leg_start(replay, leg, bot).clock for bot in range(len(replay.bots))]
        self._leg = RecordedLeg(self.game, seating, clocks)

    def __iter__(self) -> Iterator[RecordedAnswer]:
        for played, (number, deal) in enumerate(self._deals.items()):
            self._deal, self._move, self._asides = number, 0, list(reversed(deal.aside_ms))
            if played == len(self.game.deals):
                raise self._difference(_NOT_BEGUN)
            log = self.game.deals[played]
            self._expect("the players", deal.players, tuple(self._leg.seating[player] for player in log.players))
            self._expect_hands("dealt", deal.dealt, log.dealt)
            yield from self._exchange(deal, log)
            if log.leader is not None or deal.leader is not None:
                self._expect("the leader", deal.leader, log.leader)
                self._expect_hands("left after the exchange with", deal.hands, log.hands)
                yield from self._play(deal, log)
            self._expect("the finish", deal.finish, log.finish)
            if not log.finish:
                yield from self._stop()

    def events(self) -> Iterator[tuple[Event, RecordedAnswer | None]]:
        """Everything that happens, with gifts shown. A play or a pass comes with the answer that made it."""
        for answer in chain([None], self):
            for event in self.game.take_events(None):
                if isinstance(event, DealStarted):
                    gifts = iter(self.game.deals[event.number].exchange)
                shown = next(gifts) if isinstance(event, CardsGiven) else event
                yield shown, answer if isinstance(event, Played | Passed) else None

    def _exchange(self, deal: DealRecord, log: DealLog) -> Iterator[RecordedAnswer]:
        for number, gift in enumerate(deal.exchange):
            if number == len(log.exchange) and log.leader is None:
                try:
                    yield self._answer(self._pending(), parse_cards(gift.cards))
                except IllegalMoveError as error:
                    raise self._difference(f"seat {gift.giver} may not give back {gift.cards}: {error}") from None
            if number < len(log.exchange):
                due = log.exchange[number]
                said = _gift(gift.giver, gift.receiver, parse_cards(gift.cards))
                self._expect("a gift", said, _gift(due.giver, due.receiver, due.cards))
        self._expect("the number of gifts", len(deal.exchange), len(log.exchange))

    def _play(self, deal: DealRecord, log: DealLog) -> Iterator[RecordedAnswer]:
        for text, think_ms in zip(deal.moves, deal.think_ms, strict=True):
            seat, move = _listed_move(text)
            try:
                if log.finish:
                    raise IllegalMoveError("the deal is over")
                if self._skip_turns and move is not None and self.game.turn == seat:
                    self.game.play(move)
                else:
                    yield from self._listed(seat, move, think_ms)
            except IllegalMoveError as error:
                raise DifferenceError(f"In {self._place(self._move)}, `{text}` is illegal: {error}.") from None
            except PresidentError:
                raise self._misdeal(self._deal + 1) from None
            self._move += 1

    def _listed(self, seat: int, move: Move | None, think_ms: int) -> Iterator[RecordedAnswer]:
        """Make a listed move, after declining the offers that it passes over."""
        decision = self._pending()
        while decision.kind == "offer":
            if decision.seat == seat and (taken := self._take_offer(decision, move, think_ms)):
                yield taken
                return
            yield self._answer(decision, None)
            decision = self._pending()
        if decision.seat != seat:
            raise IllegalMoveError(f"it is the turn of seat {decision.seat}")
        yield self._answer(decision, move, think_ms)

    def _take_offer(self, decision: Decision, move: Move | None, think_ms: int) -> RecordedAnswer | None:
        try:
            return self._answer(decision, move, think_ms)
        except IllegalMoveError:
            return None

    def _stop(self) -> Iterator[RecordedAnswer]:
        """Offers may have been declined between the last move and the question that got no answer."""
        while self._asides and self._pending().kind == "offer":
            yield self._answer(self._pending(), None)
        yield self._step(self._pending(), None)

    def _answer(self, decision: Decision, choice: Move | Sequence[Card] | None, think_ms: int = 0) -> RecordedAnswer:
        if not isinstance(choice, Move):
            think_ms = self._asides.pop() if self._asides else 0
        answer = Answer(choice, think_ms)
        step = self._step(decision, answer)
        self._leg.apply(decision, answer)
        return step

    def _step(self, decision: Decision, answer: Answer | None) -> RecordedAnswer:
        bot = self._leg.seating[decision.player]
        if bot != self._follow or decision.is_forced:
            return RecordedAnswer(bot, self._deal, self._move, decision, None, answer)
        # An offer is first tried with the next listed move, and its events can be taken only once.
        if decision is not self._asked:
            self._asked, self._request = decision, self._leg.request(decision)
        return RecordedAnswer(bot, self._deal, self._move, decision, self._request, answer)

    def _pending(self) -> Decision:
        decision = self.game.decision
        assert decision is not None
        return decision

    def _expect(self, what: str, recorded: object, due: object) -> None:
        if recorded != due:
            raise self._difference(f"the replay gives {what} as {_shown(recorded)}, and the rules as {_shown(due)}")

    def _expect_hands(self, how: str, recorded: Sequence[str], due: Sequence[Sequence[Card]]) -> None:
        for seat, (text, cards) in enumerate(zip(recorded, due, strict=True)):
            if sorted(parse_cards(text)) != sorted(cards):
                raise self._difference(
                    f"the replay has seat {seat} {how} {text}, which should be {format_cards(cards)}"
                )

    def _difference(self, what: str) -> DifferenceError:
        return DifferenceError(f"In {self._place()}, {what}.")

    def _misdeal(self, deal: int) -> DifferenceError:
        return DifferenceError(
            f"In {place(self._number, deal)}, no shuffle of the deck gives the hands that were dealt."
        )

    def _place(self, move: int | None = None) -> str:
        return place(self._number, self._deal, move)


def _gift(giver: int, receiver: int, cards: Sequence[Card]) -> str:
    return f"{format_cards(sorted(cards))} from seat {giver} to seat {receiver}"


def _shown(value: object) -> str:
    return "none" if value in (None, ()) else str(list(value) if isinstance(value, tuple) else value)
