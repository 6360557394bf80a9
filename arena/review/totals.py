"""Adds up the confirmed losses of some reviews."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from arena.records.base import Record
from arena.records.review import Review, ReviewedDecision


class Total(Record):
    name: str
    decisions: int
    mistakes: int
    loss: float
    """The points that the mistakes cost, together."""
    better: str | None
    """The kind of choice that would have saved the most of that."""


class Totals(NamedTuple):
    """Each list is costliest first."""

    title: list[Total]
    stage: list[Total]
    kind: list[Total]


def totals(reviews: Sequence[Review]) -> Totals:
    decisions = [decision for review in reviews for decision in review.decisions]
    return Totals(
        _grouped(decisions, lambda decision: decision.title or "no title yet"),
        _grouped(decisions, lambda decision: decision.stage),
        _grouped(decisions, lambda decision: decision.kind),
    )


def _grouped(decisions: Sequence[ReviewedDecision], name_of: Callable[[ReviewedDecision], str]) -> list[Total]:
    groups = defaultdict(list)
    for decision in decisions:
        groups[name_of(decision)].append(decision)
    return sorted((_total(*group) for group in groups.items()), key=lambda total: (-total.loss, total.name))


def _total(name: str, decisions: Sequence[ReviewedDecision]) -> Total:
    mistakes = [decision for decision in decisions if decision.confirmed]
    saved: defaultdict[str | None, float] = defaultdict(float)
    for mistake in mistakes:
        saved[mistake.better] += mistake.loss
    better = max(saved, key=saved.__getitem__, default=None)
    return Total(
        name=name, decisions=len(decisions), mistakes=len(mistakes), loss=round(sum(saved.values()), 3), better=better
    )
