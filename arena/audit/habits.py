"""Finds bots that make the same unusual decisions, whatever language they are in.

Two bots seldom meet the very same position, so they are compared in like situations. A pair that cannot be told apart
is a suspect only if its way of playing is its own: not a public bot's, not that with a rule or two added, not chance,
and not common in the field.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from arena.audit.decisions import PLAIN_CHOICES, SITUATION, Decisions, Place
from arena.audit.public_code import public_bots
from arena.audit.situations import each_row, like_situations, rows_up_to, splits_of
from arena.audit.source_copies import most_owners
from arena.records.replay import Replay
from arena.referee.playback import Playback
from arena_sdk import Move, View
from arena_sdk.president import Observer

LEAST_TURNS = 1_000
"""Three or four matches. With fewer, a difference could hide in the noise."""
_NEIGHBOURS = 5
# Shares of all decisions.
_ROUGHLY_ALIKE = 0.03
_ALIKE = 0.004
_LEAST_UNEXPLAINED = 0.03
_FEW_RULES = 8
_LEAST_PREDICTABLE = 0.25
_FOLLOWED_TURNS = 800
_TRIAL_TURNS = 100
_EXAMPLES = 3
_CHOICES = ("size", *PLAIN_CHOICES)
_LIKE = ("table_size", "table_rank", "cheapest", "size", "rank", "cards", "groups")

ReplayOf = Callable[[int], tuple[Replay, Sequence[int]]]
"""A match's replay, and the bot at each of its indexes."""


@dataclass(frozen=True)
class SharedHabits:
    first: int
    second: int
    turns: int
    difference: float
    """The estimated share of decisions in which they differ."""
    unusual: float
    """The share in which they differ from `nearest`, the public bot that they are most like."""
    nearest: str
    examples: tuple[tuple[Place, Place], ...]


class _Style(NamedTuple):
    nearest: str
    share: float
    unusual: int
    """The rows in which it did not play as `nearest` would."""
    is_own: bool


def shared_habits(
    decisions: Mapping[int, Decisions], owners: Mapping[int, Hashable], replay_of: ReplayOf
) -> Iterator[SharedHabits]:
    records = {bot: _Record(bot, each, replay_of) for bot, each in decisions.items()}
    judged = {bot: record for bot, record in records.items() if record.size >= LEAST_TURNS and not record.is_plain}
    most, pairs = most_owners(len(set(owners.values()))), set()
    for bot, record in judged.items():
        rivals = (other for other in judged.values() if owners[other.bot] != owners[bot])
        nearest = heapq.nsmallest(most, rivals, key=lambda other: math.dist(record.profile, other.profile))
        if len(nearest) < most or _rough_difference(record, nearest[-1]) > _ALIKE:
            pairs |= {(min(bot, other.bot), max(bot, other.bot)) for other in nearest[:_NEIGHBOURS]}
    for one, other in ((judged[first], judged[second]) for first, second in sorted(pairs)):
        if _rough_difference(one, other) > _ROUGHLY_ALIKE or (difference := _difference(one, other)) > _ALIKE:
            continue
        if one.style.is_own and other.style.is_own:
            unusual, turns = (one.style.share + other.style.share) / 2, one.size + other.size
            examples = _examples(one, other)
            yield SharedHabits(one.bot, other.bot, turns, max(0, difference), unusual, one.style.nearest, examples)


