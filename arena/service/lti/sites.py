"""The course sites that the organiser has registered, and the courses on them that are let in."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.records.base import Record
from arena.records.errors import ArenaError, NotFoundError
from arena.service.access import Actor
from arena.service.accounts.links import site_link
from arena.service.actions import Role, action, note
from arena.service.home import Home
from arena.service.lti.keys import new_key
from arena.service.sign_in.settings import SafeAddress
from arena.service.views import ApiModel
from arena.store.accounts import User
from arena.store.base import LARGEST_ID
from arena.store.sign_in import Course, CourseLink, CourseSite, CourseStudent, Login, SentMark, SigningKey

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
InstructorRole = Literal["none", "assistant", "organiser"]


class Registration(Record):
    address: SafeAddress = Field(description="Where its users open it")
    issuer: _Text = Field(description="Moodle calls it the platform ID")
    client_id: _Text
    deployments: list[_Text] = Field(min_length=1, max_length=100, description="The deployment ids")
    auth_url: SafeAddress = Field(description="Its address for authentication requests")
    token_url: SafeAddress = Field(description="Its address for access tokens")
    keys_url: SafeAddress = Field(description="The address of its public keys")
    instructors: InstructorRole = Field(default="none", description="The role of an admitted course's instructors")
    trust_email: bool = Field(default=False, description="Its users cannot give an email address that is not theirs")


class CourseView(ApiModel):
    id: int
    title: str
    admitted: bool
    has_roster: bool = Field(description="The site offers its list of members")


class SiteView(ApiModel):
    id: int
    registration: Registration
    courses: list[CourseView]


class Sites(ApiModel):
    login_url: str = Field(description="The address at which a site starts a sign-in")
    launch_url: str = Field(description="The tool's address, which is also the redirect address")
    keys_url: str = Field(description="The address of the arena's public keys")
    sites: list[SiteView]


@action("sites.list", Role.STAFF, "GET /sites")
def list_sites(home: Home, actor: Actor, site_url: str | None = None) -> Sites:
    """The registered course sites with their courses, and the arena's addresses to paste into one."""
    with home.db.read() as session:
        sites = [_view(session, site) for site in session.scalars(select(CourseSite).order_by(CourseSite.id))]
    login, launch, keys = (site_link(home, f"/lti/{path}", site_url) for path in ("login", "launch", "keys"))
    return Sites(login_url=login, launch_url=launch, keys_url=keys, sites=sites)


@action("sites.register", Role.ORGANISER, "POST /sites")
def register(home: Home, actor: Actor, registration: Registration) -> SiteView:
    """Register a course site, or change the one that has this issuer and client id."""
    actor.require_recent_sign_in()
    key = new_key()
    with home.db.write() as session:
        if session.scalar(select(SigningKey.id)) is None:
            session.add(key)
        same = sites_of(session, registration.issuer, registration.client_id)
        site, old = (same[0], same[0].registration) if same else (CourseSite(), {})
        site.registration = registration.model_dump(mode="json")
        session.add(site)
        session.flush()
        if old.get("instructors") != registration.instructors:
            _end_roles(session, site)
        note(session, registration.address, old=old, new=site.registration)
        return _view(session, site)


@action("sites.remove", Role.ORGANISER, "DELETE /sites/{site_id}")
def remove_site(home: Home, actor: Actor, site_id: int) -> None:
    """Forget a course site and its links. Its people keep their accounts and work, and its gradebook its marks."""
    with home.db.write() as session:
        if (site := session.get(CourseSite, max(0, min(site_id, LARGEST_ID)))) is None:
            raise NotFoundError(f"There is no course site {site_id}.")
        _end_roles(session, site)
        courses = select(Course.id).where(Course.site_id == site.id)
        links = select(CourseLink.id).where(CourseLink.course_id.in_(courses))
        session.execute(delete(SentMark).where(SentMark.link_id.in_(links)))
        for table in (CourseLink, CourseStudent):
            session.execute(delete(table).where(table.course_id.in_(courses)))
        session.execute(delete(Course).where(Course.site_id == site.id))
        session.execute(delete(Login).where(Login.issuer == site.key))
        note(session, site.registration["address"])
        session.delete(site)


@action("sites.admit", Role.ORGANISER, "POST /courses/{course_id}/admit")
def admit_course(home: Home, actor: Actor, course_id: int, admitted: bool = True) -> CourseView:
    """Let a course's instructors in with the role that its site allows, or shut the whole course out again."""
    with home.db.write() as session:
        course = find_course(session, course_id)
        note(session, course.title, old={"admitted": course.admitted}, new={"admitted": admitted})
        if course.admitted and not admitted:
            _end_roles(session, course.site)
        course.admitted = admitted
        return _course_view(course)


def registration_of(site: CourseSite) -> Registration:
    return Registration.model_validate(site.registration)


def sites_of(session: Session, issuer: str, client_id: str | None) -> list[CourseSite]:
    """Many schools' sites share an issuer, so only a client id as well names one."""
    every = session.scalars(select(CourseSite).order_by(CourseSite.id))
    theirs = (site for site in every if site.registration["issuer"] == issuer)
    return [site for site in theirs if client_id in (None, site.registration["client_id"])]


def find_course(session: Session, course_id: int) -> Course:
    if (course := session.get(Course, max(0, min(course_id, LARGEST_ID)))) is None:
        raise NotFoundError(f"There is no course {course_id}. One appears when an instructor follows a link from it.")
    return course


def _end_roles(session: Session, site: CourseSite) -> None:
    """Those who may still have one get it back when they next follow a link."""
    organisers = select(User.id).where(User.organiser, User.disabled_reason.is_(None)).limit(1)
    had_organiser = session.scalar(organisers) is not None
    for login in session.scalars(select(Login).where(Login.issuer == site.key, Login.gave_role)).all():
        login.gave_role = False
        if user := login.person.user:
            user.organiser = user.assistant = False
    if had_organiser and session.scalar(organisers) is None:
        raise ArenaError("This would leave no organiser. Add one with an account of the arena's own first.")


def _view(session: Session, site: CourseSite) -> SiteView:
    courses = session.scalars(select(Course).where(Course.site_id == site.id).order_by(Course.id))
    return SiteView(id=site.id, registration=registration_of(site), courses=list(map(_course_view, courses)))


def _course_view(course: Course) -> CourseView:
    return CourseView(id=course.id, title=course.title, admitted=course.admitted, has_roster=bool(course.roster_url))
