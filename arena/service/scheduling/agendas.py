"""What a scheduler may be asked to get done. It asks its agendas for a job whenever a worker is free."""

import logging
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from random import Random
from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression, exists, select
from sqlalchemy.orm import Session

from arena.service.bots.jobs import first_queued
from arena.service.home import Home
from arena.service.ladders.final import advance_closing, upload_times
from arena.service.ladders.pace import is_resting
from arena.service.scheduling.pairing import queue_ladder_match
from arena.service.scheduling.shares import Shares, half_the_workers
from arena.service.scheduling.slow_bots import SlowBots
from arena.service.settings import Settings
from arena.store.base import now
from arena.store.bots import OWNER_KEY, Bot, Entry, EntryState, Ladder, LadderState, Version
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Match, Purpose

# Users who have had about as much time as each other are served in the order in which they asked.
_USERS_TOLERANCE_SECONDS = 30.0

_log = logging.getLogger(__name__)


class Agenda(ABC):
    """One kind of work. Those that have work share the workers' time in proportion to their weights."""

    weight = 1.0

    def __init__(self, tolerance: float | None = None) -> None:
        self.shares = Shares[Any](tolerance)
        """For sharing this agenda's own time, as among users. The scheduler charges it."""

    def prepare(self, home: Home) -> None:  # noqa: B027
        """Do what is too slow for the write transaction, in which the other two calls run."""

    @abstractmethod
    def next_job(self, session: Session) -> Job | None:
        """A queued job to start now: one that was waiting, or a new one."""

    @abstractmethod
    def finished(self, session: Session) -> bool:
        """Whether nothing is left to do or to wait for. It is asked only while the scheduler has no job running."""


class UsersJobs(Agenda):
    """Queued jobs that users asked for. The users share the time, and none holds more than half of the workers.

    An earlier one of `purposes` goes first. `user` gives a job's user, or null for the organiser, who has no limit.
    """

    def __init__(
        self, purposes: Sequence[Purpose], user: SQLColumnExpression[str | None], *wanted: ColumnElement[bool]
    ) -> None:
        super().__init__(_USERS_TOLERANCE_SECONDS)
        self._purposes = purposes
        self._user = user
        self._pending = (PENDING, Job.purpose.in_(purposes), Job.tournament_id.is_(None), *wanted)

    def next_job(self, session: Session) -> Job | None:
        rows = session.execute(select(Job.id, Job.purpose, Job.state, self._user).where(*self._pending)).all()
        running = Counter[str | None](
            user for _, _, state, user in rows if state == JobState.RUNNING and user is not None
        )
        most = half_the_workers(session) if running else 1
        first: dict[str | None, int] = {}
        for job_id, _, state, user in sorted(rows, key=lambda row: (self._purposes.index(row.purpose), row.id)):
            if state == JobState.QUEUED and running[user] < most:
                first.setdefault(user, job_id)
        return self.shares.next_job(dict.fromkeys(first, 1.0), lambda user: self._ready(session, first[user]))

    def finished(self, session: Session) -> bool:
        return not session.scalar(select(exists().where(*self._pending)))

    def _ready(self, session: Session, job_id: int) -> Job | None:
        """A user's first job, unless it has to wait."""
        return session.get_one(Job, job_id)


class Requests(UsersJobs):
    """The builds and validations of uploads, or just those of some versions. By default they go ahead of all else."""

    def __init__(self, version_ids: Collection[int] | None = None, weight: float = math.inf) -> None:
        owner = select(OWNER_KEY).join_from(Bot, Version).where(Version.id == Job.version_id).scalar_subquery()
        wanted = [] if version_ids is None else [Job.version_id.in_(version_ids)]
        # A validation goes ahead of a build, so that in a rush of uploads the first ones get their answer first.
        super().__init__((Purpose.VALIDATION, Purpose.BUILD), owner, *wanted)
        self.weight = weight


class Challenges(UsersJobs):
    def __init__(self, *only_jobs: int) -> None:
        wanted = [Job.id.in_(only_jobs)] if only_jobs else []
        super().__init__((Purpose.CHALLENGE,), Job.requested_by, *wanted)

    def _ready(self, session: Session, job_id: int) -> Job | None:
        job = session.get_one(Job, job_id)
        slow = SlowBots(session, session.get_one(Ladder, job.ladder_id))
        return None if slow.are_in(job) and slow.must_wait() else job


