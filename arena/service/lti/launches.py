"""What happens when someone follows a link from a course site."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service.course.enrolment import add_students
from arena.service.course.identity import Identity
from arena.service.home import Home
from arena.service.lti.claims import Launch
from arena.service.lti.sites import Registration, registration_of, sites_of
from arena.service.sign_in.arrivals import Arrival, SignInError, arrive
from arena.store.assignments import Assignment
from arena.store.sign_in import Course, CourseLink, CourseSite, CourseStudent, Login


@dataclass(frozen=True)
class Landing:
    account: str | None
    """None for an instructor who gets no role."""
    assignment: str | None
    """None while the link is not tied to one."""


def site_for(home: Home, issuer: str, client_id: str | None, deployment: str | None) -> tuple[int, Registration]:
    """The site that a sign-in says it starts from."""
    with home.db.read() as session:
        sites = sites_of(session, issuer, client_id)
    if len(sites) > 1:
        sites = [site for site in sites if deployment in site.registration["deployments"]] or sites
    if len(sites) != 1:
        problem = "Several sites here have its issuer, and it gave no client id" if sites else "It is not registered"
        raise SignInError(f"The arena does not know this course site ({issuer[:200]}). {problem}. Tell the organiser.")
    return sites[0].id, registration_of(sites[0])


def registration(home: Home, site_id: int) -> Registration:
    with home.db.read() as session:
        return registration_of(_site(session, site_id))


def land(home: Home, site_id: int, launch: Launch, holder_id: int | None = None) -> Landing:
    if launch.part == "test student":
        raise SignInError("The link works. A test student gets no account, so that they stay out of the class's marks.")
    if launch.part == "other":
        raise SignInError("The course site says that you are neither a student nor an instructor of this course.")
    if launch.part != "student":
        # In a transaction of its own, as the link must be noted even if they cannot sign in.
        with home.db.write() as session:
            _note_link(session, _site(session, site_id), launch)
    with home.db.write() as session:
        site = _site(session, site_id)
        link = _link(session, site, launch)
        assignment = session.get(Assignment, link.assignment_id) if link and link.assignment_id else None
        is_admitted, terms = bool(link and link.course.admitted), registration_of(site)
        if launch.part != "student" and not (is_admitted and terms.instructors != "none"):
            return Landing(None, assignment.name if assignment else None)
        if launch.part == "student" and not (link and assignment and is_admitted):
            raise SignInError("This link is not tied to an assignment yet. Ask your instructor to follow it first.")
        trusted = Identity(student_id=launch.said.student_id, email=launch.said.email if terms.trust_email else "")
        login = arrive(
            session, home.site, Arrival(site.key, launch.subject, trusted, launch.said, True, holder_id=holder_id)
        )
        if launch.part != "student":
            _give_role(login, organiser=launch.part == "instructor" and terms.instructors == "organiser")
        elif link and assignment:
            _note_addresses(link, launch)
            session.merge(CourseStudent(course_id=link.course_id, person_id=login.person_id, subject=launch.subject))
            if not assignment.put_away:
                add_students(session, assignment.id, [login.person_id])
        return Landing(login.person.label, assignment.name if assignment else None)


def _site(session: Session, site_id: int) -> CourseSite:
    if (site := session.get(CourseSite, site_id)) is None:
        raise SignInError("This course site is no longer registered.")
    return site


def _link(session: Session, site: CourseSite, launch: Launch) -> CourseLink | None:
    own = (Course.site_id == site.id, Course.outside_id == launch.course_id, CourseLink.outside_id == launch.link_id)
    return session.scalar(select(CourseLink).join(Course).where(*own))


def _note_link(session: Session, site: CourseSite, launch: Launch) -> None:
    if (link := _link(session, site, launch)) is None:
        course = session.scalar(select(Course).filter_by(site_id=site.id, outside_id=launch.course_id))
        course = course or Course(site=site, outside_id=launch.course_id, title=launch.course_id)
        session.add(link := CourseLink(course=course, outside_id=launch.link_id, title=launch.link_id))
    _note_addresses(link, launch)


def _note_addresses(link: CourseLink, launch: Launch) -> None:
    """Not every launch has them all."""
    course = link.course
    course.title, course.roster_url = launch.course_title or course.title, launch.roster_url or course.roster_url
    link.title, link.column_url = launch.link_title or link.title, launch.column_url or link.column_url
    link.columns_url = launch.columns_url or link.columns_url


def _give_role(login: Login, *, organiser: bool) -> None:
    """A role that the organiser gave by hand stays as it is."""
    user = login.person.user
    if user and (login.gave_role or not (user.organiser or user.assistant)):
        user.organiser, user.assistant, login.gave_role = organiser, not organiser, True
