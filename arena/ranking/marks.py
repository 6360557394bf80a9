"""Turns results into marks, by a scheme of lines such as `1.5=60`, `thrifty=80` and `late=-10%`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean

from arena.ranking.formats.base import Result
from arena.ranking.intervals import Estimate, estimate
from arena.records.errors import ArenaError
from arena.records.text import counted

_NUMBER = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}")
_WORD = re.compile(r"[^\W_][\w +\-./]{0,31}")
_RULES = ("late", "broken", "missing")
_MOST_LINES = 200
_EACH_DAY = "/day"
# So that a score of exactly 1.1 reaches a threshold of 1.1.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Threshold:
    """An entry reaches it with this score, or by scoring as much as a reference bot at its own tables."""

    mark: str
    score: float = 0.0
    reference: Collection[int] = ()

    def lead(self, player: int, results: Sequence[Result]) -> Estimate | None:
        leads = []
        for result in results:
            seats = list(zip(result.planned.lineup, result.showings, strict=True))
            own = next(showing for position, showing in seats if position == player)
            rivals = [showing for position, showing in seats if position in self.reference and not showing.faulted]
            if not self.reference:
                leads.append(float(own.points_per_deal) - self.score)
            elif own.faulted:
                # The match was cut short, so par stands in for the reference's score.
                leads.append(-(len(seats) - 1) / 2)
            elif rivals:
                leads.append(float(own.points_per_deal) - fmean(float(each.points_per_deal) for each in rivals))
        return estimate(leads) if leads else None


@dataclass(frozen=True)
class Grade:
    mark: str
    borderline: bool
    """Its 95% interval reaches into another mark."""


@dataclass(frozen=True)
class Scheme:
    thresholds: Sequence[Threshold]
    """From the worst mark to the best."""
    late: str | None = None
    broken: str = "0"
    missing: str | None = None

    def grades(self, players: Iterable[int], results: Iterable[Result]) -> dict[int, Grade]:
        played = defaultdict[int | None, list[Result]](list)
        for result in results:
            for position in set(result.planned.lineup):
                played[position].append(result)
        return {player: self.grade(player, played[player]) for player in players}

    @property
    def highest(self) -> str:
        return self.thresholds[-1].mark

    @property
    def is_by_the_day(self) -> bool:
        return bool(self.late and self.late.endswith(_EACH_DAY))

    @property
    def late_rule_in_words(self) -> str | None:
        if self.late is None or not self.late.startswith("-"):
            return self.late and f"Late work gets at most {self.late}."
        loss = self.late[1:].removesuffix(_EACH_DAY)
        loss = f"{loss} of its mark" if loss.endswith("%") else f"{loss} {'mark' if loss == '1' else 'marks'}"
        return f"Late work loses {loss}{' for each day that has begun' if self.is_by_the_day else ''}."

    def penalty_in_words(self, days: int | None) -> str:
        """It follows the mark that was earned, as in `80, less 10% for one day late`."""
        why = "being late" if days is None else f"{'one day' if days == 1 else counted(days, 'day')} late"
        if not (self.late and self.late.startswith("-")):
            return f"but at most {self.late} for being late"
        points, unit = self._loss(days or 1)
        return f"less {points.normalize():f}{unit} for {why}"

    def _loss(self, days: int) -> tuple[Decimal, str]:
        rule = (self.late or "").removesuffix(_EACH_DAY)
        points = Decimal(rule.strip("-%")) * (days if self.is_by_the_day else 1)
        return (min(points, Decimal(100)), "%") if rule.endswith("%") else (points, "")

    def when_late(self, mark: str, days: int = 1) -> str:
        if self.late is None:
            return mark
        if self.late.startswith("-"):
            points, unit = self._loss(days)
            left = Decimal(mark) - (Decimal(mark) * points / 100 if unit else points)
            return f"{max(left, Decimal(0)).quantize(Decimal('0.01')).normalize():f}"
        order = ["0", *(threshold.mark for threshold in self.thresholds)]
        return min(mark, self.late, key=float if _is_number(mark) and _is_number(self.late) else order.index)

    def grade(self, player: int, results: Sequence[Result]) -> Grade:
        least = mark = most = "0"
        for threshold in self.thresholds:
            lead = threshold.lead(player, results)
            if not (threshold.reference or threshold.score) or (
                lead and lead.low is not None and lead.low >= -_ROUNDING
            ):
                least = mark = most = threshold.mark
            elif lead and lead.mean >= -_ROUNDING:
                mark = most = threshold.mark
            elif lead is None or lead.high is None or lead.high >= 0:
                most = threshold.mark
        return Grade(mark, least != most)


def split_scheme(text: Iterable[str]) -> list[str]:
    """The lines as they are stored, from lines that may hold blanks, comments and several rules."""
    lines = (line.partition("#")[0] for each in text for line in each.splitlines())
    rules = (rule for line in lines for rule in re.split(r"[,;]\s*(?=[^,;=]+=)", line) if rule.strip())
    return ["=".join(part.strip() for part in rule.rsplit("=", 1)) for rule in rules]


def read_scheme(lines: Sequence[str], references: Mapping[str, Collection[int]], best_score: int) -> Scheme:
    """`references` gives the players that each reference bot's name stands for, by its name without case."""
    if len(lines) > _MOST_LINES:
        raise ArenaError(f"A marking scheme has at most {_MOST_LINES} lines.")
    values: dict[str, str] = {}
    for line in lines:
        key, _, value = line.rpartition("=")
        if not (key and value):
            rule = f"Write each rule for marks as KEY=MARK, such as 1.5=60 or late=-10%, not {line[:80]!r}."
            raise ArenaError(rule + (" A comma parts rules, so write decimals with a point." if line.isdigit() else ""))
        if key.casefold() in values:
            raise ArenaError(f"There are two rules for {key}.")
        values[key.casefold()] = value if key.casefold() == "late" else checked_mark(value)
    thresholds = [_threshold(key, mark, references, best_score) for key, mark in values.items() if key not in _RULES]
    if not thresholds:
        raise ArenaError("A marking scheme needs a threshold, such as 1.5=60: a score of 1.5 or more earns 60.")
    scheme = Scheme(_worst_first(thresholds), **{rule: values[rule] for rule in _RULES if rule in values})
    _check_late_rule(scheme)
    return scheme


