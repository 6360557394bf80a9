"""What students may see of their marks, and the record of each change since they first saw them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import select, true, update
from sqlalchemy.orm import Session

from arena.service.actions import note
from arena.service.tournaments.marks.lateness import Deadlines
from arena.service.tournaments.marks.of_students import StudentMark, marks_of
from arena.store.assignments import Assignment, Enrolment, Remark, RemarkKind, ShownMark
from arena.store.base import now
from arena.store.matches import Match
from arena.store.people import Person
from arena.store.tournaments import Tournament


@dataclass(frozen=True)
class Released:
    mark: str | None
    excused: bool = False
    working: str = ""

    def __str__(self) -> str:
        return "excused" if self.excused else self.mark or "no mark"

    @property
    def explained(self) -> str:
        """The working of a late mark starts from another mark."""
        if self.working.partition(",")[0] == self.mark:
            return self.working
        return f"{self} ({self.working.removeprefix('Excused: ')})" if self.working else str(self)


def released_marks(
    session: Session, assignment: Assignment, people: Collection[int] | None = None
) -> dict[int, Released]:
    """By people's ids, and never a draft. Those who have neither a mark nor an excusal are left out."""
    if assignment.released_at is None:
        return {}
    return as_released(session, assignment, marks_of(session, assignment, people))


def as_released(session: Session, assignment: Assignment, marks: dict[int, StudentMark]) -> dict[int, Released]:
    if assignment.released_at is None:
        return {}
    shown = _shown(session, assignment, [person_id for person_id, mark in marks.items() if mark.pending])
    found = {
        person_id: _of(shown.get(person_id, mark))
        for person_id, mark in marks.items()
        if (mark.work.entries or not assignment.entrants_only) and (person_id in shown or not mark.pending)
    }
    return {person_id: each for person_id, each in found.items() if each.mark or each.excused}


def record_changes(session: Session, assignment: Assignment, people: Collection[int] | None = None) -> None:
    """Tell each student whose released mark is no longer the one that they were shown, and note it in the history."""
    if assignment.released_at is None:
        return
    session.flush()
    marks, shown = marks_of(session, assignment, people), _shown(session, assignment, people)
    _withhold(session, assignment, marks, people)
    for person_id, mark in marks.items():
        new, row = _of(mark), shown.get(person_id)
        if mark.pending or (row is None and not (new.mark or new.excused)):
            continue
        if row is None:
            session.add(row := ShownMark(assignment_id=assignment.id, person_id=person_id))
        elif str(old := _of(row)) != str(new):
            text = f"Changed from {old} to {new.explained}".removesuffix(".") + "."
            session.add(Remark(assignment_id=assignment.id, person_id=person_id, kind=RemarkKind.CHANGE, text=text))
            subject = f"{session.get_one(Person, person_id).label} in {assignment.name}"
            note(session, subject, old={"released mark": str(old)}, new={"released mark": str(new)}, people=[person_id])
        row.mark, row.excused, row.working = new.mark, new.excused, new.working


@contextmanager
def changing_marks(session: Session, tournament: Tournament, people: Collection[int] | None = None) -> Iterator[None]:
    """For whatever may change a mark. With `people`, it changes only theirs."""
    assignment = session.get(Assignment, tournament.id)
    if assignment:
        record_changes(session, assignment, people)
    yield
    if assignment:
        record_changes(session, assignment, people)


def release_marks(session: Session, assignment: Assignment, *, show_matches: bool) -> None:
    assignment.released_at, assignment.entrants_only = assignment.released_at or now(), False
    assignment.show_matches = show_matches
    if assignment.practice_id is not None:
        assignment.tournament.held = False
    record_changes(session, assignment)
    show_matches_if_due(session, assignment)


def show_matches_if_due(session: Session, assignment: Assignment) -> None:
    """They give the deals away, so they wait for the last student who may hand in."""
    if not (assignment.show_matches and assignment.tournament.ended_at) or assignment.has_news:
        return
    deadlines = Deadlines(session, assignment)
    if not any(deadlines.are_open([each], now()) for each in deadlines.extensions):
        open_deals(session, assignment.tournament)
        assignment.show_matches = False


def open_deals(session: Session, tournament: Tournament) -> None:
    tournament.deals_released, tournament.deals_released_at = True, tournament.deals_released_at or now()
    session.execute(update(Match).where(Match.tournament_id == tournament.id, Match.secret).values(secret=False))


def _withhold(
    session: Session, assignment: Assignment, marks: dict[int, StudentMark], people: Collection[int] | None
) -> None:
    """Stores who must wait, for the queries that decide who sees a score or a match."""
    rows = update(Enrolment).where(Enrolment.assignment_id == assignment.id)
    chosen = true() if people is None else Enrolment.person_id.in_(people)
    session.execute(rows.where(chosen, Enrolment.withheld_until.is_not(None)).values(withheld_until=None))
    for person_id, mark in marks.items():
        if mark.withheld_until:
            session.execute(rows.where(Enrolment.person_id == person_id).values(withheld_until=mark.withheld_until))


def _of(mark: StudentMark | ShownMark) -> Released:
    return Released(mark.mark, mark.excused, mark.working)


def _shown(session: Session, assignment: Assignment, people: Collection[int] | None) -> dict[int, ShownMark]:
    chosen = true() if people is None else ShownMark.person_id.in_(people)
    rows = session.scalars(select(ShownMark).where(ShownMark.assignment_id == assignment.id, chosen))
    return {row.person_id: row for row in rows}
