"""Compares two bots over pairs of matches. A pair has the same deals, seats and opponents, and differs in one bot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from pydantic import Field

from arena.ranking.comparison import Conclusion, conclusion, difference
from arena.ranking.seating import against
from arena.records.limits import Limits
from arena.records.match import Entrant, MatchRecord, MatchSpec
from arena.records.replay import Fault, Replay
from arena.service.views import ApiModel
from arena_sdk.president import Rules

DEFAULT_OPPONENT = "thrifty"
# When this many pairs in a row are spoilt by a fault, there is a bug to fix and nothing to measure.
_FAULTS_IN_A_ROW = 3


class ComparisonFault(ApiModel):
    bot: str
    role: str = Field(description="new, old or opponent")
    pair: int
    fault: Fault


class ComparisonView(ApiModel):
    new: str
    old: str
    against: list[str]
    verdict: Conclusion | None = Field(description="Of the new bot. Null if faults or the user stopped the test")
    equal: bool = Field(description="With too_close: true if within the margin, and false if the pairs ran out")
    difference: float | None = Field(description="The new bot's points a deal, less the old bot's")
    low: float | None = Field(description="With high, the difference's 95% interval")
    high: float | None
    margin: float
    new_score: float | None
    old_score: float | None
    pairs: int
    deals: int = Field(description="In all the matches of both bots")
    seed: str
    faults: list[ComparisonFault]


@dataclass(frozen=True)
class ComparisonOptions:
    rules: Rules
    limits: Limits
    deals: int
    mirror: bool
    seed: str
    margin: float
    max_pairs: int

    def spec(self, bot: Entrant, opponents: Sequence[Entrant], number: int) -> MatchSpec:
        """Every bot's match of this number has the same deals, seats and opponents."""
        table = table_of(len(opponents), self.rules.players, number)
        return MatchSpec(
            rules=self.rules,
            entrants=tuple(bot if seat is None else opponents[seat] for seat in table),
            seating=tuple(range(self.rules.players)),
            seed=f"{self.seed}/{number}",
            deals=self.deals,
            mirror=self.mirror,
            limits=self.limits,
        )


def table_of(opponents: int, players: int, number: int) -> tuple[int | None, ...]:
    """Indexes into the opponents, with None for the bot on trial."""
    indexes: Sequence[int | None] = range(opponents)
    return against(None, indexes, players, number)


def score_of(replay: Replay, bot: int) -> float | None:
    """Points a deal. Its own fault scores 0, as in a tournament, and an opponent's leaves it with no score."""
    if not replay.faults:
        return replay.points[bot] / len(replay.finishes)
    return 0.0 if any(fault.bot == bot for fault in replay.faults) else None


@dataclass
class Comparison:
    """Play `specs`, and hand their records to `follow` in the same order."""

    new: Entrant
    old: Entrant
    opponents: Sequence[Entrant]
    options: ComparisonOptions
    pairs_played: int = 0
    first_fault: MatchRecord | None = None
    _scores: list[tuple[float, float]] = field(default_factory=list)
    _faults: list[ComparisonFault] = field(default_factory=list)
    _deals: int = 0

    def specs(self) -> Iterator[MatchSpec]:
        for pair in range(self.options.max_pairs):
            for bot in (self.new, self.old):
                yield self.options.spec(bot, self.opponents, pair)

    def follow(self, records: Iterator[MatchRecord]) -> Iterator[ComparisonView]:
        """How things stand after each pair, until there is a verdict or faults make it pointless to go on."""
        for new, old in zip(records, records, strict=True):
            scores = self._score(new, "new"), self._score(old, "old")
            if scores[0] is not None and scores[1] is not None:
                self._scores.append((scores[0], scores[1]))
            self.pairs_played += 1
            yield (view := self.view())
            if view.verdict or self._keeps_faulting():
                return

    def view(self) -> ComparisonView:
        found = difference([new - old for new, old in self._scores]) if self._scores else None
        call = conclusion(found, self.options.margin) if found else None
        equal = call == "too_close"
        if found and self.pairs_played == self.options.max_pairs:
            call = call or "too_close"
        return ComparisonView(
            new=self.new.name,
            old=self.old.name,
            against=[opponent.name for opponent in self.opponents],
            verdict=call,
            equal=equal,
            difference=found.mean if found else None,
            low=found.low if found else None,
            high=found.high if found else None,
            margin=self.options.margin,
            new_score=fmean(new for new, _ in self._scores) if found else None,
            old_score=fmean(old for _, old in self._scores) if found else None,
            pairs=len(self._scores),
            deals=self._deals,
            seed=self.options.seed,
            faults=self._faults,
        )

    def _score(self, record: MatchRecord, role: str) -> float | None:
        replay = record.replay
        seat = table_of(len(self.opponents), self.options.rules.players, self.pairs_played).index(None)
        self._deals += len(replay.finishes)
        for fault in replay.faults:
            self.first_fault = self.first_fault or record
            whose, pair = role if fault.bot == seat else "opponent", self.pairs_played + 1
            self._faults.append(ComparisonFault(bot=replay.bots[fault.bot], role=whose, pair=pair, fault=fault))
        return score_of(replay, seat)

    def _keeps_faulting(self) -> bool:
        spoilt = {fault.pair for fault in self._faults}
        return all(self.pairs_played - back in spoilt for back in range(_FAULTS_IN_A_ROW))
