"""Views that are worked out from the events only once a bot wants more than the referee's message spells out.

A bot that just picks from its legal moves so pays nothing for the rules.
"""

import threading
from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

from arena_sdk import wire
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Card, Move, Observer, View, parse_cards
from arena_sdk.president.errors import NewerRulesError

_LONGEST_BACKLOG = 200
"""No one move may have to catch up on more messages than this."""
_TIES = ("_message", "_asked_at", "_whole", "_views")


class Views:
    """Makes the view for each message of one leg."""

    def __init__(self, start: pb.Start, timer: Callable[[], float]) -> None:
        self.rules = wire.read_rules(start.rules)
        self.timer = timer
        if wire.has_later_rules(start.rules):
            raise NewerRulesError("a rule of this match")
        self._observer = Observer(self.rules, deals=start.deals, seed=start.seed, timer=timer)
        self.random, self.renew_random = self._observer.random, self._observer.renew_random
        self._move_ms = start.clock.move_ms if start.HasField("clock") else None
        self._backlog: deque[_MessageView] = deque()
        self._guard = threading.Lock()

    def of(
        self, kind: Literal["turn", "offer", "exchange"], message: pb.RefereeMessage, asked_at: float | None = None
    ) -> View:
        """`asked_at` is the timer's reading from which the answer is charged, if that is not now."""
        view = _MessageView(self, kind, message, self.timer() if asked_at is None else asked_at)
        self._backlog.append(view)
        if len(self._backlog) > _LONGEST_BACKLOG:
            self.catch_up(leaving=_LONGEST_BACKLOG)
        return view

    def catch_up(self, leaving: int = 0) -> None:
        """Follow the events, and give each view that has waited for them all that it lacks."""
        with self._guard:
            while len(self._backlog) > leaving:
                view, move_ms = self._backlog.popleft(), self._move_ms
                self._observer.see(wire.read_events(view._message.events))
                if move_ms is not None:
                    move_ms -= round(1000 * (self.timer() - view._asked_at))
                view._whole = self._observer.view(view.kind, move_ms=move_ms, bank_ms=view._message.bank_ms)


def _worked_out(name: str) -> Any:
    """An attribute of `View` that a message does not spell out."""
    return cached_property(lambda view: getattr(view._in_full(), name))


class _MessageView(View):
    seat = _worked_out("seat")
    history = _worked_out("history")
    _trick = _worked_out("_trick")
    _hand = _worked_out("_hand")
    _start = _worked_out("_start")
    _leg = _worked_out("_leg")
    _deadline = _worked_out("_deadline")

    def __init__(
        self, views: Views, kind: Literal["turn", "offer", "exchange"], message: pb.RefereeMessage, asked_at: float
    ) -> None:
        self.kind = kind
        self.rules = views.rules
        self.random = views.random
        self.bank = message.bank_ms / 1000
        self.attached_note = ""
        self._message = message
        self._asked_at = asked_at
        self._whole: View | None = None
        self._views = views
        choice = message.offer if kind == "offer" else message.turn
        self.legal_moves = tuple(map(Move.parse, choice.legal_moves))

    @cached_property
    def hand(self) -> tuple[Card, ...]:
        return parse_cards(getattr(self._message, self.kind).hand)

    @property
    def table(self) -> Move | None:
        choice = self._message.offer if self.kind == "offer" else self._message.turn
        return Move.parse(choice.table) if choice.table else None

    def _in_full(self) -> View:
        """The same decision as an `Observer` sees it."""
        if self._whole is None:
            self._views.catch_up()
        assert self._whole is not None
        return self._whole

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy is a plain view, with no tie to the connection.
        own = {name: value for name, value in vars(self).items() if name not in _TIES}
        return object.__new__, (View,), vars(self._in_full()) | own
