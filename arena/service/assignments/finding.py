"""Finds an assignment, and the students that a command names."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotFoundError
from arena.service.access import Actor
from arena.service.bots.owners import described, everyone, one_of, team_named, user_named
from arena.service.course.enrolment import students_of
from arena.service.names import name_key, no_such, split_id
from arena.service.visibility import visible_assignments
from arena.store.assignments import Assignment, HandIn
from arena.store.bots import Author, Version
from arena.store.people import Person, Team
from arena.store.tournaments import EntryPerson, Tournament, TournamentEntry


def find_assignment(session: Session, name: str, actor: Actor) -> Assignment:
    visible = select(Assignment).join(Tournament, Tournament.id == Assignment.id).where(visible_assignments(actor))
    if (assignment := session.scalar(visible.where(Tournament.key == name_key(name)))) is None:
        raise no_such("assignment", name, (each.name for each in session.scalars(visible)))
    return assignment


def find_student(session: Session, assignment: Assignment, who: str) -> Person:
    if (person := _student(session, assignment, who)) is None:
        raise _nobody(session, assignment, who)
    return person


def find_students(session: Session, assignment: Assignment, who: str) -> list[Person]:
    """One student, or a team: those who handed in as it, or else its members."""
    person, (team, members) = _student(session, assignment, who), _team(session, assignment, who)
    if person and team:
        raise ArenaError(f"{who!r} fits a team and a person. Which do you mean: team:{team.id} or {described(person)}?")
    if not (person or members):
        raise _nobody(session, assignment, who)
    return [person] if person else members


def display_name(person: Person) -> str:
    return person.name or person.label


def _student(session: Session, assignment: Assignment, who: str) -> Person | None:
    students, number = students_of(session, assignment), split_id("person", who)
    return one_of(everyone(session, Person.id.in_(students if number is None else students & {number})), who)


def _team(session: Session, assignment: Assignment, who: str) -> tuple[Team | None, list[Person]]:
    number = split_id("team", who)
    named = select(Team.id).where(Team.key == name_key(who) if number is None else Team.id == number)
    entered = select(TournamentEntry.team_id, EntryPerson.person_id).join(TournamentEntry.people)
    sent = select(Version.team_id, Author.person_id).join(Author).join(HandIn, HandIn.id == Version.id)
    for query in (
        entered.where(TournamentEntry.tournament_id == assignment.id, TournamentEntry.team_id.in_(named)),
        sent.where(HandIn.assignment_id == assignment.id, Version.team_id.in_(named)),
    ):
        if rows := session.execute(query).all():
            people = everyone(session, Person.id.in_([person_id for _, person_id in rows]))
            return session.get(Team, rows[0][0]), list(people)
    students, team = students_of(session, assignment), team_named(session, who)
    members = [each for each in team.members if each.id in students] if team else []
    return team if members else None, members


def _nobody(session: Session, assignment: Assignment, who: str) -> ArenaError:
    if user := user_named(session, who):
        return NotFoundError(f"{user.name} is not a student of {assignment.name}. The organiser can add them to it.")
    students = everyone(session, Person.id.in_(students_of(session, assignment)))
    return no_such(f"student of {assignment.name}", who, (each.label for each in students))
