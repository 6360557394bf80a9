"""Gives a job to one worker at a time, and checks what comes back before it counts."""

import hashlib
import logging
import threading
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session, joinedload

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.records.jobs import (
    BuildFailed,
    BuildOutcome,
    BuildTask,
    MatchOutcome,
    MatchTask,
    Outcome,
    ReviewOutcome,
    ReviewTask,
    Task,
    Voided,
)
from arena.referee.public import PublicEvent
from arena.referee.verify import verify_against
from arena.service.bots.jobs import task_of
from arena.service.bots.submissions import require_room
from arena.service.cluster.workers import too_slow
from arena.service.home import Home
from arena.service.scheduling.results import settle_in
from arena.store.base import now
from arena.store.cluster import KnownWorker, Lease
from arena.store.jobs import Job, JobState
from arena.store.matches import Purpose
from arena.workers.remote.messages import Claim, Delivery, DeliveryReply, Events, EventsReply, Grant

# Each watched match sends the server thousands of events.
_MOST_LIVE = 8
_FORGET_WORKERS_AFTER = timedelta(days=1)

_WITH_JOB_AND_WORKER = (joinedload(Lease.job), joinedload(Lease.worker))

slot_freed = threading.Event()
"""Wakes a scheduler in this process. One in another process finds out when it next looks."""

_log = logging.getLogger(__name__)


class LeaseOverError(ArenaError):
    """The job is settled, or is not this worker's."""


def claim(home: Home, token_id: int, lease_id: str, wanted: Claim) -> Grant:
    """A message from the broker proves nothing: only a job that a scheduler has started, and nobody holds, is given."""
    with home.db.write() as session:
        if session.get(Lease, lease_id) is None:
            worker, job = session.get(KnownWorker, wanted.worker), session.get(Job, wanted.job)
            if worker is None or worker.token_id != token_id:
                raise NotAllowedError("This worker is not this token's.")
            taken = session.scalar(select(exists().where(Lease.job_id == wanted.job, ~Lease.ended)))
            if job is None or job.state != JobState.RUNNING or taken:
                raise LeaseOverError(f"Job {wanted.job} is not waiting for a worker.")
            if slow := too_slow(session, worker):
                raise LeaseOverError(slow)
            session.add(Lease(id=lease_id, job=job, worker=worker))
            # The worker may be taking over from one that was playing it.
            home.live.end(job.id)
        else:
            job = _held(session, token_id, lease_id).job
    task = task_of(job)
    if isinstance(task, MatchTask) and _is_public(job) and len(home.live.running()) < _MOST_LIVE:
        task = task.model_copy(update={"live": True})
    return Grant(task=task, sandbox=home.settings.sandbox)


def file_for(home: Home, token_id: int, lease_id: str, digest: str) -> Path:
    """A worker may read only the files of a job that it holds."""
    if digest not in task_of(_held_job(home, token_id, lease_id)).files:
        raise NotAllowedError("This job does not need that file.")
    if not (path := home.blobs.path(digest)).is_file():
        raise NotFoundError(f"The stored file {digest} is missing. Restore it from a backup.")
    return path


def receive_artifact(home: Home, token_id: int, lease_id: str, digest: str, chunks: Iterable[bytes]) -> None:
    if _held_job(home, token_id, lease_id).purpose != Purpose.BUILD:
        raise NotAllowedError("Only a build may send a file.")
    require_room(home)
    found = hashlib.sha256()
    with home.blobs.scratch() as scratch:
        with (scratch / "artifact").open("wb") as file:
            for chunk in chunks:
                found.update(chunk)
                file.write(chunk)
        if found.hexdigest() != digest:
            raise ArenaError("The file does not match its hash.")
        home.blobs.for_builds.keep(scratch / "artifact", digest)


