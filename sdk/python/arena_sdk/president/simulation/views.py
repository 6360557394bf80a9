"""A seat's view of a simulated deal. A playout makes one for each move, so its history is worked out only if asked."""

import math
import time
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Any

from arena_sdk.president.cards import Card
from arena_sdk.president.deal import Deal, resume
from arena_sdk.president.effects import Effect
from arena_sdk.president.errors import IllegalMoveError, PresidentError, quoted
from arena_sdk.president.events import DealStarted, Event
from arena_sdk.president.moves import Move
from arena_sdk.president.simulation.origin import Origin, as_seen_by
from arena_sdk.president.trick import Trick
from arena_sdk.president.view import LegSoFar, View


def view_of_deal(deal: Deal, seat: int | None, random: Random | None, move_ms: float | None) -> View:
    if seat is None:
        seat = deal.to_move
    elif seat not in range(deal.rules.players):
        raise PresidentError(f"the seats are 0 to {deal.rules.players - 1}, not {quoted(seat)}")
    if deal.is_offer and seat != deal.to_move:
        # Nobody else may learn of an offer, since it shows what the seat holds.
        deal = deal.copy()
        while deal.is_offer:
            deal.decline()
    if deal._histories is None:
        deal._histories = Histories(deal._origin, deal._moves)
    kind = DealView if seat == deal.to_move and not deal.is_over else BystanderView
    return kind(deal, seat, deal._histories, random, move_ms)


class Histories:
    """Plays one deal's moves again to learn their events, which a playout has no time to make."""

    def __init__(self, origin: Origin, moves: list[Move | None]) -> None:
        self.past = origin.known_past()
        self.unaccounted = self.past.unplayed - sum(origin.hands)
        """The packed cards that are neither played nor held, as in some staged positions."""
        self._origin = origin
        self._moves = moves
        self._again: Deal | None = None
        self._events: list[Event] = []
        self._ends = [0]
        self._before: dict[int, tuple[Event, ...]] = {}

    def before(self, seat: int) -> tuple[Event, ...]:
        """The seat's history up to the first simulated move."""
        if seat not in self._before:
            history, ranking = self.past.history, self._origin.trick._book.ranking
            assert type(history[0]) is DealStarted
            start, *rest = as_seen_by(history, history[0].players[seat], ranking.unpack(self._origin.hands[seat]))
            assert type(start) is DealStarted
            self._before[seat] = (replace(start, hand=tuple(ranking.worst_first(start.hand))), *rest)
        return self._before[seat]

    def events(self, moves: int) -> list[Event]:
        if self._again is None:
            self._again = resume(self._origin)
            self._again._events = self._events
        for move in self._moves[len(self._ends) - 1 : moves]:
            if move is None:
                self._again.decline()
            else:
                self._again.play(move)
            self._ends.append(len(self._events))
        return self._events[: self._ends[moves]]


class DealView(View):
    def __init__(
        self, deal: Deal, seat: int, histories: Histories, random: Random | None, move_ms: float | None
    ) -> None:
        self.kind = "offer" if deal.is_offer else "turn"
        self.rules = deal.rules
        self.seat = seat
        self.random = random or histories.past.random
        self.bank = 0.0
        self.attached_note = ""
        self._trick = object.__new__(Trick)
        deal._copy_to(self._trick)
        self._hand = deal._hands[seat]
        self._unseen = sum(deal._hands) - self._hand + histories.unaccounted
        self._deadline = math.inf if move_ms is None else time.process_time() + move_ms / 1000
        self._histories = histories
        self._moves = len(deal._moves)

    @cached_property
    def history(self) -> tuple[Event, ...]:  # type: ignore[override]
        return (*self._histories.before(self.seat), *self._histories.events(self._moves))

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        return self._trick._book.ranking.unpack(self._unseen)

    @property
    def past_deals(self) -> tuple[tuple[Event, ...], ...]:
        return tuple([as_seen_by(history, self.players[self.seat]) for history in self._leg.past_deals])

    @cached_property
    def _start(self) -> Event:  # type: ignore[override]
        return self._histories.before(self.seat)[0]

    @cached_property
    def _leg(self) -> LegSoFar:  # type: ignore[override]
        past = self._histories.past
        return LegSoFar(past.deals, past.scores, past.past_deals, self.random, time.process_time, past.played_before)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy has no tie to the deal, and so none to the hidden hands.
        own = {name: value for name, value in vars(self).items() if name != "_histories"}
        leg = self._leg._replace(past_deals=self.past_deals)
        state = own | {"history": self.history, "_start": self._start, "_leg": leg}
        return object.__new__, (View if type(self) is DealView else BystanderView,), state


class BystanderView(DealView):
    """The view of a seat that has nothing to decide."""

    legal_moves = ()

    @property
    def waiting(self) -> tuple[int, ...]:
        return tuple(
            [seat for seat in range(self.rules.players) if self._trick._waiting >> seat & 1 and seat != self.seat]
        )

    def is_legal(self, move: Move | str) -> bool:
        return False

    def effect(self, move: Move | str) -> Effect:
        raise IllegalMoveError(f"it is not the turn of seat {self.seat}")
