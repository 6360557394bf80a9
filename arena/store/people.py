"""Tables for people and teams. Work points to them by id, and a name is only for display."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.accounts import User
from arena.store.base import Base


class Team(Base):
    """Its name can change, and a later team can have the same one."""

    __tablename__ = "teams"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    key: Mapped[str] = mapped_column(index=True)

    members: Mapped[list["Person"]] = relationship(back_populates="team", order_by="Person.id")


class Person(Base):
    """Every account has one. So has a student who is known only from a file, and an owner whom the organiser named."""

    __tablename__ = "people"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), unique=True)
    # The team that their new bots go to. What they did in earlier teams is recorded with that work.
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"), index=True)
    # Their real name, from a roster or a file. It is private.
    name: Mapped[str] = mapped_column(default="")
    # What the organiser or a roster called them in this arena. A name that they chose themselves proves nothing.
    handle: Mapped[str] = mapped_column(default="")
    on_roster: Mapped[bool] = mapped_column(default=False)
    # The organiser made or invited their account, or a course site sent them. Anyone else may be a stranger.
    invited: Mapped[bool] = mapped_column(default=False)
    # When a roster last listed them.
    listed_at: Mapped[datetime | None]

    user: Mapped[User | None] = relationship(lazy="joined")
    team: Mapped[Team | None] = relationship(back_populates="members")
    outside_ids: Mapped[list["OutsideId"]] = relationship(order_by="OutsideId.id", cascade="all, delete-orphan")

    @property
    def label(self) -> str:
        """What to call them before the staff."""
        known = (self.user.name if self.user else "", self.handle, self.name)
        return next(filter(None, known), "") or next((each.value for each in self.outside_ids), f"person:{self.id}")


class OutsideId(Base):
    """An id that a university or a course site has for a person. Of several of one kind, the first is the main one."""

    __tablename__ = "outside_ids"

    id: Mapped[int] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    # A field of arena.service.course.identity.Identity.
    kind: Mapped[str]
    value: Mapped[str]
