"""Applies one match's result to the figures of its bots and its ladder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from arena.ranking.calibration import calibration_for
from arena.ranking.luck import match_scale
from arena.ranking.rating import Rating
from arena.service.ladders.entries import by_margins, system_of
from arena.store.bots import Entry, Ladder
from arena_sdk.president import Rules


class _Length(Protocol):
    deals: int
    leg_deals: int
    mirror: bool


class _Result(Protocol):
    points: int
    presidents: int
    scums: int
    verdict: str | None


@dataclass
class Tally:
    """An entry's figures, under the names of its columns."""

    mu: float
    sigma: float
    score: float
    matches: int = 0
    faults: int = 0
    deals: int = 0
    points: int = 0
    presidents: int = 0
    scums: int = 0


@dataclass
class Totals:
    """A ladder's figures, under the names of its columns."""

    matches: int = 0
    claimed: float = 0.0
    shown: float = 0.0


class Rater:
    def __init__(self, ladder: Ladder) -> None:
        self.system = system_of(ladder)
        self._by_margins = by_margins(ladder)
        self._rules = Rules.from_stored(ladder.rules)

    def apply(
        self, totals: Ladder | Totals, tallies: Sequence[Entry | Tally], results: Sequence[_Result], match: _Length
    ) -> None:
        faulted = next((index for index, result in enumerate(results) if result.verdict), None)
        before = [Rating(tally.mu, tally.sigma) for tally in tallies]
        points = [result.points / max(1, match.deals) for result in results]
        scale = match_scale(self._rules, match.leg_deals, match.mirror)
        after = self.system.update(before, points, faulted, scale)
        totals.matches += 1
        if faulted is None:
            calibration = calibration_for(totals.claimed, totals.shown, by_margins=self._by_margins)
            calibration = calibration.after(before, points, scale)
            totals.claimed, totals.shown = calibration.claimed, calibration.shown
        for tally, result, rating in zip(tallies, results, after, strict=True):
            tally.mu, tally.sigma, tally.score = rating.mu, rating.sigma, rating.score
            tally.matches += 1
            tally.faults += result.verdict is not None
            # A match that was cut short dealt the bots unequal cards.
            if faulted is None:
                tally.deals += match.deals
                tally.points += result.points
                tally.presidents += result.presidents
                tally.scums += result.scums
