"""Makes an assignment of a tournament that is given a marking scheme."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.owner import Owner
from arena.service.bots.owners import people_of
from arena.service.course.enrolment import add_students, current_students, has_roster
from arena.store.assignments import Assignment, OwnDeadline
from arena.store.bots import Extension
from arena.store.tournaments import Tournament


def adopt(session: Session, tournament: Tournament) -> None:
    """Its students are those of today's roster, and its deadline and extensions those of its ladder."""
    session.flush()
    if (assignment := session.get(Assignment, tournament.id)) is None:
        if not tournament.marks:
            return
        session.add(assignment := Assignment(tournament=tournament, grading=True, entrants_only=True))
        if ladder := tournament.ladder:
            assignment.deadline, assignment.time_zone = ladder.deadline, ladder.time_zone
        session.flush()
        add_students(session, tournament.id, current_students(session) if has_roster(session) else ())
    if assignment.practice_id is None:
        _take_extensions(session, tournament)


def _take_extensions(session: Session, tournament: Tournament) -> None:
    for granted in session.scalars(select(Extension).where(Extension.ladder_id == tournament.ladder_id)).all():
        for person in people_of(session, Owner(granted.person_id, granted.team_id)):
            own = session.get(OwnDeadline, (tournament.id, person.id))
            if own is None or own.deadline < granted.deadline:
                session.merge(OwnDeadline(assignment_id=tournament.id, person_id=person.id, deadline=granted.deadline))
