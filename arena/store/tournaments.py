"""Tables for tournaments. Their results are ordinary matches, which carry the tournament's id."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, ForeignKeyConstraint, Index, select
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from arena.store.base import Base, now
from arena.store.bots import Ladder, Version
from arena.store.people import Person, Team


class TournamentState(StrEnum):
    OPEN = "open"
    """It grades an assignment, and has no entries yet."""
    PRACTICE = "practice"
    """It holds an assignment's checks and practice matches. It is never listed, and never ends."""
    BUILDING = "building"
    CHECKING = "checking"
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"


class Tournament(Base):
    __tablename__ = "tournaments"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    plan: Mapped[dict[str, Any]]
    # Every shuffle and draw comes from it, one way. It is never shown.
    seed: Mapped[str]
    ladder_id: Mapped[int | None] = mapped_column(ForeignKey("ladders.id"))
    state: Mapped[TournamentState] = mapped_column(default=TournamentState.BUILDING, index=True)
    reason: Mapped[str | None]
    round: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)
    ended_at: Mapped[datetime | None]
    # Who may see what follows from these three; see arena.service.visibility.
    published: Mapped[bool] = mapped_column(default=False)
    deals_released: Mapped[bool] = mapped_column(default=False)
    held: Mapped[bool] = mapped_column(default=False)
    deals_released_at: Mapped[datetime | None]
    # The organiser asked for the names in a course site's files to be published too.
    names_public: Mapped[bool] = mapped_column(default=False)
    # What the presenter has on show; see arena.service.tournaments.steps.
    step: Mapped[str | None]
    # Hashes of the cells that were filled in sheets; see arena.service.course.filling.
    filled_cells: Mapped[list[Any] | None] = mapped_column(deferred=True)
    # The deals that the organiser wants shown, each as [match id, leg, deal], counted from 1.
    chosen_deals: Mapped[list[Any] | None]
    # The matches that every entry of a gauntlet plays, once that is known.
    shared_matches: Mapped[int | None]
    # The end of the match ids that a held knockout has set aside.
    last_reserved_match: Mapped[int | None]
    # The marking scheme, as lines of KEY=VALUE.
    marks: Mapped[list[Any] | None]

    ladder: Mapped[Ladder | None] = relationship()
    entries: Mapped[list["TournamentEntry"]] = relationship(order_by="TournamentEntry.position")


UNDER_WAY = Tournament.state.in_((TournamentState.BUILDING, TournamentState.CHECKING, TournamentState.RUNNING))


class Revision(Base):
    """It rises when a tournament's report or draw may have changed. Only arena.store.migrations.triggers writes it."""

    __tablename__ = "revisions"

    tournament_id: Mapped[int] = mapped_column(
        ForeignKey("tournaments.id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    number: Mapped[int] = mapped_column(BigInteger)


def revision_of(session: Session, tournament_id: int) -> int:
    return session.scalar(select(Revision.number).where(Revision.tournament_id == tournament_id)) or 0


class TournamentEntry(Base):
    """A frozen version, or a submission that could not even be read. It plays unless it has a `problem`."""

    __tablename__ = "tournament_entries"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    # From 0, best seed first. A gauntlet's reference bots come next, and then any entry that was added later.
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    # The name that a course site's file gave it. When the tournament is published, `name` becomes a number.
    private_name: Mapped[str | None]
    # What its file was called, which stands for an owner who has no name in the arena.
    file_name: Mapped[str | None]
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"))
    # What the course site or the staff said. `sent_at` outweighs it, and the staff's own `days_late` outweighs both.
    late: Mapped[bool] = mapped_column(default=False)
    sent_at: Mapped[datetime | None]
    days_late: Mapped[int | None]
    # It has played all that it is to play, though others may not have.
    graded: Mapped[bool] = mapped_column(default=False)
    reference: Mapped[bool] = mapped_column(default=False)
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"), index=True)
    problem: Mapped[str | None]
    # Why it has no rank. Its results are kept, and still count for the others.
    disqualified: Mapped[str | None]
    # What others than the staff and its people are told of that.
    public_reason: Mapped[str | None]

    version: Mapped[Version | None] = relationship(lazy="selectin")
    team: Mapped[Team | None] = relationship()
    people: Mapped[list["EntryPerson"]] = relationship(cascade="all, delete-orphan", order_by="EntryPerson.id")

    @property
    def person_ids(self) -> set[int]:
        return {each.person_id for each in self.people if each.person_id is not None}

    @property
    def account(self) -> str | None:
        """The name of its team, or of its first person who has an account. It is only for display."""
        users = (each.person.user.name for each in self.people if each.person and each.person.user)
        return self.team.name if self.team else next(users, None)

    @property
    def owner(self) -> str | None:
        handles = (each.person.handle for each in self.people if each.person and each.person.handle)
        return self.account or next(handles, self.file_name)


class EntryPerson(Base):
    """One of the people whose work an entry is, and who get its mark. With no `person`, the organiser is asked."""

    __tablename__ = "entry_people"
    __table_args__ = (
        ForeignKeyConstraint(
            ["tournament_id", "position"], ["tournament_entries.tournament_id", "tournament_entries.position"]
        ),
        Index(None, "tournament_id", "position"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int]
    position: Mapped[int]
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"), index=True)
    # What the file said of them, as an arena.service.course.identity.Identity.
    said: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # Only their name fitted the file, so a sheet that shows a namesake puts it in doubt.
    by_name: Mapped[bool] = mapped_column(default=False)

    person: Mapped[Person | None] = relationship()


class ScheduledMatch(Base):
    """A match that a tournament needs. After a fault it is played again, so it may take more than one job."""

    __tablename__ = "fixtures"
    __table_args__ = (Index(None, "tournament_id", "match_id", "job_id", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"))
    # Round 0 is each entry's validation match.
    round: Mapped[int]
    table: Mapped[int] = mapped_column("table_number")
    number: Mapped[int]
    # Entries' positions clockwise, with null for a house bot.
    lineup: Mapped[list[Any]]
    # The seats that faulted or were disabled, and that a house bot has taken over.
    forfeits: Mapped[list[Any]] = mapped_column(default=list)
    job_id: Mapped[int | None]
    # The match that settled it.
    match_id: Mapped[int | None] = mapped_column(ForeignKey("matches.id"), index=True)


class Secret(Base):
    """A random value that only this arena knows. It is a row, so that backups keep it."""

    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
