"""What the server knows of its workers: only what they last said, and how long ago."""

import platform
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median_low

from sqlalchemy import select, update
from sqlalchemy.orm import Session, joinedload

from arena.records.errors import ArenaError, NotAllowedError
from arena.sandbox.architectures import docker_architecture
from arena.service.access import Actor
from arena.service.actions import Role, action
from arena.service.home import Home
from arena.store.base import now
from arena.store.cluster import KnownWorker, Lease, WorkerToken
from arena.workers.remote.messages import Heartbeat, HeartbeatReply

BEATS_IN_A_LEASE = 6
# Than the middle one of the last day's workers.
_MOST_TIMES_SLOWER = 2.0


class UnfitWorkerError(ArenaError):
    """It cannot run this arena's bots."""


@dataclass(frozen=True)
class WorkerView:
    token: str
    host: str
    state: str
    problem: str | None
    sandbox: str
    slots: int
    jobs: list[int]
    done: int
    voids: int
    started_at: datetime
    seen_at: datetime

    @property
    def capacity(self) -> int:
        """A worker that takes nothing new still finishes what it has."""
        return self.slots if self.state == "ready" else 0 if self.state in ("lost", "stopped") else len(self.jobs)


def record_heartbeat(home: Home, token_id: int, worker_id: str, beat: Heartbeat) -> HeartbeatReply:
    wanted = docker_architecture(home.settings.cluster.architecture or platform.machine())
    if beat.architecture not in (None, wanted):
        raise UnfitWorkerError(
            f"Its bots run on {beat.architecture}, and this arena's are built for {wanted}. If all workers are "
            f'like it, set architecture = "{beat.architecture}" under [cluster] in the server\'s arena.toml.'
        )
    with home.db.write() as session:
        token, worker = session.get(WorkerToken, token_id), session.get(KnownWorker, worker_id)
        if token is None or (worker is not None and worker.token_id != token_id):
            raise NotAllowedError("This worker is not this token's.")
        if worker is None:
            session.add(worker := KnownWorker(id=worker_id, token_id=token_id))
        worker.host, worker.slots, worker.sandbox = beat.host, beat.slots, beat.sandbox
        worker.state, worker.problem, worker.seen_at = beat.state, beat.problem, now()
        worker.test_ms = beat.test_ms or worker.test_ms
        if (slow := too_slow(session, worker)) and beat.state == "ready":
            worker.state, worker.problem = "paused", slow
        held = update(Lease).where(Lease.worker_id == worker_id, Lease.id.in_(beat.leases))
        session.execute(held.values(renewed_at=now()))
    seconds = home.settings.cluster.lease_seconds / BEATS_IN_A_LEASE
    return HeartbeatReply(name=token.name, heartbeat_seconds=seconds, too_slow=slow, sandbox=home.settings.sandbox)


def too_slow(session: Session, worker: KnownWorker) -> str | None:
    """Bots are charged CPU time, so on a much slower machine they could think less, and would get other marks."""
    if worker.test_ms is None:
        return None
    tested = select(KnownWorker.token_id, KnownWorker.host, KnownWorker.test_ms).where(KnownWorker.test_ms > 0)
    by_machine = {(token, host): ms for token, host, ms in session.execute(tested.order_by(KnownWorker.started_at))}
    if (times := worker.test_ms / median_low(filter(None, by_machine.values()))) <= _MOST_TIMES_SLOWER:
        return None
    return f"Its processor is {times:.1f} times slower than the other workers', which would be unfair to bots."


@action("workers.list", Role.ORGANISER, "GET /workers")
def show_workers(home: Home, actor: Actor) -> list[WorkerView]:
    """Each worker of the last day, and what it does."""
    return list_workers(home)


def list_workers(home: Home) -> list[WorkerView]:
    """Oldest first. One that went silent without saying that it had stopped is `lost`."""
    silent_since = now() - timedelta(seconds=home.settings.cluster.lease_seconds)
    jobs: dict[str, list[int]] = {}
    with home.db.read() as session:
        for worker_id, job_id in session.execute(select(Lease.worker_id, Lease.job_id).where(~Lease.ended)):
            jobs.setdefault(worker_id, []).append(job_id)
        return [
            WorkerView(
                token=worker.token.name,
                host=worker.host,
                state="lost" if worker.state != "stopped" and worker.seen_at < silent_since else worker.state,
                problem=worker.problem,
                sandbox=worker.sandbox,
                slots=worker.slots,
                jobs=sorted(jobs.get(worker.id, [])),
                done=worker.done,
                voids=worker.voids,
                started_at=worker.started_at,
                seen_at=worker.seen_at,
            )
            for worker in session.scalars(
                select(KnownWorker).options(joinedload(KnownWorker.token)).order_by(KnownWorker.started_at)
            )
        ]
