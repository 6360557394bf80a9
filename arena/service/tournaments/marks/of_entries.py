"""The mark that each entry earns, and how it is worked out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from arena.ranking.formats.base import Result, tallies
from arena.ranking.intervals import estimate
from arena.ranking.marks import Scheme
from arena.service.tournaments.marks.lateness import Deadlines
from arena.store.tournaments import TournamentEntry


@dataclass(frozen=True)
class EntryMark:
    late: bool | None
    days_late: int | None
    mark: str | None = None
    working: str = ""
    borderline: bool = False
    undecided: bool = False
    """It has no mark until the staff say how late it was."""
    score: float | None = None
    low: float | None = None
    high: float | None = None


def mark_entries(
    entries: Sequence[TournamentEntry], results: Iterable[Result], scheme: Scheme | None, deadlines: Deadlines
) -> dict[int, EntryMark]:
    """By their positions. One that is still being played has no mark."""
    played = defaultdict[int | None, list[Result]](list)
    for result in results:
        for position in set(result.planned.lineup):
            played[position].append(result)
    return {entry.position: _mark(entry, played[entry.position], scheme, deadlines) for entry in entries}


def _mark(entry: TournamentEntry, results: Sequence[Result], scheme: Scheme | None, deadlines: Deadlines) -> EntryMark:
    late, days = deadlines.lateness(entry)
    if not entry.graded:
        return EntryMark(late, days)
    if entry.problem or entry.disqualified:
        why = "was disqualified" if entry.disqualified else "could not play"
        return EntryMark(late, days, *((scheme.broken, f"{scheme.broken}, as the bot {why}") if scheme else (None, "")))
    scores = [float(each.points_per_deal) for each in tallies(results)[entry.position].showings]
    score = score_range(scores, len(results[0].planned.lineup)) if scores else (None, None, None)
    if scheme is None:
        return EntryMark(late, days, None, "", False, False, *score)
    grade = scheme.grade(entry.position, results)
    if scheme.late and (late is None or (days is None and scheme.is_by_the_day)):
        return EntryMark(late, days, None, "", grade.borderline, True, *score)
    mark = working = grade.mark
    if late and scheme.late:
        mark, working = scheme.when_late(mark, days or 1), f"{mark}, {scheme.penalty_in_words(days)}"
    return EntryMark(late, days, mark, working, grade.borderline, False, *score)


def score_range(scores: Sequence[float], players: int) -> tuple[float, float | None, float | None]:
    """The mean, and the ends of its interval, which after few matches could reach past what a deal can score."""
    found = estimate(scores)
    low, high = (end if end is None else min(max(end, 0.0), players - 1.0) for end in (found.low, found.high))
    return found.mean, low, high
