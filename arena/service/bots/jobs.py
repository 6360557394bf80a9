"""Puts work in the queue, and takes it out. All of it runs in a transaction."""

from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from arena.records.jobs import BuildTask, MatchTask, ReviewTask, Task
from arena.records.match import MatchSpec
from arena.service.bots.versions import entrant_of
from arena.service.ladders.ladders import ladder_limits
from arena.service.settings import Settings
from arena.store.bots import Entry, Ladder, Version
from arena.store.jobs import Job, JobState
from arena.store.matches import Purpose
from arena_sdk.president import Rules

_TASK: TypeAdapter[Task] = TypeAdapter(Task)


def task_of(job: Job) -> Task:
    return _TASK.validate_python(job.task)


def first_queued(session: Session, *conditions: ColumnElement[bool]) -> Job | None:
    return session.scalar(select(Job).where(Job.state == JobState.QUEUED, *conditions).order_by(Job.id).limit(1))


def build_job(version: Version, tournament_id: int | None = None) -> Job:
    task = BuildTask(bundle=version.digest).model_dump(mode="json")
    return Job(purpose=Purpose.BUILD, task=task, version_id=version.id, tournament_id=tournament_id)


def queue_build(session: Session, version: Version) -> Job:
    return _added(session, build_job(version))


def queue_match(
    session: Session, purpose: Purpose, spec: MatchSpec, players: Sequence[Version | Entry], **columns: Any
) -> Job:
    """`players` runs parallel to the spec's entrants. `columns` are the job's own, such as `tournament_id`."""
    seats = [[player.version_id, player.id] if isinstance(player, Entry) else [player.id, None] for player in players]
    task = MatchTask(spec=spec, report_stages=purpose == Purpose.VALIDATION).model_dump(mode="json")
    return _added(session, Job(purpose=purpose, task=task, seats=seats, **columns))


def queue_review(session: Session, task: ReviewTask, requested_by: str | None) -> Job:
    return _added(session, Job(purpose=Purpose.REVIEW, task=task.model_dump(mode="json"), requested_by=requested_by))


def ladder_spec(settings: Settings, ladder: Ladder, versions: Sequence[Version]) -> MatchSpec:
    return MatchSpec(
        rules=Rules.from_stored(ladder.rules),
        entrants=tuple(map(entrant_of, versions)),
        deals=ladder.deals,
        mirror=ladder.mirror,
        limits=ladder_limits(settings, ladder),
    )


def _added(session: Session, job: Job) -> Job:
    session.add(job)
    session.flush()
    return job
