"""Turns the referee's messages into calls on a `Bot`, and what it returns into replies."""

import time
from collections.abc import Callable, Iterable

from arena_sdk import wire
from arena_sdk.bot import Bot
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Card, Move, Observer, View, format_cards


class Responder:
    """Follows one leg for one bot. `timer` gives the seconds by which `View.time_left` runs down."""

    def __init__(self, bot: Bot, timer: Callable[[], float] = time.perf_counter) -> None:
        self._bot = bot
        self._timer = timer

    def answer(self, message: pb.RefereeMessage) -> pb.BotMessage:
        kind = message.WhichOneof("kind")
        if kind == "start":
            return self._start(message.start)
        if kind is None:
            raise ValueError("the referee sent a kind of message that this SDK does not know")
        self._observer.see(wire.read_events(message.events))
        view = self._observer.view(kind, move_ms=self._move_ms, bank_ms=message.bank_ms)
        if kind == "exchange":
            return pb.BotMessage(give=_cards_text(self._bot.give_back(view, message.exchange.count)))
        if kind == "turn":
            return _move_reply(self._bot.play(view), view, "play")
        move = self._bot.interject(view)
        if move is None or (isinstance(move, Move) and move.is_pass):
            return pb.BotMessage(decline=pb.Decline())
        return _move_reply(move, view, "interject")

    def _start(self, start: pb.Start) -> pb.BotMessage:
        self._observer = Observer(wire.read_rules(start.rules), deals=start.deals, seed=start.seed, timer=self._timer)
        self._move_ms = start.clock.move_ms if start.HasField("clock") else None
        return pb.BotMessage(ready=pb.Ready())


def _move_reply(move: object, view: View, method: str) -> pb.BotMessage:
    if not isinstance(move, Move):
        hint = " To make one from text, use Move.parse; to pass, return PASS."
        raise TypeError(f"{method} must return a Move, such as view.legal_moves[0], not {move!r:.60}.{hint}")
    if view.attached_note:
        return pb.BotMessage(move=move.text, note=view.attached_note.encode(errors="backslashreplace").decode())
    return pb.BotMessage(move=move.text)


def _cards_text(returned: object) -> str:
    cards = list(returned) if isinstance(returned, Iterable) else [None]
    if not all(isinstance(card, Card) for card in cards):
        raise TypeError(f"give_back must return a list of cards, such as view.hand[:count], not {returned!r:.60}")
    return format_cards(cards)
