"""Whose deadline is when, and how late an entry was. None of it depends on when grading is done."""

import math
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service.tournaments.plan import scheme_of
from arena.store.assignments import Assignment, OwnDeadline
from arena.store.base import now
from arena.store.tournaments import Tournament, TournamentEntry

_DAY = timedelta(days=1)


class Deadlines:
    """A member's extension holds for all who hand in with them."""

    def __init__(self, session: Session, assignment: Assignment, people: Collection[int] | None = None) -> None:
        query = select(OwnDeadline.person_id, OwnDeadline.deadline).where(OwnDeadline.assignment_id == assignment.id)
        rows = session.execute(query if people is None else query.where(OwnDeadline.person_id.in_(people)))
        self.extensions: dict[int, datetime] = dict(rows.all())
        self._assignment = assignment

    def of(self, people: Iterable[int]) -> datetime | None:
        return max(filter(None, [self._assignment.deadline, self._extension(people)]), default=None)

    def closes(self, people: Collection[int]) -> datetime | None:
        """The last moment at which they can hand in. Releasing the marks ends it, unless an extension runs on."""
        deadline, released = self.of(people), self._assignment.released_at
        end = deadline and deadline + self._assignment.late_days * _DAY
        return min(end or released, released) if released and not self._outlasts(people, released) else end

    def withheld_until(self, people: Collection[int]) -> datetime | None:
        """While an extension lets them hand in after the release, they must not learn how they did."""
        moment, assignment = now(), self._assignment
        runs_on = assignment.practice_id is not None and self._outlasts(people, assignment.released_at or moment)
        return self.closes(people) if runs_on and self.are_open(people, moment) else None

    def are_open(self, people: Collection[int], moment: datetime) -> bool:
        if self._assignment.put_away or (self._assignment.practice_id is None and not self._extension(people)):
            return False
        return moment <= (self.closes(people) or moment)

    def days_late(self, people: Iterable[int], sent_at: datetime) -> int:
        """A day that has begun counts whole."""
        deadline = self.of(people)
        return 0 if deadline is None else max(0, math.ceil((sent_at - deadline) / _DAY))

    def lateness(self, entry: TournamentEntry) -> tuple[bool | None, int | None]:
        """Whether it was late, and by how many days. None is what only the staff can say."""
        people = entry.person_ids | (entry.version.person_ids if entry.version and entry.sent_at else set())
        if entry.days_late is not None:
            return entry.days_late > 0, entry.days_late
        if entry.sent_at is not None and self.of(people) is not None:
            days = self.days_late(people, entry.sent_at)
            return days > 0, days
        if not entry.late:
            return False, 0
        # The course site may know nothing of their extension.
        return (None if self._extension(people) else True), None

    def _outlasts(self, people: Iterable[int], moment: datetime) -> bool:
        return (self._extension(people) or moment) > moment

    def _extension(self, people: Iterable[int]) -> datetime | None:
        return max((self.extensions[each] for each in people if each in self.extensions), default=None)


def count_as_late(session: Session, tournament: Tournament, entry: TournamentEntry, late: bool) -> None:
    """Under a penalty for each day, the staff are then asked for the days, unless those are known."""
    assignment, scheme = session.get(Assignment, tournament.id), scheme_of(tournament)
    days = Deadlines(session, assignment).lateness(entry)[1] if assignment else None
    entry.late, entry.days_late = late, (days or (None if scheme and scheme.is_by_the_day else 1)) if late else 0
    if entry.days_late is None:
        entry.sent_at = None
