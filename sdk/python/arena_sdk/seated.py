"""A bot at a `Leg` in this process, treated as under the referee but never timed out."""

import time

from arena_sdk.answers import apply_reply, reply_of
from arena_sdk.bot import Bot
from arena_sdk.hooks import Hooks
from arena_sdk.president import Decision, Leg, Observer, Rules

_BANK_MS = 2000


class SeatedBot:
    """One bot for one leg. Making it calls the bot's `on_start`, so `close` it whatever happens."""

    def __init__(self, bot: Bot, rules: Rules, deals: int, seed: int, move_ms: int | None) -> None:
        self._bot = bot
        self._observer = Observer(rules, deals=deals, seed=seed, timer=time.process_time)
        self._hooks = Hooks(bot)
        self._move_ms = move_ms
        self._bank_ms = float(_BANK_MS if move_ms is not None else 0)
        self.slowest = 0.0
        """The CPU seconds of its longest decision."""
        try:
            self._hooks.start(rules, deals, self._observer.random)
        except BaseException:
            self._hooks.close()
            raise

    def decide(self, leg: Leg, decision: Decision) -> None:
        """Ask the bot, and give the leg its answer. The bot's exception or illegal move is raised here."""
        started = time.process_time()
        events = leg.take_events(decision.player)
        self._observer.see(events)
        view = self._observer.view(decision.kind, move_ms=self._move_ms, bank_ms=self._bank_ms)
        try:
            self._hooks.see(events)
            apply_reply(leg, reply_of(self._bot, view, decision.give))
        except Exception as error:
            error.add_note(f"{type(self._bot).__name__} was deciding on {view!r}")
            raise
        seconds = time.process_time() - started
        self.slowest = max(self.slowest, seconds)
        self._bank_ms = max(0, self._bank_ms - max(0, 1000 * seconds - (self._move_ms or 0)))

    def close(self, leg: Leg, player: int) -> None:
        """Tell the bot the events since its last decision, and that the leg is over."""
        if self._hooks.listening:
            self._hooks.close(leg.take_events(player))
