"""What is decided and said about one student or team. None of it is touched by grading again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field, StringConstraints
from sqlalchemy import delete
from sqlalchemy.orm import Session

from arena.ranking.marks import checked_mark
from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import Actor
from arena.service.actions import Role, action, note
from arena.service.assignments.finding import find_assignment, find_students
from arena.service.assignments.reports import awaiting_answer, student_report
from arena.service.assignments.views import StudentReport
from arena.service.course.enrolment import add_students, students_of
from arena.service.home import Home
from arena.service.ladders.deadlines import deadline_text, read_deadline
from arena.service.ladders.ladders import Deadline
from arena.service.tournaments.marks.lateness import Deadlines
from arena.service.tournaments.marks.of_students import marks_of, work_of
from arena.service.tournaments.marks.releasing import Released, changing_marks
from arena.store.assignments import Assignment, OwnDeadline, Remark, RemarkKind, SetMark
from arena.store.people import Person

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5_000)]
Who = Annotated[str, Field(description="A student, or a team")]


@action("assignments.mark", Role.ORGANISER, "POST /assignments/{name}/mark")
def set_mark(home: Home, actor: Actor, name: str, who: Who, mark: str, reason: Words) -> list[StudentReport]:
    """Set a mark by hand. No penalty is taken from it, and the student reads the reason with it."""
    return _decide(home, actor, name, who, (checked_mark(mark), reason))


@action("assignments.excuse", Role.ORGANISER, "POST /assignments/{name}/excuse")
def excuse(home: Home, actor: Actor, name: str, who: Who, reason: Words) -> list[StudentReport]:
    """Give a student no mark at all, not even the one for handing nothing in."""
    return _decide(home, actor, name, who, (None, reason))


@action("assignments.unmark", Role.ORGANISER, "POST /assignments/{name}/unmark")
def clear_mark(home: Home, actor: Actor, name: str, who: Who) -> list[StudentReport]:
    """Take back an excusal or a mark that was set by hand."""
    return _decide(home, actor, name, who, None)


@action("assignments.extend", Role.STAFF, "POST /assignments/{name}/extend")
def extend(
    home: Home, actor: Actor, name: str, who: Who, deadline: Deadline, time_zone: str | None = None
) -> list[StudentReport]:
    """Give a later deadline, which also holds for their team as it is now. A deadline of null takes it away."""
    with _about(home, actor, name, who) as (session, assignment, people):
        moment, _ = read_deadline(deadline, time_zone or assignment.time_zone)
        if moment and assignment.deadline and moment <= assignment.deadline:
            raise ArenaError(f"An extension must end after {deadline_text(assignment.deadline, assignment.time_zone)}.")
        if moment and assignment.deadline is None and not assignment.grading:
            raise ArenaError(f"{assignment.name} has no deadline to extend.")
        mates = [each for person in people if person.team and assignment.teams for each in person.team.members]
        students, granted = students_of(session, assignment), Deadlines(session, assignment).extensions
        old = {granted.get(person.id) for person in people}
        # A teammate's own, longer extension stays.
        mates = [
            each
            for each in mates
            if each.id in students
            and (granted.get(each.id) in old or (moment and granted.get(each.id, moment) <= moment))
        ]
        with changing_marks(session, assignment.tournament, _with_partners(session, assignment, [*people, *mates])):
            for person in dict.fromkeys([*people, *mates]):
                _note(session, assignment, person, "extension", granted.get(person.id), moment)
                session.execute(delete(OwnDeadline).filter_by(assignment_id=assignment.id, person_id=person.id))
                if moment:
                    session.add(OwnDeadline(assignment_id=assignment.id, person_id=person.id, deadline=moment))
        return _reports(session, assignment, people)


@action("assignments.late", Role.ORGANISER, "POST /assignments/{name}/late")
def set_days_late(
    home: Home, actor: Actor, name: str, who: Who, days: Annotated[int, Field(ge=0, le=3_650)]
) -> list[StudentReport]:
    """Say by how many days the work that counts was late. With 0, it was on time."""
    with _about(home, actor, name, who) as (session, assignment, people):
        marks = marks_of(session, assignment, [person.id for person in people])
        if not (entries := {each.work.entry for each in marks.values() if each.work.entry}):
            raise ArenaError(f"{who} has no graded work yet. To move their deadline, give an extension.")
        with changing_marks(session, assignment.tournament, _with_partners(session, assignment, people)):
            for entry in entries:
                entry.late, entry.days_late = days > 0, days
        for person in people:
            _note(session, assignment, person, "days late", marks[person.id].days_late, days)
        return _reports(session, assignment, people)


@action("assignments.comment", Role.STAFF, "POST /assignments/{name}/comment")
def comment(home: Home, actor: Actor, name: str, who: Who, text: Words) -> list[StudentReport]:
    """Write to a student, who reads it once the marks are released. It answers their request for a regrade."""
    with _about(home, actor, name, who) as (session, assignment, people):
        for person in people:
            _say(session, assignment, person, actor, text)
            _note(session, assignment, person, "comment", None, text)
        return _reports(session, assignment, people)


@action("assignments.regrade", Role.MEMBER, "POST /assignments/{name}/regrade", recorded=False)
def ask_for_regrade(home: Home, actor: Actor, name: str, text: Words) -> StudentReport:
    """Ask the staff to look at your mark again, and say why."""
    with home.db.write() as session:
        assignment = find_assignment(session, name, actor)
        if actor.staff or actor.person_id is None:
            raise NotAllowedError("Only a student asks for a regrade.")
        if assignment.released_at is None or assignment.put_away:
            state = "is over" if assignment.put_away else "has no released marks"
            raise NotAllowedError(f"{assignment.name} {state}, so you cannot ask for a regrade here.")
        if awaiting_answer(session, assignment, actor.person_id):
            raise NotAllowedError("Your last request has not been answered yet.")
        whose = {"assignment_id": assignment.id, "person_id": actor.person_id, "author_id": actor.person_id}
        session.add(Remark(**whose, kind=RemarkKind.REQUEST, text=text))
        return student_report(session, assignment, session.get_one(Person, actor.person_id), staff=False)


def _decide(
    home: Home, actor: Actor, name: str, who: str, decision: tuple[str | None, str] | None
) -> list[StudentReport]:
    with _about(home, actor, name, who) as (session, assignment, people):
        ids = [person.id for person in people]
        before = marks_of(session, assignment, ids)
        with changing_marks(session, assignment.tournament, ids):
            session.execute(delete(SetMark).where(SetMark.assignment_id == assignment.id, SetMark.person_id.in_(ids)))
            for person in people if decision else ():
                mark, reason = decision or (None, "")
                session.add(SetMark(assignment_id=assignment.id, person_id=person.id, mark=mark, reason=reason))
                if awaiting_answer(session, assignment, person.id):
                    _say(session, assignment, person, actor, reason)
        after = marks_of(session, assignment, ids)
        for person in people:
            old, new = (str(Released(each[person.id].mark, each[person.id].excused)) for each in (before, after))
            changed = {"mark": new, "reason": decision[1] if decision else "taken back"}
            note(session, f"{person.label} in {assignment.name}", old={"mark": old}, new=changed, people=[person.id])
        return _reports(session, assignment, people)


@contextmanager
def _about(home: Home, actor: Actor, name: str, who: str) -> Iterator[tuple[Session, Assignment, list[Person]]]:
    with home.db.write() as session:
        assignment = find_assignment(session, name, actor)
        people = find_students(session, assignment, who)
        add_students(session, assignment.id, [person.id for person in people])
        yield session, assignment, people


def _with_partners(session: Session, assignment: Assignment, people: list[Person]) -> set[int]:
    work = work_of(session, assignment, [person.id for person in people])
    return {*work, *(each for own in work.values() for entry in own.entries for each in entry.person_ids)}


def _say(session: Session, assignment: Assignment, person: Person, actor: Actor, text: str) -> None:
    kind = RemarkKind.ANSWER if awaiting_answer(session, assignment, person.id) else RemarkKind.COMMENT
    session.add(
        Remark(assignment_id=assignment.id, person_id=person.id, author_id=actor.person_id, kind=kind, text=text)
    )


def _note(session: Session, assignment: Assignment, person: Person, what: str, old: object, new: object) -> None:
    note(session, f"{person.label} in {assignment.name}", old={what: old}, new={what: new}, people=[person.id])


def _reports(session: Session, assignment: Assignment, people: list[Person]) -> list[StudentReport]:
    return [student_report(session, assignment, person, staff=True) for person in people]
