"""Tables for the history: who did what, when and to whom."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.base import Base, now


class Event(Base):
    __tablename__ = "events"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    action: Mapped[str]
    # Their name at the time. None is whoever runs commands on the arena's own machine.
    actor: Mapped[str | None]
    actor_id: Mapped[int | None] = mapped_column(index=True)
    subject: Mapped[str | None]
    old: Mapped[dict[str, Any]]
    new: Mapped[dict[str, Any]]

    people: Mapped[list["EventPerson"]] = relationship(cascade="all, delete-orphan")


class EventPerson(Base):
    """A person whom an event's subject or values tell of."""

    __tablename__ = "event_people"

    event_id: Mapped[int] = mapped_column(ForeignKey("events.id"), primary_key=True)
    person_id: Mapped[int] = mapped_column(primary_key=True, index=True)
