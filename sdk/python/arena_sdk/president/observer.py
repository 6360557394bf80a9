"""Follows a leg from one seat, by its events alone."""

import time
from collections.abc import Callable, Iterable
from random import Random
from typing import Literal

from arena_sdk.president.cards import Card
from arena_sdk.president.errors import PresidentError
from arena_sdk.president.events import CardsGiven, DealEnded, DealStarted, Event, Played
from arena_sdk.president.rulebook import rulebook_for
from arena_sdk.president.rules import Rules, as_rules
from arena_sdk.president.trick import FollowedTrick
from arena_sdk.president.view import ClockUse, LegSoFar, View

_NOTED = (Played, CardsGiven, DealEnded)


class Observer:
    """One seat's memory of one leg. `see` it every event, and ask it for a `view` at each decision.

    `timer` gives the seconds by which `View.time_left` runs down.
    """

    def __init__(
        self, rules: Rules | str, *, deals: int = 1, seed: int = 0, timer: Callable[[], float] = time.perf_counter
    ) -> None:
        rules = as_rules(rules)
        self._book = rulebook_for(rules)
        self.random = Random(seed)
        """The `random` of every view."""
        self._seed, self._decisions, self._clock_use = seed, 0, ClockUse()
        self._leg = LegSoFar(deals, (0,) * rules.players, (), self.random, timer, (), self._clock_use)
        self._start: DealStarted | None = None
        self._trick = FollowedTrick(self._book, [0] * rules.players)
        self._history: list[Event] = []
        self._hand = 0

    def renew_random(self) -> None:
        """Call this before each decision, and how long the bot thought about one changes nothing in the next.

        A bot that has watched its clock has drawn a number of random numbers that no later run can repeat.
        """
        self._decisions += 1
        if self._clock_use.was_read:
            self._clock_use.was_read = False
            self.random.seed(f"{self._seed}/{self._decisions}")

    def see(self, events: Iterable[Event]) -> None:
        for event in events:
            if type(event) is DealStarted:
                self._start, self._history, self._hand = event, [], self._book.ranking.pack(event.hand)
                self._trick = FollowedTrick(self._book, list(event.counts), later_deal=bool(event.places))
            self._history.append(event)
            self._trick.follow(event)
            if type(event) in _NOTED and self._start is not None:
                self._note(event, self._start)

    def _note(self, event: Event, start: DealStarted) -> None:
        if type(event) is Played:
            if event.seat == start.seat:
                self._hand -= self._book.ranking.pack(event.move.cards)
        elif type(event) is CardsGiven:
            sign = (event.receiver == start.seat) - (event.giver == start.seat)
            self._hand += sign * self._book.ranking.pack(event.cards)
        elif type(event) is DealEnded:
            leg = self._leg
            scores = tuple(score + event.points[start.players.index(player)] for player, score in enumerate(leg.scores))
            self._leg = leg._replace(scores=scores, past_deals=(*leg.past_deals, tuple(self._history)))

    def view(
        self, kind: Literal["turn", "offer", "exchange"] = "turn", *, move_ms: float | None = None, bank_ms: float = 0
    ) -> View:
        """The view for the decision that the seat faces now. Its time starts to run, if it has `move_ms`."""
        start = self._start
        if start is None or start.seat is None:
            raise PresidentError("there is no view before a seat has been dealt its cards")
        trick = self._trick.snapshot(start.seat)
        return View(kind, trick, self._hand, start, tuple(self._history), self._leg, move_ms, bank_ms)


def staged_view(
    rules: Rules,
    events: Iterable[Event],
    played_before: tuple[Card, ...],
    kind: Literal["turn", "offer", "exchange"],
    seed: int,
    move_ms: float | None,
) -> View:
    """The view of a position that was set up part-way through a deal."""
    observer = Observer(rules, seed=seed)
    observer._leg = observer._leg._replace(played_before=played_before)
    observer.see(events)
    return observer.view(kind, move_ms=move_ms)