def show_events(home: Home, token_id: int, lease_id: str, sent: bytes) -> EventsReply:
    """`sent` is `Events` as JSON."""
    job = _held_job(home, token_id, lease_id)
    public = _is_public(job)

    def read() -> list[PublicEvent]:
        with suppress(ValidationError):
            return [event for event in Events.model_validate_json(sent).events if public or event.kind == "stage"]
        return []

    return EventsReply(watched=home.live.add_batch(job.id, read, len(sent)))


def deliver(home: Home, token_id: int, lease_id: str, delivery: Delivery) -> DeliveryReply:
    """The outcome is committed before the worker is answered. A second delivery finds the lease over."""
    task, outcome = task_of(_held_job(home, token_id, lease_id)), delivery.outcome
    if refusal := _flaw(home, task, outcome):
        refusal = f"The server refused the worker's result. {refusal}"
        outcome = Voided(reason=refusal)
    require_room(home)
    with home.db.write() as session:
        lease = _held(session, token_id, lease_id)
        _end(home, session, lease, outcome, count_attempt=refusal is not None or not delivery.hand_back)
    home.live.end(lease.job_id)
    slot_freed.set()
    return DeliveryReply(refusal=refusal)


def expire_leases(home: Home, session: Session) -> None:
    """Hand on the jobs of workers that have gone silent. It counts as an attempt, as the job may be what kills them."""
    seconds = home.settings.cluster.lease_seconds
    silent = select(Lease).where(~Lease.ended, Lease.renewed_at < now() - timedelta(seconds=seconds))
    for lease in session.scalars(silent).all():
        reason = f"Its worker, {lease.worker.token.name} on {lease.worker.host}, was silent for {seconds:g} seconds."
        _end(home, session, lease, Voided(reason=reason), count_attempt=True)
        home.live.end(lease.job_id)
    gone = KnownWorker.seen_at < now() - _FORGET_WORKERS_AFTER
    session.execute(delete(KnownWorker).where(gone, ~exists().where(Lease.worker_id == KnownWorker.id)))


def _end(home: Home, session: Session, lease: Lease, outcome: Outcome, count_attempt: bool) -> None:
    lease.ended, worker = True, lease.worker
    worker.voids += isinstance(outcome, Voided)
    worker.done += not isinstance(outcome, Voided)
    # Settling may delete the job, and the lease with it.
    session.flush()
    if isinstance(judged := settle_in(session, home.settings, lease.job_id, outcome, count_attempt), Voided):
        about = {"job": lease.job_id, "worker": worker.token.name}
        _log.warning("Job %d was void, and nobody is charged: %s", lease.job_id, judged.reason, extra=about)


def _flaw(home: Home, task: Task, outcome: Outcome) -> str | None:
    match task, outcome:
        case (_, Voided()) | (BuildTask(), BuildFailed()):
            return None
        case BuildTask(), BuildOutcome(program=program):
            return None if home.blobs.path(program.artifact).is_file() else "Its artifact was not uploaded."
        case MatchTask(spec=spec), MatchOutcome(record=record):
            if len(record.logs) != len(spec.entrants):
                return "It does not have one log for each bot."
            return verify_against(record.replay, spec)
        case ReviewTask(bot=bot), ReviewOutcome(review=review):
            return None if review is None or review.bot == bot else "It reviews another bot."
    return f"A {task.kind} cannot end as {outcome.kind}."


def _is_public(job: Job) -> bool:
    return not job.secret and job.purpose not in (Purpose.BUILD, Purpose.VALIDATION, Purpose.REVIEW)


def _held_job(home: Home, token_id: int, lease_id: str) -> Job:
    with home.db.read() as session:
        return _held(session, token_id, lease_id).job


def _held(session: Session, token_id: int, lease_id: str) -> Lease:
    lease = session.get(Lease, lease_id, options=_WITH_JOB_AND_WORKER)
    if lease is None or lease.ended or lease.worker.token_id != token_id:
        raise LeaseOverError("This lease is over: its job is settled, or is another worker's.")
    return lease
