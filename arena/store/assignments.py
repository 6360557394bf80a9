"""Tables for assignments. Each adds to the tournament that grades it, which has its name, rules and marking scheme."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, LargeBinary
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.base import Base, now
from arena.store.bots import Version
from arena.store.people import Person
from arena.store.tournaments import Tournament


class Assignment(Base):
    __tablename__ = "assignments"

    id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True, autoincrement=False)
    # The gauntlet in which hand-ins are checked and practise. Without one, it takes only what the staff enter.
    practice_id: Mapped[int | None] = mapped_column(ForeignKey("tournaments.id"), index=True)
    text: Mapped[str] = mapped_column(default="")
    deadline: Mapped[datetime | None]
    time_zone: Mapped[str | None]
    # For how many days after a student's deadline they may still hand in.
    late_days: Mapped[int] = mapped_column(default=0)
    teams: Mapped[bool] = mapped_column(default=True)
    practice_a_day: Mapped[int] = mapped_column(default=0)
    handout_name: Mapped[str | None]
    handout: Mapped[bytes | None] = mapped_column(LargeBinary, deferred=True)
    grade_at_deadline: Mapped[bool] = mapped_column(default=False)
    grading: Mapped[bool] = mapped_column(default=False)
    # Which hand-ins count may have changed since they were last entered in the tournament.
    has_news: Mapped[bool] = mapped_column(default=False)
    released_at: Mapped[datetime | None]
    # Its deals are to be released once nobody can hand in.
    show_matches: Mapped[bool] = mapped_column(default=False)
    # It began as a tournament, of which a student with no entry knows nothing.
    entrants_only: Mapped[bool] = mapped_column(default=False)
    put_away: Mapped[bool] = mapped_column(default=False)

    tournament: Mapped[Tournament] = relationship(foreign_keys=[id], lazy="joined", innerjoin=True)
    practice: Mapped[Tournament | None] = relationship(foreign_keys=[practice_id])

    @property
    def name(self) -> str:
        return self.tournament.name


class _OfStudent(Base):
    """Each fact has a table of its own, so that merging two people keeps the facts of both."""

    __abstract__ = True

    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"), primary_key=True, sort_order=-2)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True, index=True, sort_order=-1)


class Enrolment(_OfStudent):
    __tablename__ = "enrolments"

    # They were named or have handed in, so no roster takes them out.
    fixed: Mapped[bool] = mapped_column(default=False)
    # The marks are released, but their extension lets them hand in until then, so they see no new result.
    withheld_until: Mapped[datetime | None] = mapped_column(index=True)


class OwnDeadline(_OfStudent):
    __tablename__ = "own_deadlines"

    deadline: Mapped[datetime]


class SetMark(_OfStudent):
    """It takes the place of whatever grading gives. With no `mark`, the student is excused."""

    __tablename__ = "set_marks"

    mark: Mapped[str | None]
    reason: Mapped[str]


class Choice(_OfStudent):
    """An earlier hand-in that counts as if it had been sent `at` this moment, though it is no later for that."""

    __tablename__ = "choices"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    at: Mapped[datetime]


class ShownMark(_OfStudent):
    """What the student was last shown. It stands while a new entry of theirs is graded."""

    __tablename__ = "shown_marks"

    mark: Mapped[str | None]
    excused: Mapped[bool]
    working: Mapped[str]


class RemarkKind(StrEnum):
    COMMENT = "comment"
    REQUEST = "request"
    ANSWER = "answer"
    CHANGE = "change"


class Remark(Base):
    """A line of what passes between one student and the staff about a mark."""

    __tablename__ = "remarks"
    __table_args__ = (Index(None, "assignment_id", "person_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"))
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    author_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"), index=True)
    kind: Mapped[RemarkKind]
    text: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)

    author: Mapped[Person | None] = relationship(foreign_keys=[author_id])


class HandInStage(StrEnum):
    BUILDING = "building"
    CHECKING = "checking"
    PRACTISING = "practising"
    DONE = "done"


class HandIn(Base):
    """Its version records when it came, who sent it and whom it was for."""

    __tablename__ = "hand_ins"

    id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True, autoincrement=False)
    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"), index=True)
    # Its entry in the practice gauntlet.
    position: Mapped[int]
    file_name: Mapped[str]
    stage: Mapped[HandInStage] = mapped_column(default=HandInStage.BUILDING, index=True)
    # Why it failed its check.
    problem: Mapped[str | None]
    # It was within the quota for a practice score.
    practises: Mapped[bool]
    score: Mapped[float | None]
    low: Mapped[float | None]
    high: Mapped[float | None]
    faults: Mapped[int] = mapped_column(default=0)

    version: Mapped[Version] = relationship(lazy="joined", innerjoin=True)

    @property
    def checked(self) -> bool:
        return self.stage in (HandInStage.PRACTISING, HandInStage.DONE)


PER_STUDENT = (Enrolment, OwnDeadline, SetMark, Choice, ShownMark, Remark)
