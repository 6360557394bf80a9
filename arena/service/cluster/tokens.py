"""Workers' tokens. One opens the workers' routes and nothing else."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.records.match import new_seed
from arena.service.access import Actor
from arena.service.accounts.credentials import new_secret, secret_hash
from arena.service.actions import Role, action, note
from arena.service.home import Home
from arena.service.names import clean_name, name_key, no_such
from arena.store.cluster import KnownWorker, Lease, WorkerToken
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Purpose
from arena.store.tournaments import UNDER_WAY, Tournament

_PREFIX = "arena_worker_"


@dataclass(frozen=True)
class WorkerTokenView:
    name: str
    created_at: datetime


@dataclass(frozen=True)
class NewWorkerToken:
    token: str
    site_url: str | None
    has_broker: bool


@dataclass(frozen=True)
class Revoked:
    name: str
    jobs: int
    """The unfinished jobs that its workers had seen. They start again."""
    tournaments: list[str]
    """Those under way, whose cards cannot be changed and may be known to it."""


@action("workers.issue", Role.ORGANISER, "POST /worker-tokens", status=201)
def issue_token(home: Home, actor: Actor, name: str) -> NewWorkerToken:
    """Make a token for `arena worker`. It is not stored, so it cannot be shown again."""
    name, secret = clean_name(name, "token"), _PREFIX + new_secret()
    with home.db.write() as session:
        if _named(session, name):
            raise ArenaError(f"There is already a token named {name!r}. Revoke it first, or choose another name.")
        session.add(WorkerToken(name=name, key=name_key(name), secret_hash=secret_hash(secret)))
        note(session, name)
    return NewWorkerToken(secret, home.site.url, home.broker_url is not None)


@action("workers.tokens", Role.ORGANISER, "GET /worker-tokens")
def list_worker_tokens(home: Home, actor: Actor) -> list[WorkerTokenView]:
    """The workers' tokens, oldest first."""
    with home.db.read() as session:
        tokens = session.scalars(select(WorkerToken).order_by(WorkerToken.id))
        return [WorkerTokenView(token.name, token.created_at) for token in tokens]


def token_id_of(home: Home, secret: str) -> int | None:
    with home.db.read() as session:
        return session.scalar(select(WorkerToken.id).where(WorkerToken.secret_hash == secret_hash(secret)))


@action("workers.revoke", Role.ORGANISER, "POST /worker-tokens/{name}/revoke")
def revoke_token(home: Home, actor: Actor, name: str) -> Revoked:
    """Refuse a token's workers from now on. The matches whose seeds they have seen are dealt afresh."""
    with home.db.write() as session:
        if (token := _named(session, name)) is None:
            raise no_such("token", name, session.scalars(select(WorkerToken.name)))
        seen = select(Lease.job_id).join(KnownWorker).where(KnownWorker.token_id == token.id)
        jobs = session.scalars(select(Job).where(PENDING, Job.id.in_(seen))).all()
        for job in jobs:
            job.state, job.runner_id = JobState.QUEUED, None
            session.execute(update(Lease).where(Lease.job_id == job.id).values(ended=True))
            # A tournament's tables share their cards, so one cannot have others.
            if job.purpose not in (Purpose.BUILD, Purpose.REVIEW, Purpose.TOURNAMENT):
                job.task = {**job.task, "spec": {**job.task["spec"], "seed": new_seed()}}
        took_part = exists().where(KnownWorker.token_id == token.id, KnownWorker.seen_at >= Tournament.created_at)
        exposed = UNDER_WAY & (took_part | Tournament.id.in_([job.tournament_id for job in jobs]))
        tournaments = list(session.scalars(select(Tournament.name).where(exposed)))
        session.execute(delete(WorkerToken).where(WorkerToken.id == token.id))
        note(session, token.name)
        return Revoked(token.name, len(jobs), tournaments)


def _named(session: Session, name: str) -> WorkerToken | None:
    return session.scalar(select(WorkerToken).where(WorkerToken.key == name_key(name)))
