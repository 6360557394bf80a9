"""Sends released marks to gradebooks. A mark is due for as long as the site is not known to have it."""

import logging
import math
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from urllib.parse import urlencode

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service.course.enrolment import students_of
from arena.service.home import Home
from arena.service.lti.calls import RefusedError, SiteClient
from arena.service.lti.keys import signing_key
from arena.service.lti.sites import registration_of
from arena.service.sign_in.arrivals import UnreachableError
from arena.service.tournaments.marks.releasing import Released, released_marks
from arena.store.assignments import Assignment
from arena.store.base import now
from arena.store.sign_in import Course, CourseLink, CourseStudent, SentMark

_SERVICE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
_SCORE_TYPE = "application/vnd.ims.lis.v1.score+json"
_COLUMNS_TYPE = "application/vnd.ims.lis.v2.lineitemcontainer+json"
# Moodle refuses a second score for a student within the same second.
_LEAST_GAP = timedelta(seconds=1)
_FIRST_RETRY, _LONGEST_RETRY = timedelta(seconds=30), timedelta(hours=6)

State = Literal["no mark", "waiting", "sent", "failed", "cannot be sent"]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Delivery:
    """One student's mark on its way."""

    person_id: int
    state: State
    mark: str | None = None
    remark: str | None = None
    subject: str = ""
    due_at: datetime | None = None


def deliveries(session: Session, link: CourseLink) -> list[Delivery]:
    if link.assignment_id is None:
        return []
    assignment = session.get_one(Assignment, link.assignment_id)
    enrolled = select(CourseStudent.person_id, CourseStudent.subject).filter_by(course_id=link.course_id)
    subjects, marks = dict(session.execute(enrolled).all()), released_marks(session, assignment)
    sent = {each.person_id: each for each in session.scalars(select(SentMark).filter_by(link_id=link.id))}
    # An assignment can have a link in each of several courses.
    others = select(CourseLink.course_id).where(CourseLink.assignment_id == assignment.id)
    elsewhere = set(session.scalars(select(CourseStudent.person_id).where(CourseStudent.course_id.in_(others))))
    people = subjects.keys() | (students_of(session, assignment) - elsewhere)
    return [_delivery(link, each, subjects.get(each), marks.get(each), sent.get(each)) for each in sorted(people)]


def _delivery(
    link: CourseLink, person_id: int, subject: str | None, released: Released | None, sent: SentMark | None
) -> Delivery:
    # Sending no score would erase the site's.
    stays = f"The site keeps the {sent.accepted} that it has." if sent and sent.accepted else None
    if released is None:
        return Delivery(person_id, "no mark", remark=stays)
    if problem := _why_not(link, subject, released):
        return Delivery(person_id, "cannot be sent", str(released), " ".join(filter(None, [problem, stays])))
    mark, value = released.mark, _value(link, released.mark)
    if sent and sent.tried == value and sent.delivered:
        return Delivery(person_id, "sent", mark)
    if sent and sent.tried == value and sent.error:
        wait = min(_FIRST_RETRY * 2 ** min(sent.failures - 1, 20), _LONGEST_RETRY) if sent.failures else _LEAST_GAP
        return Delivery(person_id, "failed", mark, sent.error, subject or "", sent.tried_at + wait)
    return Delivery(person_id, "waiting", mark, None, subject or "", sent.tried_at + _LEAST_GAP if sent else now())


def _why_not(link: CourseLink, subject: str | None, released: Released) -> str | None:
    number = math.nan
    with suppress(ValueError):
        number = float(released.mark or "")
    if subject is None:
        return "The course site has not named this student. Import its roster."
    if released.excused:
        return "An excusal must be entered on the course site."
    if not 0 <= number <= (link.out_of or 0):
        return f"The site takes only a number from 0 to {link.out_of:g}."
    return None


def _value(link: CourseLink, mark: str | None) -> str:
    return f"{mark}/{link.out_of:g}"


def send_marks(home: Home) -> None:
    """All that are due. It can be killed at any moment, and run again."""
    released = (Assignment.released_at.is_not(None), ~Assignment.put_away, Course.admitted)
    with home.db.read() as session:
        link_ids = session.scalars(select(CourseLink.id).join(Assignment).join(Course).where(*released)).all()
    for link_id in link_ids:
        due = [each for each in home.shared(_deliveries, link_id) if each.due_at and each.due_at <= now()]
        if due:
            _send_all(home, link_id, due)


