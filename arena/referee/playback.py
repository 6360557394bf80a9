"""Plays a leg of a replay again through the rules, and checks all that it records on the way."""

from collections.abc import Iterator, Sequence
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
    NotationError,
    Passed,
    Played,
    PresidentError,
    format_cards,
    parse_cards,
)
from arena_sdk.replays.walk import DealWalk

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
        self._deal = first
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
            self._deal = number
            if played == len(self.game.deals):
                raise self._difference(_NOT_BEGUN)
            log = self.game.deals[played]
            self._walk = DealWalk(self.game, log, deal.model_dump())
            self._expect("the players", deal.players, tuple(self._leg.seating[player] for player in log.players))
            self._expect_hands("dealt", deal.dealt, log.dealt)
            yield from self._exchange(deal, log)
            if log.leader is not None or deal.leader is not None:
                self._expect("the leader", deal.leader, log.leader)
                self._expect_hands("left after the exchange with", deal.hands, log.hands)
                yield from self._play(deal)
            self._expect("the finish", deal.finish, log.finish)
            if not log.finish:
                yield self._step(self._pending(), None)

    def events(self) -> Iterator[tuple[Event, RecordedAnswer | None]]:
        """Everything that happens, with gifts shown. A play or a pass comes with the answer that made it."""
        for answer in chain([None], self):
            for event in self.game.take_events(None):
                if isinstance(event, DealStarted):
                    gifts = iter(self.game.deals[event.number].exchange)
                shown = next(gifts) if isinstance(event, CardsGiven) else event
                yield shown, answer if isinstance(event, Played | Passed) else None

    def _exchange(self, deal: DealRecord, log: DealLog) -> Iterator[RecordedAnswer]:
        for cards, think_ms in self._walk.exchange():
            self._expect_gifts(deal, log)
            gift = deal.exchange[len(log.exchange)]
            try:
                yield self._answer(Answer(cards, think_ms))
            except IllegalMoveError as error:
                raise self._difference(f"seat {gift.giver} may not give back {gift.cards}: {error}") from None
        self._expect_gifts(deal, log)
        self._expect("the number of gifts", len(deal.exchange), len(log.exchange))

    def _play(self, deal: DealRecord) -> Iterator[RecordedAnswer]:
        try:
            for choice, think_ms in self._walk.play():
                if self._skip_turns and isinstance(choice, Move) and self.game.turn is not None:
                    self.game.play(choice)
                else:
                    yield self._answer(Answer(choice, think_ms))
        except (IllegalMoveError, NotationError) as error:
            move = self._walk.move
            raise DifferenceError(f"In {self._place(move)}, `{deal.moves[move]}` is illegal: {error}.") from None
        except PresidentError:
            raise self._misdeal(self._deal + 1) from None

    def _answer(self, answer: Answer) -> RecordedAnswer:
        step = self._step(self._pending(), answer)
        self._leg.apply(step.decision, answer)
        return step

    def _step(self, decision: Decision, answer: Answer | None) -> RecordedAnswer:
        bot = self._leg.seating[decision.player]
        request = self._leg.request(decision) if bot == self._follow and not decision.is_forced else None
        return RecordedAnswer(bot, self._deal, self._walk.move, decision, request, answer)

    def _pending(self) -> Decision:
        decision = self.game.decision
        assert decision is not None
        return decision

    def _expect(self, what: str, recorded: object, due: object) -> None:
        if recorded != due:
            raise self._difference(f"the replay gives {what} as {_shown(recorded)}, and the rules as {_shown(due)}")

    def _expect_gifts(self, deal: DealRecord, log: DealLog) -> None:
        for gift, due in zip(deal.exchange, log.exchange, strict=False):
            said = _gift(gift.giver, gift.receiver, parse_cards(gift.cards))
            self._expect("a gift", said, _gift(due.giver, due.receiver, due.cards))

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
