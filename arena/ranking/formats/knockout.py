"""Knockout: the top half of each table goes on, until one table is left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import Literal

from arena.ranking.formats.base import Format, Merit, PlannedMatch, Result, by_table, last_round, tallies

DEFAULT_MATCHES = 6
MOST_EXTRA_MATCHES = 3

TieBreak = Literal["faults", "presidents", "seed"]


@dataclass(frozen=True)
class Knockout(Format):
    matches: int = DEFAULT_MATCHES
    """At each table."""
    most_extra: int = MOST_EXTRA_MATCHES
    """The further matches that a tied table may play."""

    @cached_property
    def shape(self) -> list[list[int]]:
        """For each round, the number of entries at each table."""
        rounds, left = [], len(self.players)
        while left:
            rounds.append(seats := [len(table) for table in self._snake(range(left))])
            left = sum(map(_half, seats)) if len(seats) > 1 else 0
        return rounds

    @property
    def last(self) -> int:
        return len(self.shape)

    def next_round(self, results: Sequence[Result], rng: Random) -> list[PlannedMatch]:
        played = last_round(results)
        if tied := [at_table for at_table in by_table(results).values() if not self.decided(at_table)]:
            return [self._extra_match(at_table, rng) for at_table in tied]
        if played == self.last:
            return []
        left = self._survivors(results, played) if played else self.players
        return self.seated(played + 1, self._snake(left), self.matches, rng)

    def matches_after(self, round_number: int) -> int:
        return sum(map(len, self.shape[round_number:])) * self.matches

    def places(self, round_number: int, entries: int) -> int:
        """How many places a table plays for: those that go on, or in the final the first."""
        return 1 if round_number == self.last else _half(entries)

    def decided(self, at_table: Sequence[Result]) -> bool:
        """Whether a table has played all its matches. It plays on while a tie stands across its last such place."""
        if not self.matches <= len(at_table) < self.matches + self.most_extra:
            return len(at_table) >= self.matches
        found = tallies(at_table)
        scores = sorted((tally.points_per_deal for player, tally in found.items() if player is not None), reverse=True)
        places = self.places(at_table[0].planned.round, len(scores))
        return len(scores) <= places or scores[places - 1] > scores[places]

    def tie_breaks(self, at_table: Sequence[Result]) -> dict[int, TieBreak]:
        """What puts an entry of a decided table ahead of the next, where the two have the same score."""
        found, breaks = tallies(at_table), dict[int, TieBreak]()
        for ahead, behind in pairwise(self.finish(at_table) if self.decided(at_table) else ()):
            one, other = found[ahead], found[behind]
            if one.points_per_deal == other.points_per_deal:
                by_faults = one.faults != other.faults
                breaks[ahead] = "seed" if one.merit == other.merit else "faults" if by_faults else "presidents"
        return breaks

    def finish(self, at_table: Sequence[Result]) -> list[int]:
        """The entries at one table, best first. The better seed takes a full tie."""
        found = tallies(at_table)
        seeded = [player for player in self.players if player in found]
        return sorted(seeded, key=lambda player: found[player].merit, reverse=True)

    def advancing(self, at_table: Sequence[Result]) -> list[int]:
        """Those who go on from one table: nobody until it is decided, and nobody from the final."""
        if not self.decided(at_table) or at_table[0].planned.round == self.last:
            return []
        order = self.finish(at_table)
        return order[: _half(len(order))]

    def merits(self, results: Sequence[Result]) -> dict[int, Merit]:
        merits: dict[int, Merit] = dict.fromkeys(self.players, (1, 1))
        for (round_number, _), at_table in by_table(results).items():
            if self.decided(at_table):
                found, advancing = tallies(at_table), self.advancing(at_table)
                for place, player in enumerate(self.finish(at_table)):
                    out = (round_number, -place, *found[player].merit)
                    merits[player] = (round_number + 1, 1) if player in advancing else out
        return merits

    def still_in(self, results: Sequence[Result]) -> set[int]:
        """Those whose last table is not decided yet."""
        decided = [at_table for at_table in by_table(results).values() if self.decided(at_table)]
        out = (set(self.finish(at_table)) - set(self.advancing(at_table)) for at_table in decided)
        return set(self.players).difference(*out)

    def rounds_reached(self, results: Sequence[Result]) -> dict[int, int]:
        return {player: int(merit[0]) for player, merit in self.merits(results).items()}

    def _extra_match(self, at_table: Sequence[Result], rng: Random) -> PlannedMatch:
        first = at_table[0].planned
        players = [player for player in first.lineup if player is not None]
        return replace(self.seated(first.round, [players], len(at_table) + 1, rng)[-1], table=first.table)

    def _survivors(self, results: Sequence[Result], round_number: int) -> list[int]:
        """The tables' winners, then the runners-up and so on, each by seed."""
        tables = [at_table for (number, _), at_table in by_table(results).items() if number == round_number]
        places = {player: place for at_table in tables for place, player in enumerate(self.advancing(at_table))}
        return sorted((player for player in self.players if player in places), key=places.__getitem__)

    def _snake(self, players: Sequence[int]) -> list[list[int]]:
        """Deals the players out to and fro, which makes the tables about equally strong."""
        tables: list[list[int]] = [[] for _ in range(math.ceil(len(players) / self.size))]
        for index, player in enumerate(players):
            lap, step = divmod(index, len(tables))
            tables[-1 - step if lap % 2 else step].append(player)
        return tables


def _half(entries: int) -> int:
    return math.ceil(entries / 2)
