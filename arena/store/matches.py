"""Tables for finished matches. A match that is still to be played is a job."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.base import Base, now
from arena.store.bots import Bot, Entry, Ladder, Version


class Purpose(StrEnum):
    BUILD = "build"
    VALIDATION = "validation"
    CHALLENGE = "challenge"
    TOURNAMENT = "tournament"
    LADDER = "ladder"
    REVIEW = "review"


class Match(Base):
    """Ids are given as results are recorded, which is the order of rating. A held knockout's are set aside before."""

    __tablename__ = "matches"
    __table_args__ = (
        Index(None, "ladder_id", "id"),
        Index(None, "purpose", "id"),
        Index(None, "faulted", "id"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(unique=True)
    purpose: Mapped[Purpose]
    ladder_id: Mapped[int | None] = mapped_column(ForeignKey("ladders.id"))
    tournament_id: Mapped[int | None] = mapped_column(index=True)
    slot: Mapped[str | None]
    finished_at: Mapped[datetime] = mapped_column(default=now)
    deals: Mapped[int]
    # Its length as it was planned, which says how much its points are worth.
    leg_deals: Mapped[int] = mapped_column(default=10)
    mirror: Mapped[bool] = mapped_column(default=True)
    faulted: Mapped[bool]
    annulled: Mapped[bool] = mapped_column(default=False)
    # Its shuffles will be dealt again, so nobody but the organiser may see the replay or the bots' output yet.
    secret: Mapped[bool] = mapped_column(default=False)
    # It matters only while its tournament's results are held.
    presented: Mapped[bool] = mapped_column(default=False)
    # For a rated match without a fault; see arena.ranking.by_title.
    by_title: Mapped[list[Any] | None] = mapped_column(deferred=True)

    ladder: Mapped[Ladder | None] = relationship()
    seats: Mapped[list["SeatResult"]] = relationship(back_populates="match", order_by="SeatResult.position")


class SeatResult(Base):
    """One bot's result in one match. `position` is its index in the replay's bots."""

    __tablename__ = "seats"
    __table_args__ = (Index(None, "bot_id", "match_id"), Index(None, "entry_id", "match_id"))

    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    entry_id: Mapped[int | None] = mapped_column(ForeignKey("entries.id"))
    points: Mapped[int]
    presidents: Mapped[int]
    scums: Mapped[int]
    verdict: Mapped[str | None]
    fault_leg: Mapped[int | None]
    detail: Mapped[str | None]
    # The rating after this match, if it was rated.
    mu: Mapped[float | None]
    sigma: Mapped[float | None]

    match: Mapped[Match] = relationship(back_populates="seats")
    bot: Mapped[Bot] = relationship()
    version: Mapped[Version] = relationship()
    entry: Mapped[Entry | None] = relationship()


class StoredReplay(Base):
    """Replays live in the database so that one transaction records a result, its replay and its ratings."""

    __tablename__ = "replays"

    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    data: Mapped[bytes]

    match: Mapped[Match] = relationship()


class StoredLog(Base):
    """A bot's private output and notes, as compressed JSON. A silent bot has no row."""

    __tablename__ = "logs"

    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]

    match: Mapped[Match] = relationship()