class Reviews(UsersJobs):
    weight = 0.25

    def __init__(self) -> None:
        super().__init__((Purpose.REVIEW,), Job.requested_by)


class Forever(Agenda):
    """Keeps a scheduler waiting for work that is yet to come."""

    def next_job(self, session: Session) -> Job | None:
        return None

    def finished(self, session: Session) -> bool:
        return False


class LadderPlay(Agenda):
    """Rated matches on one ladder, or on all, until `matches` are played or nobody is left to play.

    A settled ladder rests, unless a number of matches was asked for. Ladders share the time equally, and in each
    the matches of its slow bots have a share of their own.
    """

    def __init__(self, settings: Settings, ladder: str | None = None, matches: int | None = None) -> None:
        super().__init__()
        self.played = self.abandoned = 0
        self._settings = settings
        self._chosen = [] if ladder is None else [Ladder.name == ladder]
        self._matches = matches
        self._unfinished: set[int] = set()
        self._resting: set[int] = set()
        self._rng = Random()
        self._since = now()
        self._unstored: list[datetime] = []

    def prepare(self, home: Home) -> None:
        self._unstored = upload_times(home)

    def next_job(self, session: Session) -> Job | None:
        self._count_played(session)
        if job := first_queued(session, Job.id.in_(self._unfinished)):
            return job
        if self._matches is not None and self.played + len(self._unfinished) >= self._matches:
            return None
        ladders = {ladder.id: ladder for ladder in self._ladders(session)}
        slow = {ladder_id: SlowBots(session, ladder) for ladder_id, ladder in ladders.items()}
        # Each party is a ladder's id, and whether its tables are the slow ones.
        weights = {(each, False): 1 - slow[each].share for each in ladders}
        weights |= {(each, True): slow[each].share for each in ladders if slow[each].share}

        def job_of(party: tuple[int, bool]) -> Job | None:
            ladder_id, with_slow = party
            left = first_queued(session, Job.purpose == Purpose.LADDER, Job.ladder_id == ladder_id)
            return left or self._new_match(session, ladders[ladder_id], slow[ladder_id], with_slow)

        if job := self.shares.next_job(weights, job_of):
            self._unfinished.add(job.id)
        return job

    def finished(self, session: Session) -> bool:
        self._count_played(session)
        ladder_ids = [ladder.id for ladder in self._ladders(session)]
        if self._matches is not None and self.played >= self._matches:
            return True
        running = exists().where(PENDING, Job.purpose == Purpose.LADDER, Job.ladder_id.in_(ladder_ids))
        coming = exists().where(Entry.state == EntryState.VALIDATING, Entry.ladder_id.in_(ladder_ids))
        return not session.scalar(select(running | coming))

    def _new_match(self, session: Session, ladder: Ladder, slow: SlowBots, with_slow: bool) -> Job | None:
        rest = self._matches is None
        if rest and is_resting(session, self._settings, ladder):
            if ladder.id not in self._resting:
                _log.warning("The ladder %s is settled, so it rests until a bot or a rating changes.", ladder.name)
            self._resting.add(ladder.id)
            return None
        self._resting.discard(ladder.id)
        if with_slow and slow.must_wait():
            return None
        among, without = (slow.entry_ids, []) if with_slow else ([], slow.entry_ids)
        return queue_ladder_match(
            session, self._settings, ladder, self._rng, self._since, rest=rest, without=without, among=among
        )

    def _ladders(self, session: Session) -> list[Ladder]:
        """Those that may play, once any that is closing has been moved on."""
        running = select(Ladder).where(Ladder.state != LadderState.CLOSED, *self._chosen).order_by(Ladder.id)
        ladders = session.scalars(running).all()
        for ladder in ladders:
            if ladder.state == LadderState.CLOSING:
                advance_closing(session, ladder, self._unstored)
        return [ladder for ladder in ladders if ladder.state != LadderState.CLOSED]

    def _count_played(self, session: Session) -> None:
        if self._unfinished:
            self.played += len(session.scalars(select(Match.id).where(Match.job_id.in_(self._unfinished))).all())
            left = session.execute(select(Job.id, Job.state).where(Job.id.in_(self._unfinished))).all()
            self._unfinished = {job_id for job_id, state in left if state != JobState.ABANDONED}
            self.abandoned += len(left) - len(self._unfinished)
