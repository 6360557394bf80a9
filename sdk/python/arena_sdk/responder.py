"""Turns the referee's messages into calls on a `Bot`, and what it returns into replies."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Card, Move, View, format_cards
from arena_sdk.unfolding import Views


class Decider(Protocol):
    """The three questions that a `Bot` answers."""

    def play(self, view: View) -> Move: ...
    def give_back(self, view: View, count: int) -> Sequence[Card]: ...
    def interject(self, view: View) -> Move | None: ...


class Responder:
    """Follows one leg for one bot. `timer` gives the seconds by which `View.time_left` runs down."""

    def __init__(self, bot: Decider, timer: Callable[[], float] = time.perf_counter) -> None:
        self._bot = bot
        self._timer = timer

    def answer(self, message: pb.RefereeMessage) -> pb.BotMessage:
        kind = message.WhichOneof("kind")
        if kind == "start":
            self._views = Views(message.start, self._timer)
            return pb.BotMessage(ready=pb.Ready())
        if kind is None:
            raise ValueError("the referee sent a kind of message that this SDK does not know")
        view = self._views.of(kind, message)
        if kind == "exchange":
            return pb.BotMessage(give=_cards_text(self._bot.give_back(view, message.exchange.count)))
        if kind == "turn":
            return _move_reply(self._bot.play(view), view, "play")
        move = self._bot.interject(view)
        if move is None or (isinstance(move, Move) and move.is_pass):
            return pb.BotMessage(decline=pb.Decline())
        return _move_reply(move, view, "interject")


def _move_reply(move: object, view: View, method: str) -> pb.BotMessage:
    if not isinstance(move, Move):
        hint = " To make one from text, use Move.parse; to pass, return PASS."
        raise TypeError(f"{method} must return a Move, such as view.legal_moves[0], not {move!r:.60}.{hint}")
    if view.attached_note:
        return pb.BotMessage(move=move.text, note=view.attached_note.encode(errors="backslashreplace").decode())
    return pb.BotMessage(move=move.text)


def _cards_text(returned: object) -> str:
    cards: list[Any] = list(returned) if isinstance(returned, Iterable) else [None]
    if not all(isinstance(card, Card) for card in cards):
        raise TypeError(f"give_back must return a list of cards, such as view.hand[:count], not {returned!r:.60}")
    return format_cards(cards)
