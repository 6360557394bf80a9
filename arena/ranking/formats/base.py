"""What all formats share. A player is any number that names an entry, and None is a house bot."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random

from arena.ranking.seating import Seater

Lineup = tuple[int | None, ...]
Merit = tuple[float | Fraction, ...]
"""What decides a rank, most important first. Greater is better."""


@dataclass(frozen=True, slots=True)
class PlannedMatch:
    """One match that a format asks for. All numbers count from 1, and `lineup` runs clockwise."""

    round: int
    table: int
    number: int
    lineup: Lineup


@dataclass(frozen=True, slots=True)
class Showing:
    """What one seat made of a match. It is exact, so that a tie is a tie. A fault scores nothing."""

    points_per_deal: Fraction = Fraction(0)
    presidents: int = 0
    faulted: bool = False


@dataclass(frozen=True, slots=True)
class Result:
    planned: PlannedMatch
    showings: tuple[Showing, ...]


@dataclass
class Tally:
    showings: list[Showing] = field(default_factory=list)

    @property
    def points_per_deal(self) -> Fraction:
        # Adding fractions one by one is ten times slower.
        scores = [showing.points_per_deal.as_integer_ratio() for showing in self.showings]
        common = math.lcm(*{denominator for _, denominator in scores})
        total = sum(numerator * (common // denominator) for numerator, denominator in scores)
        return Fraction(total, common * max(1, len(scores)))

    @property
    def faults(self) -> int:
        return sum(showing.faulted for showing in self.showings)

    @property
    def merit(self) -> Merit:
        return self.points_per_deal, -self.faults, sum(showing.presidents for showing in self.showings)


def tallies(results: Iterable[Result]) -> defaultdict[int | None, Tally]:
    """Each player's showings. The house bots' are pooled."""
    found = defaultdict[int | None, Tally](Tally)
    for result in results:
        for player, showing in zip(result.planned.lineup, result.showings, strict=True):
            found[player].showings.append(showing)
    return found


def by_table(results: Iterable[Result]) -> dict[tuple[int, int], list[Result]]:
    """The results at each round and table, in that order."""
    tables = defaultdict[tuple[int, int], list[Result]](list)
    for result in results:
        tables[result.planned.round, result.planned.table].append(result)
    return dict(sorted(tables.items()))


def last_round(results: Iterable[Result]) -> int:
    return max((result.planned.round for result in results), default=0)


@dataclass(frozen=True)
class Format(ABC):
    players: Sequence[int]
    """Best seed first."""
    size: int

    @abstractmethod
    def next_round(self, results: Sequence[Result], rng: Random) -> list[PlannedMatch]:
        """The matches that follow these whole rounds. None are left when the tournament is over."""

    def matches_after(self, round_number: int) -> int:
        """How many matches are sure to follow this round."""
        return 0

    def merits(self, results: Sequence[Result]) -> dict[int, Merit]:
        found = tallies(results)
        return {player: found[player].merit for player in self.players}

    def ranks(self, results: Sequence[Result]) -> dict[int, int]:
        """Each player's rank, best first. Players that no tie-break can part share a rank."""
        merits = self.merits(results)
        first_with: dict[Merit, int] = {}
        order = sorted(self.players, key=merits.__getitem__, reverse=True)
        return {player: first_with.setdefault(merits[player], rank) for rank, player in enumerate(order, 1)}

    def seated(
        self, round_number: int, tables: Sequence[Sequence[int]], matches: int, rng: Random
    ) -> list[PlannedMatch]:
        """This many `matches` at each table, with house bots in the empty seats and the neighbours changing."""
        seater = Seater[int | None](rng)
        return [
            PlannedMatch(round_number, table, number, seater.seat([*players, *[None] * (self.size - len(players))]))
            for number in range(1, matches + 1)
            for table, players in enumerate(tables, 1)
        ]