def checked_mark(text: str) -> str:
    if not (_WORD.fullmatch(text := text.strip()) or _is_number(text)):
        raise ArenaError(f"A mark is a number such as 7.5 or a word such as B+, not {text[:40]!r}.")
    return text


def _is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def _threshold(key: str, mark: str, references: Mapping[str, Collection[int]], best_score: int) -> Threshold:
    if _is_number(key):
        if float(key) > best_score:
            raise ArenaError(f"No entry can score {key}: a score is points a deal, from 0 to {best_score}.")
        return Threshold(mark, score=float(key))
    if reference := references.get(key) or references.get(f"house:{key}"):
        return Threshold(mark, reference=reference)
    known = (
        f"one of this gauntlet's reference bots ({', '.join(references)})"
        if references
        else "in a gauntlet a reference bot"
    )
    raise ArenaError(f"{key[:80]!r} in the marks is not a score such as 1.5, late, broken, missing, or {known}.")


def _worst_first(thresholds: list[Threshold]) -> list[Threshold]:
    """Words have no order of their own, so where a reference bot earns one, the lines give it."""
    if all(_is_number(each.mark) for each in thresholds):
        thresholds = sorted(thresholds, key=lambda each: (float(each.mark), each.score))
    elif not any(each.reference for each in thresholds):
        return sorted(thresholds, key=lambda each: each.score)
    scores = [each.score for each in thresholds if not each.reference]
    if scores != sorted(scores):
        raise ArenaError("A higher score must earn a higher mark. If the marks are words, list the worst first.")
    return thresholds


def _check_late_rule(scheme: Scheme) -> None:
    marks, late = [threshold.mark for threshold in scheme.thresholds], scheme.late
    if late is None or late in ("0", *marks):
        return
    if not all(map(_is_number, marks)):
        raise ArenaError(
            f"With marks that are words, late is the best that a late entry gets: one of {', '.join(marks)}."
        )
    if not _is_number(late[1:].removesuffix(_EACH_DAY).removesuffix("%") if late.startswith("-") else late):
        raise ArenaError(
            "Write late=-10, late=-10% or late=-10%/day to take marks off, or late=40 for at most 40; "
            f"not {late[:40]!r}."
        )
