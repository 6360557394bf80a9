"""Tables for those who sign in through a provider or a course site, and for the marks that go back to that site."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.base import Base, now
from arena.store.people import Person


class Login(Base):
    """How a provider or a course site knows a person."""

    __tablename__ = "logins"
    __table_args__ = (UniqueConstraint("issuer", "subject"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    # A provider's own, or `CourseSite.key`, as many schools' sites share one issuer.
    issuer: Mapped[str]
    subject: Mapped[str]
    # It made the account, or the account's holder connected it. Otherwise a roster tied it to the student.
    of_account: Mapped[bool] = mapped_column(default=False)
    used: Mapped[bool] = mapped_column(default=False)
    # The account's staff role came with it, and ends when the organiser stops allowing that.
    gave_role: Mapped[bool] = mapped_column(default=False)

    person: Mapped[Person] = relationship()


class SigningKey(Base):
    """The one with which the arena proves to course sites who it is."""

    __tablename__ = "signing_keys"

    id: Mapped[int] = mapped_column(primary_key=True)
    private_jwk: Mapped[dict[str, Any]]
    created_at: Mapped[datetime] = mapped_column(default=now)


class CourseSite(Base):
    __tablename__ = "course_sites"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    # An arena.service.lti.sites.Registration.
    registration: Mapped[dict[str, Any]]

    @property
    def key(self) -> str:
        return f"site:{self.id}"


class Course(Base):
    """One from which an instructor has followed a link. Anyone who teaches on the site may be able to do that."""

    __tablename__ = "courses"
    __table_args__ = (UniqueConstraint("site_id", "outside_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    site_id: Mapped[int] = mapped_column(ForeignKey("course_sites.id"))
    outside_id: Mapped[str]
    title: Mapped[str]
    roster_url: Mapped[str | None]
    # Until the organiser says so, nobody comes in from it.
    admitted: Mapped[bool] = mapped_column(default=False)

    site: Mapped[CourseSite] = relationship()


class CourseStudent(Base):
    __tablename__ = "course_students"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"), primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True, index=True)
    subject: Mapped[str]


class CourseLink(Base):
    __tablename__ = "course_links"
    __table_args__ = (UniqueConstraint("course_id", "outside_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"))
    outside_id: Mapped[str]
    title: Mapped[str]
    assignment_id: Mapped[int | None] = mapped_column(ForeignKey("assignments.id"), index=True)
    # The mark that stands for all of the site's points.
    out_of: Mapped[float | None]
    # Its column in the gradebook, and the list in which that can be looked up.
    column_url: Mapped[str | None]
    columns_url: Mapped[str | None]

    course: Mapped[Course] = relationship()


class SentMark(Base):
    """How far one student's mark has come. It is due whenever the released mark is not the one that the site has."""

    __tablename__ = "sent_marks"

    link_id: Mapped[int] = mapped_column(ForeignKey("course_links.id"), primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True, index=True)
    # What was last sent, as MARK/OUT_OF, and whether the site said that it had taken that.
    tried: Mapped[str]
    tried_at: Mapped[datetime]
    delivered: Mapped[bool] = mapped_column(default=False)
    # The last mark that it did take.
    accepted: Mapped[str | None]
    failures: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]
