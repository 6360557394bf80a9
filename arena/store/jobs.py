"""Tables for the work that is still to do, and for the schedulers that hand it out."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from arena.store.base import Base, now
from arena.store.matches import Purpose


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    ABANDONED = "abandoned"


class Job(Base):
    """A build, a match or a review. The transaction that records its outcome deletes it, so none counts twice."""

    __tablename__ = "jobs"
    # SQLite would otherwise give a deleted job's id to the next one, and a late result would find the wrong job.
    __table_args__ = (Index(None, "state", "purpose", "id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    purpose: Mapped[Purpose]
    state: Mapped[JobState] = mapped_column(default=JobState.QUEUED)
    task: Mapped[dict[str, Any]]
    # [version id, entry id or null] for each entrant of a match.
    seats: Mapped[list[Any]] = mapped_column(default=list)
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"), index=True)
    entry_id: Mapped[int | None] = mapped_column(ForeignKey("entries.id"), index=True)
    ladder_id: Mapped[int | None] = mapped_column(ForeignKey("ladders.id"))
    tournament_id: Mapped[int | None] = mapped_column(index=True)
    slot: Mapped[str | None]
    # A tournament schedules its own validation matches.
    validates: Mapped[bool] = mapped_column(default=False)
    # The id that its match is to have; see arena.service.scheduling.match_ids.
    reserved_match: Mapped[int | None]
    secret: Mapped[bool] = mapped_column(default=False)
    requested_by: Mapped[str | None]

    runner_id: Mapped[str | None]
    started_at: Mapped[datetime | None]
    voids: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]

    @property
    def listed_as(self) -> Purpose:
        return Purpose.VALIDATION if self.validates else self.purpose


PENDING = Job.state.in_((JobState.QUEUED, JobState.RUNNING))


class Runner(Base):
    """A running scheduler."""

    __tablename__ = "runners"

    id: Mapped[str] = mapped_column(primary_key=True)
    capacity: Mapped[int]
    # Why it is paused: for the organiser, and in words for anyone.
    paused_reason: Mapped[str | None]
    paused_cause: Mapped[str | None]
    started_at: Mapped[datetime] = mapped_column(default=now)
