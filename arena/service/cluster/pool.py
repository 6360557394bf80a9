"""The pool that a scheduler uses when workers on other hosts run the bots."""

import time
from contextlib import suppress

from sqlalchemy import exists, update

from arena.records.errors import PlatformError
from arena.records.jobs import Outcome, Task
from arena.service.cluster.leases import slot_freed
from arena.service.cluster.workers import list_workers
from arena.service.home import Home
from arena.service.scheduling.changes import Changes
from arena.store.cluster import Lease
from arena.store.jobs import Job, JobState
from arena.workers.remote.broker import Broker


class NoWorkerError(PlatformError):
    public_cause = "No worker is ready to run bots."


class ClusterPool:
    """It only announces jobs. Outcomes reach the server's routes, so it works in any process beside the server."""

    spare = 0

    def __init__(self, home: Home, broker_url: str, most: int | None = None) -> None:
        self.capacity = 0
        self._home, self._most = home, most
        self._broker = Broker(broker_url)
        self._announced: dict[int, float] = {}
        self._changes = Changes(home)

    def submit(self, job_id: int, task: Task) -> None:
        self._broker.announce(job_id)
        self._announced[job_id] = time.monotonic()

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        slot_freed.wait(timeout)
        slot_freed.clear()
        # The scheduler's own next step finds that the database is away, and pauses.
        with suppress(PlatformError):
            if self._changes.due():
                self._count_slots()
            self._take_back_unclaimed()
        return []

    def check(self) -> None:
        self._broker.declare()
        self._count_slots()
        if not self.capacity:
            raise NoWorkerError(
                "No worker is ready. This arena runs bots on workers, which need `arena serve` to be running: "
                "see `arena cluster status`."
            )

    def close(self) -> None:
        """Workers finish the jobs that they hold, and deliver them when a server is there."""
        self._broker.close()

    def _count_slots(self) -> None:
        slots = sum(worker.capacity for worker in list_workers(self._home))
        self.capacity = min(slots, self._most or slots)

    def _take_back_unclaimed(self) -> None:
        """A message may be lost, or taken by a revoked worker. Its job is queued again, and so announced again."""
        long_ago = time.monotonic() - self._home.settings.cluster.lease_seconds
        if not (due := [job_id for job_id, moment in self._announced.items() if moment < long_ago]):
            return
        held = exists().where(Lease.job_id == Job.id, ~Lease.ended)
        with self._home.db.write() as session:
            unclaimed = update(Job).where(Job.id.in_(due), Job.state == JobState.RUNNING, ~held)
            session.execute(unclaimed.values(state=JobState.QUEUED, runner_id=None))
            # A job that is held now is queued again by whatever ends its lease.
        for job_id in due:
            del self._announced[job_id]
