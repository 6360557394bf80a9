"""Tells a bot what happens between its decisions."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from random import Random

from arena_sdk.bot import Bot
from arena_sdk.president import DealEnded, DealStarted, Event, Rules

_HOOKS = ("on_start", "on_event", "on_deal_end", "on_close")


@dataclass(frozen=True)
class LegSetup:
    rules: Rules
    deals: int
    random: Random
    """The `random` of every view in this leg."""


@dataclass(frozen=True)
class DealResult:
    """How a deal ended for this bot."""

    number: int
    """Counts from 0."""
    seat: int
    place: int
    """0 for President."""
    points: int
    history: tuple[Event, ...]
    """All that the seat saw, from `DealStarted` to `DealEnded`."""


class ListeningBot(Bot):
    """A bot with hooks. They are called only on this class, so that a plain `Bot` may use the names as it likes."""

    def on_start(self, setup: LegSetup) -> None:
        """The leg is about to begin. This runs on the time allowed for starting."""

    def on_event(self, event: Event) -> None:
        """Something has happened. Events arrive in order just before the next decision, and on its time."""

    def on_deal_end(self, result: DealResult) -> None:
        """A deal is over. This follows `on_event` for its `DealEnded`."""

    def on_close(self) -> None:
        """The leg is over, or was cut short. Nothing is called after this."""


class Hooks:
    """Calls one bot's hooks through one leg, for whatever seats it. For a plain `Bot` it calls none."""

    def __init__(self, bot: object) -> None:
        self._bot = bot if isinstance(bot, ListeningBot) else None
        self._history: list[Event] = []
        if self._bot is None and (unheard := tuple(name for name in _HOOKS if hasattr(type(bot), name))):
            _remark_once(type(bot).__name__, unheard)

    @property
    def listening(self) -> bool:
        """Whether there is still a bot to tell. If not, events need not be gathered."""
        return self._bot is not None

    def start(self, rules: Rules, deals: int, random: Random) -> None:
        if self._bot is not None:
            self._bot.on_start(LegSetup(rules, deals, random))

    def see(self, events: Iterable[Event]) -> None:
        if self._bot is None:
            return
        for event in events:
            if type(event) is DealStarted:
                self._history = []
            self._history.append(event)
            self._bot.on_event(event)
            start = self._history[0]
            if type(event) is DealEnded and type(start) is DealStarted and (seat := start.seat) is not None:
                place, history = event.finish.index(seat), tuple(self._history)
                self._bot.on_deal_end(DealResult(start.number, seat, place, event.points[seat], history))

    def close(self, last_events: Iterable[Event] = ()) -> None:
        """Only the first call does anything."""
        try:
            self.see(last_events)
        finally:
            bot, self._bot = self._bot, None
            if bot is not None:
                bot.on_close()


@cache
def _remark_once(bot: str, hooks: tuple[str, ...]) -> None:
    """Not a warning, which a filter could turn into an error for a bot that has its own use for the names."""
    print(f"The arena will not call {', '.join(hooks)} unless {bot} extends arena_sdk.ListeningBot.", file=sys.stderr)
