"""Tables for bots, their versions, and their places on ladders."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, ForeignKey, Index, Text, UniqueConstraint, cast, func, select
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from arena.records.owner import Owner
from arena.records.text import distinct_lines
from arena.store.accounts import User
from arena.store.base import Base, now
from arena.store.people import Person, Team


class Bot(Base):
    __tablename__ = "bots"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    # The name without case, so that `Ada` cannot pose as `ada`.
    key: Mapped[str] = mapped_column(unique=True)
    # At most one is set: who may change the bot and upload to it. Each version records who may read it.
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"), index=True)
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"), index=True)
    _owner: Mapped[str | None] = column_property(
        func.coalesce(
            select(Team.name).where(Team.id == team_id).correlate_except(Team).scalar_subquery(),
            select(func.coalesce(User.name, func.nullif(Person.handle, "")))
            .outerjoin_from(Person, User)
            .where(Person.id == person_id)
            .correlate_except(Person, User)
            .scalar_subquery(),
        )
    )
    house: Mapped[bool] = mapped_column(default=False)
    disabled_reason: Mapped[str | None]
    # The tournament that it was handed in to as a file. It is as private as that tournament.
    tournament_id: Mapped[int | None]

    versions: Mapped[list["Version"]] = relationship(back_populates="bot", order_by="Version.number")

    @property
    def owner(self) -> str | None:
        """Its owner's public name, which is only for display."""
        return self._owner

    @property
    def owned_by(self) -> Owner:
        return Owner(self.person_id, self.team_id)

    @owned_by.setter
    def owned_by(self, owner: Owner) -> None:
        self.person_id, self.team_id = owner.person_id, owner.team_id

    @property
    def owner_key(self) -> str | None:
        return self.owned_by.key


OWNER_KEY: ColumnElement[str | None] = func.coalesce(
    "team:" + cast(Bot.team_id, Text), "person:" + cast(Bot.person_id, Text)
)
"""`Bot.owner_key`, for a query."""


