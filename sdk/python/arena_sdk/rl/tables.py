"""The legs of the batched environment, in Python or in the native engine. For the same starts, both do the same."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena_sdk import native
from arena_sdk.bot import Bot
from arena_sdk.examples import bot_class
from arena_sdk.president import format_cards
from arena_sdk.rl.episode import Episode, Start
from arena_sdk.rl.opponents import BatchPolicy
from arena_sdk.rl.tally import Layout, Observation

Numbers = NDArray[np.int64]
Seated = Sequence[Callable[[], Bot] | BatchPolicy]

_NATIVE_OPPONENTS = ("lowest", "greedy", "random")


class PythonTables:
    def __init__(self, layout: Layout, opponents: Seated, deals: int) -> None:
        self._layout, self._opponents, self._deals = layout, opponents, deals
        self._episodes: dict[int, Episode] = {}

    def restart(self, table: int, start: Start) -> None:
        if table in self._episodes:
            self._episodes[table].close()
        self._episodes[table] = Episode(self._layout, self._opponents, self._deals, start)

    def advance(self, tables: Numbers) -> Numbers:
        """Play on, and say for each table who owes an action: 0 for the agent, and from 1 for the opponents."""
        return np.array([episode.advance() for episode in self._at(tables)], np.int64)

    def act(self, tables: Numbers, actions: Numbers) -> int | None:
        """Take an action at each table. If one is not allowed, take none, and return that one's row."""
        rows = list(zip(self._at(tables), actions.tolist(), strict=True))
        for row, (episode, action) in enumerate(rows):
            if action not in episode.choices:
                return row
        for episode, action in rows:
            episode.act(action)
        return None

    def allowed(self, table: int) -> list[int]:
        return list(self._episodes[table].choices)

    def observe(self, tables: Numbers) -> Observation:
        return self._layout.observe([episode.row for episode in self._at(tables)])

    def pay(self, tables: Numbers) -> Numbers:
        """A row for each table: the agent's points since the last call, the deals they are for, and 1 at the end."""
        return np.array([episode.pay() for episode in self._at(tables)], np.int64).reshape(-1, 3)

    def close(self) -> None:
        for episode in self._episodes.values():
            episode.close()

    def _at(self, tables: Numbers) -> list[Episode]:
        return [self._episodes[table] for table in tables.tolist()]


class NativeTables:
    def __init__(self, layout: Layout, opponents: list[str], deals: int, saved: Any = ()) -> None:
        self._layout, self._opponents, self._deals = layout, opponents, deals
        cards, moves = format_cards(layout.actions.cards), [move.text for move in layout.actions.moves]
        self._tables = native.required_engine().Tables(
            native.rules_text(layout.rules), deals, opponents, cards, moves, layout.at, layout.most.tolist()
        )
        self._tables.load(saved)
        self.restart, self.act, self.allowed = self._tables.restart, self._tables.act, self._tables.allowed

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (self._layout, self._opponents, self._deals, self._tables.save())

    def advance(self, tables: Numbers) -> Numbers:
        return np.frombuffer(self._tables.advance(tables), np.uint8).astype(np.int64)

    def observe(self, tables: Numbers) -> Observation:
        return {
            "observation": np.frombuffer(self._tables.numbers(tables), np.float32).reshape(len(tables), -1),
            "action_mask": np.frombuffer(self._tables.masks(tables), np.int8).reshape(len(tables), -1),
        }

    def pay(self, tables: Numbers) -> Numbers:
        return np.frombuffer(self._tables.pay(tables), np.int64).reshape(-1, 3)

    def close(self) -> None:
        """Its opponents need no telling."""


def tables_for(layout: Layout, opponents: Seated, deals: int) -> PythonTables | NativeTables:
    """The native engine is used if it is there, and can play for every opponent that is a bot."""
    known = {bot_class(name): name for name in _NATIVE_OPPONENTS}
    names = [next((name for bot, name in known.items() if bot is opponent), "") for opponent in opponents]
    if native.engine() and all(
        name or isinstance(each, BatchPolicy) for name, each in zip(names, opponents, strict=True)
    ):
        return NativeTables(layout, names, deals)
    return PythonTables(layout, opponents, deals)


def _restore(layout: Layout, names: list[str], deals: int, saved: Any) -> PythonTables | NativeTables:
    """Where there is no native engine, Python plays the episodes again."""
    if native.engine():
        return NativeTables(layout, names, deals, saved)
    tables = PythonTables(layout, [bot_class(name) if name else BatchPolicy(np.asarray) for name in names], deals)
    for table, (start, taken, paid) in enumerate(saved):
        tables.restart(table, start)
        episode = tables._episodes[table]
        episode.advance()
        for action in taken:
            episode.act(action)
            episode.advance()
        episode.paid = paid
    return tables