class _Record:
    """The turns of one version of a bot: its newest that has enough of them."""

    def __init__(self, bot: int, decisions: Decisions, replay_of: ReplayOf) -> None:
        self.bot, self._replay_of = bot, replay_of
        counts = Counter(decisions.turns.column("version"))
        version = max(counts, key=lambda v: (counts[v] >= LEAST_TURNS, decisions.versions[v]), default=0)
        self.turns = decisions.turns if len(counts) < 2 else decisions.turns.where("version", version)
        self.size = len(self.turns)

    @property
    def is_plain(self) -> bool:
        return any(self.turns.column(name).count(0) < _LEAST_UNEXPLAINED * self.size for name in PLAIN_CHOICES)

    @cached_property
    def cells(self) -> Mapping[tuple[int, ...], list[int]]:
        """For each of some fixed situations: its turns, and how many had each of the `_CHOICES`."""
        names = ("table_size", "cheapest", "cheapest_held", "cards", *_CHOICES)
        cells = defaultdict[tuple[int, ...], list[int]](lambda: [0] * (1 + len(_CHOICES)))
        for row, count in Counter(zip(*map(self.turns.column, names), strict=True)).items():
            table_size, cheapest, held, cards, *choices = row
            cell = cells[min(table_size, 2), cheapest // 2, held > max(1, table_size), cards // 3]
            for index, counted in enumerate((True, *choices)):
                cell[index] += count if counted else 0
        return cells

    @cached_property
    def profile(self) -> list[float]:
        """How often it makes each choice on leads and answers, with low and high cards, early and late."""
        totals = [[1.0, *[0.5] * len(_CHOICES)] for _ in range(8)]
        for (table_size, cheapest, _, cards), counts in self.cells.items():
            kind = 4 * (table_size > 0) + 2 * (cheapest > 3) + (cards > 1)
            totals[kind] = [total + count for total, count in zip(totals[kind], counts, strict=True)]
        # Rates from few turns are mostly noise, so they count for little.
        return [hits / turns * min(1, 30 * turns / self.size) ** 0.5 for turns, *counts in totals for hits in counts]

    @cached_property
    def style(self) -> _Style:
        views = self._views()
        trial = views[:_TRIAL_TURNS]
        bots = {name: kind() for name, kind in public_bots().items()}
        nearest = max(bots, key=lambda name: self._agreeing(trial, bots[name].play).bit_count())
        seen, usual = sum(1 << row for row, _ in views), self._agreeing(views, bots[nearest].play)
        rules = [usual, *(self._agreeing(views, rule) for rule in _SIMPLE_RULES)]
        splits, unusual = splits_of(map(self.turns.column, SITUATION)), seen & ~usual
        few = like_situations(seen, unusual, splits, _FEW_RULES)
        unexplained = sum(min((group & ~rule).bit_count() for rule in rules) for group in few)
        left = sum(_variation(group, unusual) for group in like_situations(seen, unusual, splits))
        is_own = unexplained >= _LEAST_UNEXPLAINED * len(views) and left < (1 - _LEAST_PREDICTABLE) * _variation(
            seen, unusual
        )
        return _Style(nearest, unusual.bit_count() / len(views), unusual, is_own)

    def _agreeing(self, views: Sequence[tuple[int, View]], play: Callable[[View], Move]) -> int:
        sizes, ranks, rows = self.turns.column("size"), self.turns.column("rank"), 0
        for row, view in views:
            move = play(view)
            if len(move.cards) == sizes[row] and (move.is_pass or view.effect(move).strength == ranks[row]):
                rows |= 1 << row
        return rows

    def _views(self) -> list[tuple[int, View]]:
        """What it saw at its first few hundred turns."""
        rows = {self.turns.place(row): row for row in range(min(self.size, _FOLLOWED_TURNS))}
        views = []
        for match, leg in dict.fromkeys(place[:2] for place in rows):
            replay, bots = self._replay_of(match)
            playback, observer = Playback(replay, leg), Observer(replay.rules, deals=replay.deals)
            player, moves = replay.legs[leg].deals[0].players.index(bots.index(self.bot)), Counter[int]()
            waiting: View | None = None
            # Playback yields a question only once it is answered, so the view is taken after the answer before.
            for answer in playback:
                if answer.answer and isinstance(answer.answer.choice, Move):
                    if waiting and (row := rows.get(Place(match, leg, answer.deal, moves[answer.deal]))) is not None:
                        views.append((row, waiting))
                    moves[answer.deal] += 1
                due, waiting = playback.game.decision, None
                if due and due.player == player and due.kind == "turn" and not due.is_forced:
                    observer.see(playback.game.take_events(player))
                    waiting = observer.view()
        return views


_SIMPLE_RULES: tuple[Callable[[View], Move], ...] = (
    lambda view: view.legal_moves[0],
    lambda view: view.legal_moves[-1],
    lambda view: view.legal_moves[-1 - view.legal_moves[-1].is_pass],
    lambda view: max(view.legal_moves, key=lambda move: len(move.cards)),
)


def _variation(group: int, chosen: int) -> float:
    return (group & chosen).bit_count() * (group & ~chosen).bit_count() / group.bit_count()


def _gap(counts: Iterator[tuple[int, int, int, int]]) -> float:
    """The mean square of the difference between two bots' rates, less what chance adds to it."""
    total = weights = 0.0
    for turns, hits, other_turns, other_hits in counts:
        if turns and other_turns:
            both, weight = turns + other_turns, turns * other_turns / (turns + other_turns)
            chance = (hits + other_hits) * (both - hits - other_hits) / (both * (both - 1))
            total += weight * (hits / turns - other_hits / other_turns) ** 2 - chance
            weights += weight
    return total / weights if weights else 1


def _rough_difference(one: _Record, other: _Record) -> float:
    shared = [(counts, other.cells[cell]) for cell, counts in one.cells.items() if cell in other.cells]
    return max(_gap((a[0], a[index], b[0], b[index]) for a, b in shared) for index in range(1, 1 + len(_CHOICES)))


def _difference(one: _Record, other: _Record) -> float:
    """The same in situations that are drawn to fit these two. It stops at the first choice in which they differ."""
    columns = {name: one.turns.column(name) + other.turns.column(name) for name in (*SITUATION[1:], *_CHOICES)}
    splits, first = splits_of(columns[name] for name in SITUATION[1:]), (1 << one.size) - 1
    everything, widest = (1 << one.size + other.size) - 1, 0.0
    for name in _CHOICES:
        chosen = rows_up_to(columns[name], 0)
        parts = [(group & first, group & ~first) for group in like_situations(everything, chosen, splits)]
        counts = ((a.bit_count(), (a & chosen).bit_count(), b.bit_count(), (b & chosen).bit_count()) for a, b in parts)
        if (widest := max(widest, _gap(counts))) > _ALIKE:
            break
    return widest


def _examples(one: _Record, other: _Record) -> tuple[tuple[Place, Place], ...]:
    """Unusual choices that both made in much the same position."""
    found: dict[tuple[int, ...], tuple[Place, Place]] = {}
    for width in (len(_LIKE), len(_LIKE) - 2):
        left, right = (_unusual_places(record, _LIKE[:width]) for record in (one, other))
        for key in sorted(left.keys() & right.keys()):
            found.setdefault(key[:-2] if width == len(_LIKE) else key, (left[key], right[key]))
    return tuple(found.values())[:_EXAMPLES]


def _unusual_places(record: _Record, names: Sequence[str]) -> dict[tuple[int, ...], Place]:
    columns = list(map(record.turns.column, names))
    return {tuple(column[row] for column in columns): record.turns.place(row) for row in each_row(record.style.unusual)}