class Version(Base):
    """One upload. It is waiting for its build until it has a `program` or a `failure`."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("bot_id", "number"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    number: Mapped[int]
    digest: Mapped[str] = mapped_column(index=True)
    size: Mapped[int] = mapped_column(BigInteger)
    received_at: Mapped[datetime] = mapped_column(default=now)
    # Who sent it, if they were signed in, and the team that it was for.
    sender_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"), index=True)
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"), index=True)
    program: Mapped[dict[str, Any] | None]
    failure: Mapped[str | None]
    build_log: Mapped[str] = mapped_column(default="", deferred=True)
    # What its packing and its build found amiss, for its authors.
    warnings: Mapped[list[Any]] = mapped_column(default=list, deferred=True)
    retired_at: Mapped[datetime | None]
    # When retention removed its bundle and artifact. It can then no longer play.
    removed_at: Mapped[datetime | None]
    # The workers' time that it has lately cost for each deal; see arena.service.scheduling.slow_bots.
    deal_seconds: Mapped[float] = mapped_column(default=0.0, index=True)
    # Its authors are not known, and the organiser is asked for them.
    in_doubt: Mapped[bool] = mapped_column(default=False)

    bot: Mapped[Bot] = relationship(back_populates="versions")
    authors: Mapped[list["Author"]] = relationship(cascade="all, delete-orphan", order_by="Author.person_id")

    @property
    def person_ids(self) -> set[int]:
        return {author.person_id for author in self.authors}

    def add_warnings(self, warnings: Iterable[str]) -> None:
        self.warnings = list(distinct_lines([*(self.warnings or ()), *warnings]))


class Author(Base):
    """One of the people that a version was uploaded for, at that moment. A later change of team does not touch it."""

    __tablename__ = "authors"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True, index=True)


class LadderState(StrEnum):
    OPEN = "open"
    CLOSING = "closing"
    CLOSED = "closed"


class Ladder(Base):
    __tablename__ = "ladders"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    rules: Mapped[dict[str, Any]]
    # Only the limits that differ from the arena's settings.
    limits: Mapped[dict[str, Any]]
    deals: Mapped[int]
    mirror: Mapped[bool]
    # Its rated matches may have more deals than `deals`, going by `deal_ms`: the CPU time that a deal has lately cost.
    auto_deals: Mapped[bool] = mapped_column(default=False)
    deal_ms: Mapped[float | None]
    rating_system: Mapped[str]
    # The organiser chose it for this ladder, so it does not follow the settings.
    own_rating_system: Mapped[bool] = mapped_column(default=False)
    # The changes since its ratings were last worked out from the start; see arena.service.scheduling.rebuilding.
    rebuilds_due: Mapped[int] = mapped_column(default=0)
    state: Mapped[LadderState] = mapped_column(default=LadderState.OPEN)
    deadline: Mapped[datetime | None]
    time_zone: Mapped[str | None]
    # When the organiser began to close it.
    locked_at: Mapped[datetime | None]
    # It is an assignment's practice ladder, which only its students and the staff can see.
    for_class: Mapped[bool] = mapped_column(default=False)
    min_matches: Mapped[int] = mapped_column(default=0)
    matches: Mapped[int] = mapped_column(default=0)
    # How well its ratings have foretold its results; see arena.ranking.calibration.
    claimed: Mapped[float] = mapped_column(default=0.0)
    shown: Mapped[float] = mapped_column(default=0.0)


class Extension(Base):
    """A later deadline on one ladder, for one person or team."""

    __tablename__ = "extensions"

    id: Mapped[int] = mapped_column(primary_key=True)
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), index=True)
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"))
    deadline: Mapped[datetime]

    ladder: Mapped[Ladder] = relationship()


class EntryState(StrEnum):
    VALIDATING = "validating"
    FAILED = "failed"
    ACTIVE = "active"
    BENCHED = "benched"
    DISABLED = "disabled"
    REPLACED = "replaced"
    WITHDRAWN = "withdrawn"


class Entry(Base):
    """One run of a version on a ladder. A rollback makes a new entry, and so is placed afresh."""

    __tablename__ = "entries"
    __table_args__ = (
        Index(None, "ladder_id", "listed", "score", "mu", "sigma"),
        Index(None, "state", "ladder_id", "mu"),
        Index(None, "state", "ladder_id", "matches"),
        Index(None, "bot_id", "ladder_id"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"))
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    state: Mapped[EntryState]
    reason: Mapped[str | None]
    # It holds the bot's place on the leaderboard, which a replaced entry does until its successor is placed.
    listed: Mapped[bool] = mapped_column(default=False)
    changed_at: Mapped[datetime] = mapped_column(default=now)
    # The organiser who entered it after its owner's deadline.
    late_by: Mapped[str | None]
    # Why the bot has no rank here and does not play. All of its entries on the ladder say the same.
    disqualified: Mapped[str | None]
    # What others than the staff and its owner are told of that.
    public_reason: Mapped[str | None]
    # The organiser annulled this bot's matches, and not merely some that it sat in.
    annulled: Mapped[bool] = mapped_column(default=False)

    # It became active after this match was recorded, from this entry's mu: all that a rebuild needs to start it again.
    joined_after: Mapped[int | None]
    predecessor_id: Mapped[int | None] = mapped_column(ForeignKey("entries.id"))
    # Faults up to this match no longer count towards the bench.
    forgiven_until: Mapped[int] = mapped_column(default=0)

    mu: Mapped[float] = mapped_column(default=0.0)
    sigma: Mapped[float] = mapped_column(default=0.0)
    score: Mapped[float] = mapped_column(default=0.0)
    matches: Mapped[int] = mapped_column(default=0)
    faults: Mapped[int] = mapped_column(default=0)
    deals: Mapped[int] = mapped_column(default=0)
    points: Mapped[int] = mapped_column(default=0)
    presidents: Mapped[int] = mapped_column(default=0)
    scums: Mapped[int] = mapped_column(default=0)

    ladder: Mapped[Ladder] = relationship()
    bot: Mapped[Bot] = relationship()
    version: Mapped[Version] = relationship()
