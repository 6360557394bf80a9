"""Tables for workers on other hosts."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.base import Base, now
from arena.store.jobs import Job


class WorkerToken(Base):
    """Revoking one deletes it, with its workers and their leases."""

    __tablename__ = "worker_tokens"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    secret_hash: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class KnownWorker(Base):
    """One run of `arena worker`, as it last described itself."""

    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    token_id: Mapped[int] = mapped_column(ForeignKey("worker_tokens.id", ondelete="CASCADE"), index=True)
    host: Mapped[str]
    slots: Mapped[int]
    sandbox: Mapped[str]
    state: Mapped[str]
    problem: Mapped[str | None]
    # The CPU time that it needs for a fixed test.
    test_ms: Mapped[float | None]
    started_at: Mapped[datetime] = mapped_column(default=now)
    seen_at: Mapped[datetime] = mapped_column(default=now)
    done: Mapped[int] = mapped_column(default=0)
    voids: Mapped[int] = mapped_column(default=0)

    token: Mapped[WorkerToken] = relationship()


class Lease(Base):
    """A worker's hold on a job. It stays after it has ended, until the job goes, to show who has seen the seed."""

    __tablename__ = "leases"

    id: Mapped[str] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    worker_id: Mapped[str] = mapped_column(ForeignKey("workers.id", ondelete="CASCADE"), index=True)
    renewed_at: Mapped[datetime] = mapped_column(default=now)
    ended: Mapped[bool] = mapped_column(default=False)

    job: Mapped[Job] = relationship()
    worker: Mapped[KnownWorker] = relationship()
