"""Takes a course's roster from its site."""

import zlib
from contextlib import closing
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import delete, select

from arena.records.errors import ArenaError
from arena.service.access import Actor
from arena.service.actions import Role, action, note
from arena.service.course.enrolment import add_students
from arena.service.course.roster import RosterChoices, RosterImport, enrol
from arena.service.course.sheets import Student
from arena.service.home import Home
from arena.service.lti.calls import SiteClient
from arena.service.lti.claims import identity_in, part_in_course
from arena.service.lti.keys import signing_key
from arena.service.lti.sites import find_course, registration_of
from arena.service.sign_in.arrivals import UnreachableError
from arena.service.sign_in.provider import text_of
from arena.store.assignments import Assignment
from arena.store.sign_in import CourseLink, CourseStudent, Login

_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_MOST_MEMBERS = 50_000


@action("sites.roster", Role.ORGANISER, "POST /courses/{course_id}/roster", long=True)
def import_members(
    home: Home,
    actor: Actor,
    course_id: int,
    link: Annotated[tuple[str, ...], Field(description="ROW=WHO says who a row is")] = (),
    dry_run: bool = False,
) -> RosterImport:
    """Give each student of a course an account, which they enter by a link in the course."""
    members = _members(home, course_id)
    subjects, students, skipped = _students(members)
    with home.db.write() as session:
        course = find_course(session, course_id)
        logins = {each.subject: each for each in session.scalars(select(Login).filter_by(issuer=course.site.key))}
        tied = {row: logins[subject].person for row, subject in subjects.items() if subject in logins}
        result, people = enrol(session, students, None, RosterChoices(link=list(link)), tied)
        on_site = {subjects[student.row]: person for student, person in people.items()}
        for subject in on_site.keys() - logins.keys():
            session.add(Login(person=on_site[subject], issuer=course.site.key, subject=subject))
        # Those who have left are simply not listed. They keep their accounts, but their marks are no longer sent.
        session.execute(delete(CourseStudent).where(CourseStudent.course_id == course.id))
        session.add_all(CourseStudent(course_id=course.id, person_id=p.id, subject=s) for s, p in on_site.items())
        tied_to = select(Assignment.id).join(CourseLink).where(CourseLink.course_id == course.id, ~Assignment.put_away)
        for assignment_id in session.scalars(tied_to.where(Assignment.released_at.is_(None))).all():
            add_students(session, assignment_id, [person.id for person in on_site.values()], fixed=False)
        course.admitted = True
        note(session, course.title, new={"changed": len(result.changes), "unchanged": result.unchanged})
        if dry_run:
            session.rollback()
    return result.model_copy(update={"applied": not dry_run, "skipped": skipped + result.skipped})


def _members(home: Home, course_id: int) -> list[dict[str, Any]]:
    """All of them or an error, since half a list would make the others seem to have left."""
    with home.db.read() as session:
        course = find_course(session, course_id)
        if course.roster_url is None:
            raise ArenaError("The site offers no roster. Turn on its service for names and roles, and follow a link.")
        client, url = SiteClient(registration_of(course.site), signing_key(session)), course.roster_url
    members: list[dict[str, Any]] = []
    with closing(client):
        for page in client.pages(url, _SCOPE, _MEDIA_TYPE):
            listed = page.get("members") if isinstance(page, dict) else None
            if not (isinstance(listed, list) and all(isinstance(each, dict) for each in listed)):
                raise UnreachableError("The course site's answer is not a list of members.")
            if len(members := members + listed) > _MOST_MEMBERS:
                raise ArenaError(f"This course has more than {_MOST_MEMBERS:,} members.")
    return members


def _students(members: list[dict[str, Any]]) -> tuple[dict[int, str], list[Student], list[str]]:
    """Each row's subject, the students, and the others."""
    subjects: dict[int, str] = {}
    students, skipped = [], []
    for subject, member in {text_of(each, "user_id"): each for each in members}.items():
        identity = identity_in(member, text_of(member, "lis_person_sourcedid"))
        part = part_in_course(member.get("roles")) if member.get("status", "Active") == "Active" else "not active"
        if part != "student" or not subject:
            skipped.append(f"{identity.label or subject} ({part})")
            continue
        # A choice names a row, and must name the same student if the list has changed since the preview.
        row = zlib.crc32(subject.encode()) % 10**6
        while row in subjects:
            row += 1
        subjects[row] = subject
        students.append(Student(row, identity, None))
    return subjects, students, skipped
