"""The steps of a presentation, and which results each of them has made known."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Self

from arena.ranking.formats.base import Format, PlannedMatch, Result
from arena.ranking.formats.knockout import Knockout
from arena.ranking.formats.swiss import Swiss
from arena.records.errors import ArenaError
from arena.store.tournaments import Tournament

STANDINGS = 1_000
"""As a step's round: the standings, which follow all rounds."""
EVERY_TABLE = 1_000_000
"""As a step's table: the results of a whole round, which follow its tables."""
NO_RANK = 1_000_000


class Phase(IntEnum):
    INTRODUCTION = 0
    DEAL = 1
    SCORES = 2


class Step(NamedTuple):
    """A place in a presentation. Steps sort in the order in which they are shown.

    It says what is on show and is no count. So it tells nothing of what follows, and stays good when other deals are
    chosen. `Step()` is the opening, and table 0 is a round's draw.
    """

    round: int = 0
    table: int = 0
    """In the standings, minus the best rank that has been revealed."""
    extra: int = 0
    """Which of a tied table's further matches it is about, or 0 for the planned ones."""
    phase: int = Phase.INTRODUCTION
    deal: int = 0

    @classmethod
    def revealing(cls, rank: int) -> Self:
        return cls(STANDINGS, -rank)

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls(*map(int, text.split("."))) if text else cls()
        except (TypeError, ValueError) as error:
            raise ArenaError(f"{text[:40]!r} is not a step of a presentation.") from error

    @property
    def text(self) -> str:
        return ".".join(str(int(part)) for part in self)

    def reveals(self, rank: int) -> bool:
        return self >= self.revealing(rank)


CHAMPION = Step.revealing(1)


def step_of(tournament: Tournament) -> Step:
    return Step.parse(tournament.step or "")


@dataclass(frozen=True)
class Reveals:
    """Says at which step each match's result is made known. The results that decide the champion come last."""

    layout: Format
    results: Sequence[Result]

    def extra(self, number: int) -> int:
        """Which further match of its table the match with this number is, or 0."""
        return max(0, number - self.layout.matches) if isinstance(self.layout, Knockout) else 0

    def step(self, match: PlannedMatch) -> Step:
        layout, extra = self.layout, self.extra(match.number)
        if isinstance(layout, Swiss) and match.round < layout.last:
            return Step(match.round, EVERY_TABLE, 0, Phase.SCORES)
        if isinstance(layout, Knockout) and (match.round < layout.last or extra < self._extra_in_final):
            return Step(match.round, match.table, extra, Phase.SCORES)
        return CHAMPION

    def known_at(self, step: Step) -> list[Result]:
        return [each for each in self.results if self.step(each.planned) <= step]

    @cached_property
    def _extra_in_final(self) -> int:
        return self.extra(max((each.planned.round, each.planned.number) for each in self.results)[1])
