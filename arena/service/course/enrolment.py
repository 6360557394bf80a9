"""Says who an assignment's students are. They follow the roster until it is due, and are then fixed."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Select, delete, exists, func, insert, select, update
from sqlalchemy.orm import Session

from arena.store.accounts import User
from arena.store.assignments import Assignment, Enrolment, OwnDeadline, SetMark
from arena.store.base import now
from arena.store.people import Person
from arena.store.tournaments import EntryPerson

_IS_STAFF = exists().where(User.id == Person.user_id, User.organiser | User.assistant)


def follow_roster(session: Session) -> None:
    """Call it when the roster has changed, or an assignment has been put away."""
    session.flush()
    following = session.scalars(select(Assignment.id).where(is_still_open())).all()
    wanted = current_students(session) if following else set()
    for number in following:
        here = Enrolment.assignment_id == number
        gone = set(session.scalars(select(Enrolment.person_id).where(here, ~Enrolment.fixed))) - wanted
        for decided in (OwnDeadline, SetMark):
            gone -= set(session.scalars(select(decided.person_id).where(decided.assignment_id == number)))
        session.execute(delete(Enrolment).where(here, Enrolment.person_id.in_(gone)))
        add_students(session, number, wanted, fixed=False)


def add_students(session: Session, assignment_id: int, person_ids: Collection[int], *, fixed: bool = True) -> set[int]:
    """Returns those who were not in it. No later roster takes out those who are `fixed`."""
    here = (Enrolment.assignment_id == assignment_id, Enrolment.person_id.in_(person_ids))
    new = set(person_ids) - set(session.scalars(select(Enrolment.person_id).where(*here)))
    if fixed:
        session.execute(update(Enrolment).where(*here).values(fixed=True))
    if new:
        rows = [{"assignment_id": assignment_id, "person_id": each, "fixed": fixed} for each in sorted(new)]
        session.execute(insert(Enrolment), rows)
    return new


def current_students(session: Session) -> set[int]:
    """Those on the roster who have not left. With no roster, those whom the organiser invited."""
    chosen = Person.on_roster if has_roster(session) else Person.invited & Person.user_id.is_not(None)
    return set(session.scalars(select(Person.id).where(chosen, ~_IS_STAFF))) - set(session.scalars(leavers()))


def students_of(session: Session, assignment: Assignment) -> set[int]:
    """With everyone who has an entry, on the roster or not."""
    enrolled = select(Enrolment.person_id).where(Enrolment.assignment_id == assignment.id)
    entered = select(EntryPerson.person_id).where(EntryPerson.tournament_id == assignment.id)
    found = {each for each in session.scalars(enrolled.union(entered)) if each is not None}
    is_fixed = assignment.grading or assignment.put_away or has_roster(session)
    return found if is_fixed else found | current_students(session)


def begin_grading(session: Session, assignment: Assignment) -> None:
    """With no roster, its students are from now on those who have been invited so far."""
    if not (assignment.grading or has_roster(session)):
        add_students(session, assignment.id, current_students(session))
    assignment.grading = assignment.has_news = True


def has_roster(session: Session) -> bool:
    return bool(session.scalar(select(exists().where(Person.on_roster))))


def is_still_open() -> ColumnElement[bool]:
    not_due = Assignment.deadline.is_(None) | (Assignment.deadline > now())
    return ~Assignment.grading & ~Assignment.put_away & Assignment.released_at.is_(None) & not_due


def leavers() -> Select[int]:
    """Those whose assignments have all been put away, and whom the latest roster does not list."""
    enrolled = select(Enrolment.person_id).join(Assignment)
    entered = select(EntryPerson.person_id).join(Assignment, Assignment.id == EntryPerson.tournament_id)
    entered = entered.where(EntryPerson.person_id.is_not(None))
    in_use = enrolled.where(~Assignment.put_away, Enrolment.fixed | ~is_still_open())
    latest = select(func.max(Person.listed_at)).correlate(None).scalar_subquery()
    return select(Person.id).where(
        Person.id.in_(enrolled.where(Assignment.put_away)) | Person.id.in_(entered.where(Assignment.put_away)),
        Person.id.not_in(in_use),
        Person.id.not_in(entered.where(~Assignment.put_away)),
        Person.listed_at.is_(None) | (Person.listed_at < latest),
        ~_IS_STAFF,
    )