def _deliveries(home: Home, link_id: int) -> list[Delivery]:
    with home.db.read() as session:
        return deliveries(session, link) if (link := session.get(CourseLink, link_id)) else []


def _send_all(home: Home, link_id: int, due: list[Delivery]) -> None:
    with home.db.read() as session:
        if (link := session.get(CourseLink, link_id)) is None:
            return
        client = SiteClient(registration_of(link.course.site), signing_key(session))
    done = 0
    with closing(client):
        try:
            url = _scores_url(client, link)
            for delivery in due:
                _send(home, client, link, url, delivery)
                done += 1
        except UnreachableError as error:
            _log.warning("Marks could not be sent, and will be sent again: %s", error)
            with home.db.write() as session:
                for delivery in due[done:]:
                    _record(session, link, delivery, str(error))


def _send(home: Home, client: SiteClient, link: CourseLink, url: str, delivery: Delivery) -> None:
    # It is noted first, since the site may take the mark though its answer never comes.
    with home.db.write() as session:
        if not _is_still_released(session, link) or (row := _row(session, link, delivery)) is None:
            return
        row.tried_at = now()
    score = {
        "userId": delivery.subject,
        "scoreGiven": float(delivery.mark or ""),
        "scoreMaximum": link.out_of,
        # With any other progress, the site would erase its grade.
        "gradingProgress": "FullyGraded",
        "activityProgress": "Completed",
        "timestamp": row.tried_at.isoformat(timespec="milliseconds"),
        # Canvas would otherwise count this as one of the student's attempts.
        "https://canvas.instructure.com/lti/submission": {"new_submission": False},
    }
    try:
        client.post(url, f"{_SERVICE}score", _SCORE_TYPE, score)
        error = None
    except RefusedError as refusal:
        error = str(refusal)
    with home.db.write() as session:
        _record(session, link, delivery, error)


def _is_still_released(session: Session, link: CourseLink) -> bool:
    """Sending a whole class takes a while, and the marks may be taken back meanwhile."""
    return bool(session.scalar(select(Assignment.released_at).where(Assignment.id == link.assignment_id)))


def _row(session: Session, link: CourseLink, delivery: Delivery) -> SentMark | None:
    """None if the link has been changed or the student erased meanwhile."""
    same = select(CourseLink.id).filter_by(id=link.id, assignment_id=link.assignment_id, out_of=link.out_of)
    if not (session.scalar(same) and session.get(CourseStudent, (link.course_id, delivery.person_id))):
        return None
    value = _value(link, delivery.mark)
    if (row := session.get(SentMark, (link.id, delivery.person_id))) is None:
        session.add(row := SentMark(link_id=link.id, person_id=delivery.person_id, tried="", tried_at=now()))
    if row.tried != value:
        row.tried, row.delivered, row.failures, row.error = value, False, 0, None
    return row


def _record(session: Session, link: CourseLink, delivery: Delivery, error: str | None) -> None:
    if row := _row(session, link, delivery):
        row.error, row.failures = error, row.failures + 1 if error else 0
        row.delivered, row.tried_at = not error, now() if error else row.tried_at
        row.accepted = row.accepted if error else delivery.mark


def _scores_url(client: SiteClient, link: CourseLink) -> str:
    """Moodle's columns have a query, which must stay at the end."""
    path, mark, query = (link.column_url or _looked_up_column(client, link)).partition("?")
    return f"{path.rstrip('/')}/scores{mark}{query}"


def _looked_up_column(client: SiteClient, link: CourseLink) -> str:
    found = []
    if link.columns_url:
        url = (
            link.columns_url
            + ("&" if "?" in link.columns_url else "?")
            + urlencode({"resource_link_id": link.outside_id})
        )
        pages = client.pages(url, f"{_SERVICE}lineitem.readonly", _COLUMNS_TYPE)
        columns = (each for page in pages if isinstance(page, list) for each in page if isinstance(each, dict))
        found = [each.get("id") for each in columns if each.get("resourceLinkId") == link.outside_id]
    if len(found) != 1 or not isinstance(found[0], str):
        raise UnreachableError("This link has no single column in the gradebook. Give it points there, and follow it.")
    return found[0]
