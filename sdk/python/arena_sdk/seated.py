"""A bot in this process. The referee, the debugger, `play_matches` and the environments all seat one with this."""

import time
from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

from arena_sdk.answers import Reply, apply_reply, reply_of
from arena_sdk.bot import Bot
from arena_sdk.hooks import Hooks
from arena_sdk.president import Decision, Event, Leg, Observer, Rules

BANK_MS = 2000
"""The bank of a bot that has a clock and no referee."""

_Ms = TypeVar("_Ms", int, float)


def bank_after(bank_ms: _Ms, move_ms: int, think_ms: _Ms) -> _Ms:
    """What is left of a bank after an answer."""
    return max(0, bank_ms - max(0, think_ms - move_ms))


class SeatedBot:
    """One bot for one leg. Making it calls the bot's `on_start`, so `end` or `close` it whatever happens.

    Its clock counts the CPU time of this process, which stands still at a breakpoint. Nothing here times it out.
    """

    def __init__(
        self, bot: Bot, rules: Rules, deals: int, seed: int, move_ms: int | None, *, renews_random: bool = True
    ) -> None:
        self._bot = bot
        self._observer = Observer(rules, deals=deals, seed=seed, timer=time.process_time)
        self._hooks = Hooks(bot)
        self._move_ms = move_ms
        self._renews_random = renews_random
        self._bank_ms = float(BANK_MS if move_ms is not None else 0)
        self.slowest = 0.0
        """The CPU seconds of the longest call of `decide`."""
        try:
            self._hooks.start(rules, deals, self._observer.random)
        except BaseException:
            self._hooks.close()
            raise

    def answer(
        self, kind: Literal["turn", "offer", "exchange"], events: Sequence[Event], give: int, bank_ms: float
    ) -> tuple[Reply, str]:
        """Tell the bot the events, and ask it a question. Gives its reply, which may be illegal, and its note."""
        if self._renews_random:
            self._observer.renew_random()
        self._observer.see(events)
        view = self._view = self._observer.view(kind, move_ms=self._move_ms, bank_ms=bank_ms)
        self._hooks.see(events)
        reply, note = reply_of(self._bot, view, give), view.attached_note
        return reply, note and note.encode(errors="backslashreplace").decode()

    def end(self, events: Iterable[Event] = ()) -> None:
        """Tell the bot the last events, and that the leg is over. Only the first call does anything."""
        self._hooks.close(events)

    def decide(self, leg: Leg, decision: Decision) -> tuple[Reply, float]:
        """With no referee: ask the bot, and give the leg its answer. Gives the reply and its CPU seconds.

        The bot's exception or illegal move is raised here.
        """
        started = time.process_time()
        try:
            reply, _ = self.answer(decision.kind, leg.take_events(decision.player), decision.give, self._bank_ms)
            apply_reply(leg, reply)
        except Exception as error:
            error.add_note(f"{type(self._bot).__name__} was deciding on {self._view!r}")
            raise
        seconds = time.process_time() - started
        self.slowest = max(self.slowest, seconds)
        self._bank_ms = bank_after(self._bank_ms, self._move_ms or 0, 1000 * seconds)
        return reply, seconds

    def close(self, leg: Leg, player: int) -> None:
        """With no referee: `end` the bot, with the events since its last decision."""
        if self._hooks.listening:
            self.end(leg.take_events(player))
