"""Turns the referee's messages into calls on a `Bot`, and what it returns into replies."""

import os

from arena_sdk import _given, wire
from arena_sdk.answers import Decider, reply_of
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.hooks import Hooks
from arena_sdk.message_views import Views
from arena_sdk.president import Move, format_cards
from arena_sdk.timing.charge import timer_for


class Responder:
    """Follows one leg for one bot."""

    def __init__(self, bot: Decider) -> None:
        self._bot = bot
        self._renews_random = _given.UNRENEWED_RANDOM not in os.environ
        self._hooks = Hooks(None)

    def answer(self, message: pb.RefereeMessage) -> pb.BotMessage:
        reply = self._reply(message)
        self._timer.answered()
        return reply

    def _reply(self, message: pb.RefereeMessage) -> pb.BotMessage:
        kind = message.WhichOneof("kind")
        if kind == "start":
            self._timer = timer_for(message.start)
            self._views, self._hooks = Views(message.start, self._timer), Hooks(self._bot)
            self._hooks.start(self._views.rules, message.start.deals, self._views.random)
            return pb.BotMessage(ready=pb.Ready(wants_end=self._hooks.listening))
        if kind == "end":
            self._hooks.close(wire.read_events(message.events))
            return pb.BotMessage(ready=pb.Ready())
        if kind is None:
            raise ValueError("the referee sent a kind of message that this SDK does not know")
        if self._renews_random:
            self._views.renew_random()
        view = self._views.of(kind, message, self._timer.asked())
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
