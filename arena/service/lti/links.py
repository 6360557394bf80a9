"""Ties a course site's links to assignments, and says how far their marks have come."""

from collections import Counter
from typing import Annotated

from pydantic import Field
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.service.access import Actor
from arena.service.actions import Role, action, note
from arena.service.bots.owners import everyone
from arena.service.home import Home
from arena.service.lti.marks import State, deliveries
from arena.service.names import name_key, no_such
from arena.service.views import ApiModel
from arena.store.assignments import Assignment
from arena.store.base import LARGEST_ID
from arena.store.sign_in import CourseLink, SentMark
from arena.store.tournaments import Tournament


class LinkView(ApiModel):
    id: int
    title: str
    course_id: int
    course: str
    assignment: str | None
    out_of: float | None = Field(description="The mark that stands for all of the site's points")


class MarkState(ApiModel):
    account: str
    name: str
    mark: str | None = Field(description="As it is released")
    state: State
    remark: str | None


class LinkReport(LinkView):
    counts: dict[str, int] = Field(description="How many students are in each state")
    students: list[MarkState] = Field(description="Those who need a look come first")


@action("links.list", Role.STAFF, "GET /links")
def list_links(home: Home, actor: Actor) -> list[LinkView]:
    """The links that instructors have followed from course sites, oldest first."""
    with home.db.read() as session:
        return [_view(session, link) for link in session.scalars(select(CourseLink).order_by(CourseLink.id))]


@action("links.show", Role.STAFF, "GET /links/{link_id}")
def show_link(home: Home, actor: Actor, link_id: int) -> LinkReport:
    """A link, and how far each student's mark has come on its way to the gradebook."""
    with home.db.read() as session:
        link, people = _find(session, link_id), {person.id: person for person in everyone(session)}
        students = [
            MarkState(account=person.label, name=person.name, mark=each.mark, state=each.state, remark=each.remark)
            for each in deliveries(session, link)
            for person in [people[each.person_id]]
        ]
        students.sort(key=lambda each: (each.remark is None, name_key(each.name or each.account)))
        counts = Counter[str](each.state for each in students)
        return LinkReport(**dict(_view(session, link)), counts=counts, students=students)


@action("links.tie", Role.STAFF, "POST /links/{link_id}/tie")
def tie_link(
    home: Home,
    actor: Actor,
    link_id: int,
    assignment: str | None = None,
    out_of: Annotated[float | None, Field(gt=0, le=10**6, description="The mark that stands for full points")] = None,
) -> LinkView:
    """Make a link lead to an assignment and carry its marks back, or with no assignment stop that."""
    if assignment is not None and out_of is None:
        raise ArenaError("Say what the marks are out of, such as 100. The site scales them to its own points.")
    with home.db.write() as session:
        link = _find(session, link_id)
        if not (link.course.admitted or actor.organiser):
            raise NotAllowedError("The organiser has not admitted this course yet.")
        old = _view(session, link)
        link.assignment_id, link.out_of = (None, None) if assignment is None else (_id_of(session, assignment), out_of)
        link.course.admitted |= assignment is not None
        note(session, f"{link.course.title}: {link.title}", old=dict(old), new=dict(new := _view(session, link)))
        return new


@action("links.retry", Role.STAFF, "POST /links/{link_id}/retry")
def retry_link(home: Home, actor: Actor, link_id: int) -> None:
    """Send the marks that failed again now, and not only at their next turn."""
    with home.db.write() as session:
        link = _find(session, link_id)
        session.execute(update(SentMark).where(SentMark.link_id == link.id).values(failures=0))
        note(session, f"{link.course.title}: {link.title}")


def _find(session: Session, link_id: int) -> CourseLink:
    if (link := session.get(CourseLink, max(0, min(link_id, LARGEST_ID)))) is None:
        raise NotFoundError(f"There is no link {link_id}. One appears when an instructor follows it.")
    return link


def _id_of(session: Session, name: str) -> int:
    named = select(Tournament.id).join(Assignment, Assignment.id == Tournament.id)
    if (found := session.scalar(named.where(Tournament.key == name_key(name)))) is None:
        raise no_such("assignment", name, session.scalars(named.with_only_columns(Tournament.name)))
    return found


def _view(session: Session, link: CourseLink) -> LinkView:
    return LinkView(
        id=link.id,
        title=link.title,
        course_id=link.course_id,
        course=link.course.title,
        assignment=session.get_one(Assignment, link.assignment_id).name if link.assignment_id else None,
        out_of=link.out_of,
    )
