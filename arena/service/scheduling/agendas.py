"""What a scheduler may be asked to get done. It asks its agendas for a job whenever a worker is free."""

from collections.abc import Collection
from random import Random
from typing import Protocol

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.service.bots.jobs import first_queued
from arena.service.ladders.ladders import freeze_if_played_out
from arena.service.scheduling.pairing import queue_ladder_match
from arena.service.settings import Settings
from arena.store.base import now
from arena.store.bots import Entry, EntryState, Ladder, LadderState
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Match, Purpose

# A validation goes ahead of a build, so that in a rush of uploads the first ones get their answer first.
_REQUESTS = (Purpose.VALIDATION, Purpose.BUILD, Purpose.CHALLENGE)


class Agenda(Protocol):
    """Both calls run in the scheduler's write transaction."""

    def next_job(self, session: Session) -> Job | None:
        """A queued job to start now: one that was waiting, or a new one."""

    def finished(self, session: Session) -> bool:
        """Whether nothing is left to do or to wait for. It is asked only while the scheduler has no job running."""


class Requests:
    """What people are waiting for: builds, validations and challenges, or just those of some versions."""

    def __init__(self, version_ids: Collection[int] | None = None) -> None:
        self._wanted = [] if version_ids is None else [Job.version_id.in_(version_ids)]

    def next_job(self, session: Session) -> Job | None:
        jobs = (first_queued(session, Job.purpose == purpose, *self._wanted) for purpose in _REQUESTS)
        return next((job for job in jobs if job), None)

    def finished(self, session: Session) -> bool:
        return not session.scalar(select(exists().where(PENDING, Job.purpose.in_(_REQUESTS), *self._wanted)))


class Forever:
    """Keeps a scheduler waiting for work that is yet to come."""

    def next_job(self, session: Session) -> Job | None:
        return None

    def finished(self, session: Session) -> bool:
        return False


class LadderPlay:
    """Rated matches on one ladder, or on all in turn, until `matches` are played or nobody is left to play."""

    def __init__(self, settings: Settings, ladder: str | None = None, matches: int | None = None) -> None:
        self.played = self.abandoned = 0
        self._settings = settings
        self._chosen = [] if ladder is None else [Ladder.name == ladder]
        self._matches = matches
        self._unfinished: set[int] = set()
        self._turn = 0
        self._rng = Random()
        self._since = now()

    def next_job(self, session: Session) -> Job | None:
        self._count_played(session)
        if job := first_queued(session, Job.id.in_(self._unfinished)):
            return job
        if self._matches is not None and self.played + len(self._unfinished) >= self._matches:
            return None
        ladders = self._ladders(session)
        for _ in ladders:
            self._turn += 1
            ladder = ladders[self._turn % len(ladders)]
            job = first_queued(session, Job.purpose == Purpose.LADDER, Job.ladder_id == ladder.id)
            if job := job or queue_ladder_match(session, self._settings, ladder, self._rng, self._since):
                self._unfinished.add(job.id)
                return job
        return None

    def finished(self, session: Session) -> bool:
        self._count_played(session)
        for ladder in self._ladders(session):
            if ladder.state == LadderState.CLOSING:
                freeze_if_played_out(session, ladder)
        if self._matches is not None and self.played >= self._matches:
            return True
        ladder_ids = [ladder.id for ladder in self._ladders(session)]
        running = exists().where(PENDING, Job.purpose == Purpose.LADDER, Job.ladder_id.in_(ladder_ids))
        coming = exists().where(Entry.state == EntryState.VALIDATING, Entry.ladder_id.in_(ladder_ids))
        return not session.scalar(select(running | coming))

    def _ladders(self, session: Session) -> list[Ladder]:
        running = select(Ladder).where(Ladder.state != LadderState.CLOSED, *self._chosen).order_by(Ladder.id)
        return list(session.scalars(running))

    def _count_played(self, session: Session) -> None:
        if self._unfinished:
            self.played += len(session.scalars(select(Match.id).where(Match.job_id.in_(self._unfinished))).all())
            left = session.execute(select(Job.id, Job.state).where(Job.id.in_(self._unfinished))).all()
            self._unfinished = {job_id for job_id, state in left if state != JobState.ABANDONED}
            self.abandoned += len(left) - len(self._unfinished)
