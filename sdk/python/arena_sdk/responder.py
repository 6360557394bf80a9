"""Turns the referee's messages into calls on a `Bot`, and what it returns into replies."""

import time
from collections.abc import Callable

from arena_sdk import wire
from arena_sdk.answers import Decider, reply_of
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.hooks import Hooks
from arena_sdk.president import Move, format_cards
from arena_sdk.unfolding import Views


class Responder:
    """Follows one leg for one bot. `timer` gives the seconds by which `View.time_left` runs down."""

    def __init__(self, bot: Decider, timer: Callable[[], float] = time.perf_counter) -> None:
        self._bot = bot
        self._timer = timer
        self._hooks = Hooks(None)

    def answer(self, message: pb.RefereeMessage) -> pb.BotMessage:
        kind = message.WhichOneof("kind")
        if kind == "start":
            self._views, self._hooks = Views(message.start, self._timer), Hooks(self._bot)
            self._hooks.start(self._views.rules, message.start.deals, self._views.random)
            return pb.BotMessage(ready=pb.Ready(wants_end=self._hooks.listening))
        if kind == "end":
            self._hooks.close(wire.read_events(message.events))
            return pb.BotMessage(ready=pb.Ready())
        if kind is None:
            raise ValueError("the referee sent a kind of message that this SDK does not know")
        view = self._views.of(kind, message)
        if self._hooks.listening:
            self._hooks.see(wire.read_events(message.events))
        reply = reply_of(self._bot, view, message.exchange.count if kind == "exchange" else 0)
        if not isinstance(reply, Move):
            return pb.BotMessage(decline=pb.Decline()) if reply is None else pb.BotMessage(give=format_cards(reply))
        if view.attached_note:
            return pb.BotMessage(move=reply.text, note=view.attached_note.encode(errors="backslashreplace").decode())
        return pb.BotMessage(move=reply.text)

    def close(self) -> None:
        """Close the bot, if the leg has stopped with no `end` message."""
        self._hooks.close()
