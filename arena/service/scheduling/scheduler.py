"""Keeps a pool busy with what its agendas want done, and records each outcome as it comes in."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import PlatformError
from arena.records.jobs import MatchTask, Outcome, Voided, is_clean
from arena.service.bots.house import ensure_house_bots
from arena.service.bots.jobs import task_of
from arena.service.bots.submissions import require_room
from arena.service.home import Home
from arena.service.scheduling.agendas import Agenda
from arena.service.scheduling.changes import Changes
from arena.service.scheduling.ratings import adopt_rating_system
from arena.service.scheduling.rebuilding import finish_rebuilds
from arena.service.scheduling.results import settle
from arena.service.scheduling.runners import Pause, publish_pause, registered, release_dead_runners
from arena.service.scheduling.shares import Shares
from arena.service.scheduling.unneeded_files import remove_unneeded_files
from arena.store.base import now
from arena.store.jobs import Job, JobState, Runner
from arena.store.matches import Purpose
from arena.workers.pool import Pool
from arena.workers.retries import Retries

_POLL_SECONDS = 0.25
_PAUSE_SECONDS = 2.0
_SWEEP_SECONDS = 3.0

_log = logging.getLogger(__name__)


class Scheduler:
    """Any number may share a home. All that matters is in the database, so one may be killed at any moment.

    The agendas share the workers' time. One of them may be `urgent`: its first job needs no turn, and takes the pool's
    spare worker if there is one. With `live`, matches can be watched through `home.live`.
    """

    def __init__(
        self, home: Home, pool: Pool, agendas: Sequence[Agenda], *, urgent: Agenda | None = None, live: bool = False
    ) -> None:
        self._home = home
        self._pool = pool
        self._agendas = agendas
        self._urgent = urgent
        self._urgent_job: int | None = None
        self._shares = Shares[Agenda]()
        self._charged_at = time.monotonic()
        self._live = live
        self._changes = Changes(home)
        self._capacity: int | None = None
        self._id = ""
        self._submitted: set[int] = set()
        self._unrecorded: deque[tuple[int, Outcome]] = deque()
        self._paused: Pause | None = None
        self._retries = Retries()
        self._resume_at = self._sweep_at = 0.0

    def run(self, stop: threading.Event | None = None, on_step: Callable[[], object] = lambda: None) -> None:
        """Work until every agenda is finished or `stop` is set, and then close the pool.

        `on_step` is called a few times a second, except while play is paused.
        """
        with ExitStack() as stack:
            stack.callback(self._remove_files)
            stack.enter_context(closing(self._pool))
            ensure_house_bots(self._home)
            adopt_rating_system(self._home)
            # Beside a site, its upkeep does this, and uploads need not wait for it.
            if not self._live:
                finish_rebuilds(self._home)
            # The pool closes first, so that no job is handed on while it still runs here.
            with registered(self._home, self._pool.capacity) as self._id, closing(self._pool):
                while not (stop and stop.is_set()):
                    try:
                        finished = self._step()
                        if self._paused is None:
                            on_step()
                        if finished:
                            return
                    except (PlatformError, OSError) as error:
                        self._pause(Pause.after(error))
                    self._unrecorded.extend(self._pool.collect(_POLL_SECONDS))

    def _step(self) -> bool:
        if self._paused is not None and time.monotonic() < self._resume_at:
            return False
        while self._unrecorded:
            self._record(*self._unrecorded[0])
            self._unrecorded.popleft()
        if self._retries.pausing or time.monotonic() < self._resume_at:
            return False
        require_room(self._home)
        if self._paused is not None:
            self._pool.check()
            self._resume()
        if time.monotonic() >= self._sweep_at:
            release_dead_runners(self._home)
            self._sweep_at = time.monotonic() + _SWEEP_SECONDS
        changed, capacity = self._changes.due(), self._pool.capacity
        finished = self._dispatch() if changed or capacity != self._capacity or not self._submitted else False
        if not finished and not self._pool.capacity:
            self._pool.check()
        return finished

    def _record(self, job_id: int, outcome: Outcome) -> None:
        self._home.live.end(job_id)
        # While the platform is broken, no failure is held against a bot or against the job.
        if not is_clean(outcome) and (problem := self._platform_problem()):
            settle(self._home, job_id, Voided(reason=problem.reason), count_attempt=False)
            self._pause(problem)
        elif isinstance(judged := settle(self._home, job_id, outcome), Voided):
            _log.warning("Job %d was void, and nobody is charged: %s", job_id, judged.reason)
            self._retries.note_void()
        else:
            self._retries.note_success()
            if judged is None:
                self._remove_files()

    def _remove_files(self) -> None:
        """A bot that was erased or deleted while it played could not be uninstalled then."""
        with suppress(PlatformError, OSError):
            remove_unneeded_files(self._home)

    def _platform_problem(self) -> Pause | None:
        try:
            require_room(self._home)
            self._pool.check()
        except (PlatformError, OSError) as error:
            return Pause.after(error)
        return None

    def _dispatch(self) -> bool:
        """Fill the pool. Returns whether all is done."""
        for agenda in self._agendas:
            agenda.prepare(self._home)
        if self._is_full():
            return False
        with self._home.db.write() as session:
            mine = set(session.scalars(select(Job.id).where(Job.runner_id == self._id)))
            self._submitted &= mine
            self._charge(mine)
            session.get_one(Runner, self._id).capacity = self._pool.capacity
            while job := self._next_job(session, mine):
                job.state, job.runner_id, job.started_at = JobState.RUNNING, self._id, now()
                mine.add(job.id)
            jobs = [session.get_one(Job, job_id) for job_id in sorted(mine - self._submitted)]
            finished = not mine and all(agenda.finished(session) for agenda in self._agendas)
        self._capacity = self._pool.capacity
        for job in jobs:
            task = task_of(job)
            if self._live and isinstance(task, MatchTask) and not job.secret and job.purpose != Purpose.VALIDATION:
                task = task.model_copy(update={"live": True})
            self._pool.submit(job.id, task)
            self._submitted.add(job.id)
        return finished

    def _is_full(self) -> bool:
        """Whether no job can be started, which it takes no write lock to see."""
        if self._capacity != self._pool.capacity or not 0 < self._capacity + self._pool.spare <= len(self._submitted):
            return False
        with self._home.db.read() as session:
            if set(session.scalars(select(Job.id).where(Job.runner_id == self._id))) != self._submitted:
                return False
        self._charge(self._submitted)
        return True

    def _charge(self, running: set[int]) -> None:
        before, self._charged_at = self._charged_at, time.monotonic()
        for shares in (self._shares, *(agenda.shares for agenda in self._agendas)):
            shares.charge(self._charged_at - before, running)
        if self._urgent_job not in running:
            self._urgent_job = None

    def _next_job(self, session: Session, running: set[int]) -> Job | None:
        free = self._pool.capacity - len(running)
        if self._urgent is not None:
            if self._urgent_job is not None:
                free += self._pool.spare
            elif free + self._pool.spare > 0 and (job := self._urgent.next_job(session)):
                self._urgent_job = job.id
                return job
        if free <= 0:
            return None
        weights = {agenda: agenda.weight for agenda in self._agendas}
        return self._shares.next_job(weights, lambda agenda: agenda.next_job(session))

    def _pause(self, pause: Pause) -> None:
        self._resume_at = time.monotonic() + _PAUSE_SECONDS
        if self._paused is None:
            _log.warning("Play is paused, and will go on by itself once this is put right: %s", pause.reason)
        if pause != self._paused:
            self._paused = pause
            # The database may be the very thing that failed.
            with suppress(PlatformError):
                publish_pause(self._home, self._id, pause)

    def _resume(self) -> None:
        publish_pause(self._home, self._id, None)
        self._paused = None
        _log.warning("Play goes on.")
