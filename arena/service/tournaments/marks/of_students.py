"""Each student's mark: the one place that decides it, for pages, commands, sheets and course sites alike."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeVar

from sqlalchemy import ColumnElement, exists, select, true
from sqlalchemy.orm import Session, joinedload, selectinload

from arena.ranking.marks import Scheme
from arena.service.course.enrolment import students_of
from arena.service.tournaments.marks.lateness import Deadlines
from arena.service.tournaments.marks.of_entries import EntryMark, mark_entries
from arena.service.tournaments.plan import scheme_of
from arena.service.tournaments.schedule import results_of, results_of_entries
from arena.store.assignments import Assignment, Choice, Enrolment, HandIn, SetMark
from arena.store.base import now
from arena.store.bots import Author, Version
from arena.store.people import Person
from arena.store.tournaments import EntryPerson, TournamentEntry

State = Literal["due", "missing", "checking", "handed-in", "broken", "grading", "graded", "excused"]
_Row = TypeVar("_Row", Choice, SetMark)


@dataclass
class Work:
    """What one student has sent."""

    hand_ins: list[HandIn]
    """Oldest first."""
    entries: list[TournamentEntry]
    choice: Choice | None

    @property
    def hand_in(self) -> HandIn | None:
        """The one that counts: the latest or the chosen one, of those that have not failed their check."""
        if self.hand_ins and any(self._replaces_hand_ins(entry) for entry in self.entries):
            return None
        return max(self.hand_ins, key=lambda each: (each.problem is None, self._moment(each), each.id), default=None)

    @property
    def entry(self) -> TournamentEntry | None:
        """Of several, the last upload that is not broken."""
        if hand_in := self.hand_in:
            return next((each for each in self.entries if each.version_id == hand_in.id), None)
        return max(self.entries, key=upload_order, default=None)

    @property
    def partners(self) -> set[int]:
        """Those whose extensions hold for them. A team that they joined later brings none."""
        return hand_in.version.person_ids if (hand_in := self.hand_in) else set()

    @property
    def by_name(self) -> bool:
        """No id says that the file is theirs."""
        return any(each.by_name for entry in self.entries for each in entry.people)

    def _moment(self, hand_in: HandIn) -> datetime:
        return self.choice.at if self.choice and self.choice.version_id == hand_in.id else hand_in.version.received_at

    def _replaces_hand_ins(self, entry: TournamentEntry) -> bool:
        """The staff entered it for them, and they have sent nothing sound since."""
        if entry.version is None or any(entry.version_id == each.id for each in self.hand_ins):
            return False
        return all(self._moment(each) < entry.version.received_at for each in self.hand_ins if not each.problem)


@dataclass(frozen=True)
class StudentMark:
    """A draft, until the assignment is released."""

    work: Work
    state: State
    deadline: datetime | None
    late: bool | None
    days_late: int | None
    mark: str | None
    working: str
    earned: EntryMark | None
    set_by_hand: bool
    withheld_until: datetime | None

    @property
    def excused(self) -> bool:
        return self.state == "excused"

    @property
    def pending(self) -> bool:
        """Its mark is still to come."""
        waits = self.state in ("checking", "handed-in", "grading") or bool(self.earned and self.earned.undecided)
        return (waits or self.withheld_until is not None) and not self.set_by_hand


def upload_order(entry: TournamentEntry) -> tuple[bool, int]:
    return entry.problem is None, entry.version_id or 0


def work_of(session: Session, assignment: Assignment, people: Collection[int] | None = None) -> dict[int, Work]:
    """By people's ids. With no `people`, it is of all its students."""
    hand_ins, entries = defaultdict[int, list[HandIn]](list), defaultdict[int, list[TournamentEntry]](list)
    sent = select(HandIn).options(joinedload(HandIn.version).selectinload(Version.authors))
    entered = select(TournamentEntry).where(TournamentEntry.tournament_id == assignment.id, ~TournamentEntry.reference)
    entered = entered.options(
        selectinload(TournamentEntry.people), selectinload(TournamentEntry.version).selectinload(Version.authors)
    )
    if people is None:
        sent = sent.where(HandIn.assignment_id == assignment.id)
    else:
        # Adding 0 keeps the database on the index of people, which finds a few rows and not the whole class's.
        theirs = HandIn.id.in_(select(Author.version_id).where(Author.person_id.in_(people)))
        sent = sent.where(HandIn.assignment_id + 0 == assignment.id, theirs)
        tied = (EntryPerson.person_id.in_(people), EntryPerson.tournament_id + 0 == assignment.id)
        entered = entered.where(TournamentEntry.position.in_(select(EntryPerson.position).where(*tied)))
    for hand_in in sorted(session.scalars(sent), key=lambda each: (each.version.received_at, each.id)):
        for person_id in hand_in.version.person_ids:
            hand_ins[person_id].append(hand_in)
    for entry in session.scalars(entered):
        for person_id in entry.person_ids:
            entries[person_id].append(entry)
    choices = _rows(session, Choice, assignment, people)
    everyone = students_of(session, assignment) | hand_ins.keys() if people is None else people
    return {each: Work(hand_ins[each], entries[each], choices.get(each)) for each in everyone}


