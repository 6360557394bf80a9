"""Views that are worked out from the events only once a bot wants more than the referee's message spells out."""

import threading
from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

from arena_sdk import wire
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Card, Move, Observer, View, parse_cards

_LONGEST_BACKLOG = 200
"""No one move may have to catch up on more messages than this."""


class Views:
    """Makes the view for each message of one leg."""

    def __init__(self, start: pb.Start, timer: Callable[[], float]) -> None:
        self._rules = wire.read_rules(start.rules)
        self._observer = Observer(self._rules, deals=start.deals, seed=start.seed, timer=timer)
        self._move_ms = start.clock.move_ms if start.HasField("clock") else None
        self._timer = timer
        self._backlog: deque[_FoldedView] = deque()
        self._guard = threading.Lock()

    def of(self, kind: Literal["turn", "offer", "exchange"], message: pb.RefereeMessage) -> View:
        view = _FoldedView(self, kind, message)
        self._backlog.append(view)
        if len(self._backlog) > _LONGEST_BACKLOG:
            self._catch_up(leaving=_LONGEST_BACKLOG)
        return view

    def _catch_up(self, leaving: int = 0) -> None:
        with self._guard:
            while len(self._backlog) > leaving:
                self._fill(self._backlog.popleft())

    def _fill(self, view: "_FoldedView") -> None:
        message, move_ms = view._message, self._move_ms
        self._observer.see(wire.read_events(message.events))
        if move_ms is not None:
            move_ms -= round(1000 * (self._timer() - view._asked_at))
        whole = self._observer.view(view.kind, move_ms=move_ms, bank_ms=message.bank_ms)
        state = vars(view)
        state |= vars(whole) | state
        view.__class__ = View  # type: ignore[assignment]
        del state["_views"]


class _FoldedView(View):
    """It turns into a plain `View` when asked for anything that it lacks."""

    def __init__(self, views: Views, kind: Literal["turn", "offer", "exchange"], message: pb.RefereeMessage) -> None:
        self.kind = kind
        self.rules = views._rules
        self.random = views._observer._leg.random
        self.attached_note = ""
        self._views = views
        self._message = message
        self._asked_at = views._timer()
        choice = message.offer if kind == "offer" else message.turn
        self.legal_moves = tuple(map(Move.parse, choice.legal_moves))

    @cached_property
    def hand(self) -> tuple[Card, ...]:
        return parse_cards(getattr(self._message, self.kind).hand)

    @property
    def table(self) -> Move | None:
        choice = self._message.offer if self.kind == "offer" else self._message.turn
        return Move.parse(choice.table) if choice.table else None

    def __getattr__(self, name: str) -> Any:
        _unfold(self)
        return object.__getattribute__(self, name)

    def __reduce_ex__(self, protocol: Any) -> Any:
        _unfold(self)
        return object.__reduce_ex__(self, protocol)


def _unfold(view: View) -> None:
    # Another of the bot's threads may have just done it.
    if views := vars(view).get("_views"):
        views._catch_up()
