"""Takes jobs as the broker announces them, and keeps the server told of its state."""

import logging
import math
import secrets
import socket
import threading
import time
from contextlib import suppress
from queue import Empty, LifoQueue, SimpleQueue

from arena.records.errors import ArenaError, PlatformError
from arena.records.jobs import Outcome, Voided, is_clean
from arena.workers.remote.broker import Broker
from arena.workers.remote.host import Host, speed_test_ms
from arena.workers.remote.messages import Claim, Delivery, Heartbeat, HeartbeatReply, WorkerState
from arena.workers.remote.server import DismissedError, LeaseRefusedError, Server
from arena.workers.remote.slot import Slot
from arena.workers.retries import Retries

_DECLINE_SECONDS = 0.25
_CHECK_SECONDS = 2.0
_ROUTINE_SECONDS = 60
_REST_SECONDS = (1, 60)
_DRAIN_PATIENCE_SECONDS = 120

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, server: Server, broker: Broker, host: Host, slots: int) -> None:
        self._server, self._broker, self._host = server, broker, host
        self._id = secrets.token_hex(16)
        self._abandon, self._ended = threading.Event(), threading.Event()
        # Unlike an Event, this is safe to use in a signal handler.
        self._changes: SimpleQueue[None] = SimpleQueue()
        self._slots = [Slot(server, host, self._abandon) for _ in range(slots)]
        self._free: LifoQueue[Slot] = LifoQueue()
        for slot in self._slots:
            self._free.put(slot)
        self._leases: dict[str, set[str]] = {}
        self._started = self._connected = self._draining = False
        self._problem: str | None = None
        self._retries = Retries(pause_seconds=_REST_SECONDS)
        self._dismissal: DismissedError | None = None
        self._architecture: str | None = None
        self._test_ms: float | None = None
        self._too_slow: str | None = None
        self._terms: HeartbeatReply

    def join(self) -> str:
        """Make sure of the server, the broker and the sandbox, and return the name of the token."""
        self._broker.check()
        self._beat()
        try:
            self._architecture, self._test_ms = self._host.check(self._terms.sandbox), speed_test_ms()
            self._beat()
        except BaseException:
            self._architecture = None
            self._leave()
            raise
        return self._terms.name

    def run(self) -> None:
        """Work until `stop`. Raises `DismissedError` if the server has turned this worker away."""
        beating = threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True)
        beating.start()
        threading.Thread(target=self._look_after_host, name="host", daemon=True).start()
        try:
            self._broker.consume(len(self._slots), self._take, self._on_connection)
        finally:
            self._ended.set()
            self._changes.put(None)
            for slot in self._slots:
                slot.close()
            beating.join()
            self._leave()
        if self._dismissal:
            raise self._dismissal
        if not self._draining:
            raise PlatformError("The worker stopped, after the error above.")

    def stop(self) -> None:
        """The first call lets the running jobs finish. The second hands them back at once."""
        if self._draining:
            self._abandon.set()
        self._server.give_up_in(0 if self._draining else _DRAIN_PATIENCE_SECONDS)
        self._draining = True
        self._broker.stop()
        self._changes.put(None)

    def _take(self, job_id: int) -> bool:
        if self._draining or self._problem or self._too_slow:
            time.sleep(_DECLINE_SECONDS)
            return False
        lease, slot = secrets.token_hex(16), self._free.get()
        self._leases[lease] = set()
        try:
            grant = self._server.claim(lease, Claim(worker=self._id, job=job_id))
            self._leases[lease] = grant.task.files
            _log.info("Took job %d, a %s.", job_id, grant.task.kind, extra={"job": job_id})
            self._deliver(job_id, lease, slot.carry_out(lease, grant))
        except LeaseRefusedError:
            _log.debug("Job %d is settled, or is another worker's.", job_id)
        except DismissedError as error:
            self._dismiss(error)
            return False
        except PlatformError as error:
            # The server hands the job on when the lease runs out.
            _log.warning("Job %d is left undone: %s", job_id, error, extra={"job": job_id})
        finally:
            del self._leases[lease]
            self._free.put(slot)
        return True

    def _deliver(self, job_id: int, lease: str, outcome: Outcome) -> None:
        delivery = Delivery(outcome=outcome)
        clean = is_clean(outcome)
        # While this host is broken, no failure is held against a bot or against the job.
        if not clean and (problem := "Its worker was stopped." if self._abandon.is_set() else self._host_problem()):
            delivery = Delivery(outcome=Voided(reason=problem), hand_back=True)
        # It rests before the server hears of a void, so that the job goes to another worker.
        if isinstance(delivery.outcome, Voided):
            self._rest(job_id, delivery.outcome.reason)
        if refusal := self._server.deliver(lease, delivery).refusal:
            self._rest(job_id, refusal)
        elif not isinstance(delivery.outcome, Voided):
            self._retries.note_success()
            _log.info("Finished job %d.", job_id, extra={"job": job_id, "outcome": outcome.kind})

    def _rest(self, job_id: int, reason: str) -> None:
        """A worker that voids all it is given would otherwise use up every job's attempts."""
        _log.warning("Job %d was void, and nobody is charged: %s", job_id, reason, extra={"job": job_id})
        self._retries.note_void()
        self._set_problem(f"Job {job_id} was void: {reason}")

    def _host_problem(self) -> str | None:
        try:
            self._host.check(self._terms.sandbox)
        except (ArenaError, OSError) as error:
            return str(error)
        return None

    def _look_after_host(self) -> None:
        routine_at, checked = time.monotonic() + _ROUTINE_SECONDS, self._terms.sandbox
        while not self._ended.wait(_CHECK_SECONDS):
            due = self._problem or checked != self._terms.sandbox or time.monotonic() >= routine_at
            if not due or self._retries.pausing:
                continue
            routine_at, checked = time.monotonic() + _ROUTINE_SECONDS, self._terms.sandbox
            if self._too_slow:  # The machine may only have been busy.
                self._test_ms = speed_test_ms()
            with suppress(ArenaError, OSError):
                self._host.trim(checked, set().union(*list(self._leases.values())))
            if (problem := self._host_problem()) and problem != self._problem:
                _log.warning("This worker is paused, and will go on once this is put right: %s", problem)
            if problem != self._problem and not self._retries.pausing:
                self._set_problem(problem)

    def _set_problem(self, problem: str | None) -> None:
        self._problem = problem
        self._changes.put(None)

    def _on_connection(self, connected: bool) -> None:
        if connected:
            _log.info("Connected to the broker.")
        self._started, self._connected = True, connected
        self._changes.put(None)

    def _dismiss(self, error: DismissedError) -> None:
        self._dismissal = error
        self.stop()
        self.stop()

    def _keep_beating(self) -> None:
        heard, draining = True, False
        while not self._ended.is_set():
            with suppress(Empty):
                self._changes.get(timeout=min(self._terms.heartbeat_seconds, math.inf if heard else 1))
            if self._draining and not draining and self._leases:
                _log.info("Finishing the running jobs. A second signal hands them back at once.")
            draining = self._draining
            try:
                self._beat()
            except DismissedError as error:
                self._dismiss(error)
                return
            except PlatformError as error:
                if heard:
                    _log.warning("This worker keeps its results until the server is back. %s", error)
                heard = False
            else:
                if not heard:
                    _log.warning("The server is back.")
                heard = True

    def _leave(self) -> None:
        self._ended.set()
        with suppress(ArenaError):
            self._beat()

    def _beat(self) -> None:
        state, problem = self._state()
        heartbeat = Heartbeat(
            host=socket.gethostname(),
            slots=len(self._slots),
            sandbox=self._host.kind,
            state=state,
            problem=problem and problem[:2_000],
            leases=tuple(self._leases),
            architecture=self._architecture,
            test_ms=self._test_ms,
        )
        self._terms = self._server.beat(self._id, heartbeat)
        if self._terms.too_slow and not self._too_slow:
            _log.warning("This worker is paused. %s", self._terms.too_slow)
        self._too_slow = self._terms.too_slow

    def _state(self) -> tuple[WorkerState, str | None]:
        if self._ended.is_set():
            return "stopped", None
        if self._draining:
            return "draining", None
        if not self._started:
            return "starting", None
        problem = self._problem or (None if self._connected else "It has lost its connection to the broker.")
        return "paused" if problem else "ready", problem