def marks_of(session: Session, assignment: Assignment, people: Collection[int] | None = None) -> dict[int, StudentMark]:
    """By people's ids. With no `people`, it is of all its students. A few cost the same in a class of any size."""
    tournament, work = assignment.tournament, work_of(session, assignment, people)
    counted = list({each.entry for each in work.values() if each.entry})
    results = results_of(session, tournament) if people is None else results_of_entries(session, counted)
    scheme, deadlines = scheme_of(tournament), Deadlines(session, assignment)
    earned = mark_entries(counted, results, scheme, deadlines)
    set_marks = _rows(session, SetMark, assignment, people)
    unplaced = any(not (each.hand_in or each.entries) for each in work.values()) and _has_unplaced(session, assignment)
    marks = {}
    for person_id, own in work.items():
        side = own.partners | {person_id}
        result = earned[own.entry.position] if own.entry else None
        state = _state(
            assignment, own, deadlines.are_open(side, now()) and bool(deadlines.of(side) or not assignment.grading)
        )
        days = deadlines.days_late(side, own.hand_in.version.received_at) if own.hand_in else 0
        late, days_late = (result.late, result.days_late) if result else (days > 0, days)
        mark, working = (result.mark, result.working) if result else _for_nothing(assignment, state, scheme, unplaced)
        if decided := set_marks.get(person_id):
            mark, state = decided.mark, state if decided.mark else "excused"
            working = f"{f'{mark}, set by the staff' if mark else 'Excused'}: {decided.reason}"
        marks[person_id] = StudentMark(
            own,
            state,
            deadlines.of(side),
            late,
            days_late,
            mark,
            working,
            result,
            decided is not None,
            deadlines.withheld_until(side),
        )
    return marks


def _state(assignment: Assignment, work: Work, is_open: bool) -> State:
    if entry := work.entry:
        return "grading" if not entry.graded else "broken" if entry.problem else "graded"
    if (hand_in := work.hand_in) is None:
        return "due" if is_open else "missing"
    if not hand_in.checked:
        return "checking"
    return "grading" if assignment.grading else "broken" if hand_in.problem else "handed-in"


def _for_nothing(assignment: Assignment, state: State, scheme: Scheme | None, unplaced: bool) -> tuple[str | None, str]:
    """A file that is nobody's yet may be theirs."""
    if state == "missing" and assignment.grading and scheme and scheme.missing and not unplaced:
        return scheme.missing, f"{scheme.missing}, as nothing was handed in"
    return None, ""


def unplaced_in(assignment: Assignment) -> ColumnElement[bool]:
    """The senders who are in doubt, and those of whom a file is all that is known though the class has a roster."""
    unknown = select(Person.id).where(Person.user_id.is_(None), ~Person.on_roster, Person.handle == "")
    references = select(TournamentEntry.position).where(TournamentEntry.tournament_id == assignment.id)
    strange = EntryPerson.person_id.in_(unknown) & exists().where(Person.on_roster)
    strange &= ~exists().where(Enrolment.assignment_id == assignment.id, Enrolment.person_id == EntryPerson.person_id)
    return (
        (EntryPerson.tournament_id == assignment.id)
        & (EntryPerson.person_id.is_(None) | strange)
        & EntryPerson.position.not_in(references.where(TournamentEntry.reference))
    )


def _has_unplaced(session: Session, assignment: Assignment) -> bool:
    return assignment.grading and bool(session.scalar(select(exists().where(unplaced_in(assignment)))))


def _rows(
    session: Session, table: type[_Row], assignment: Assignment, people: Collection[int] | None
) -> dict[int, _Row]:
    chosen = true() if people is None else table.person_id.in_(people)
    rows: Sequence[_Row] = session.scalars(select(table).where(table.assignment_id == assignment.id, chosen)).all()
    return {row.person_id: row for row in rows}
