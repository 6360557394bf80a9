"""The chores that run beside the site: retention, removals, rebuilds, and handing on lost workers' jobs."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

from sqlalchemy import select

from arena.records.errors import ArenaError, PlatformError
from arena.service.cluster.leases import expire_leases
from arena.service.cluster.workers import BEATS_IN_A_LEASE
from arena.service.home import Home
from arena.service.lti.marks import send_marks
from arena.service.operations.removal import finish_removals
from arena.service.operations.retention import prune
from arena.service.scheduling.rebuilding import finish_rebuilds
from arena.service.scheduling.runners import serving
from arena.store.operations.removals import Removal, RemovalKind
from arena.store.operations.servers import ServerClaim

_FIRST_PRUNE_SECONDS = 60
_PRUNE_SECONDS = 3_600
_LOOK_SECONDS = 10
_STOP_SECONDS = 5

_log = logging.getLogger(__name__)


@contextmanager
def upkeep(home: Home) -> Iterator[None]:
    """Enter it before anything else is served or played. It refuses a database that another home is using."""
    with serving(home) as claim:
        _attempt(lambda: _rewrite_if_due(home))
        with _periodic_work(home, claim):
            yield


@contextmanager
def _periodic_work(home: Home, claim: ServerClaim) -> Iterator[None]:
    stop = threading.Event()
    chores: list[tuple[Callable[[], object], float, float]] = [
        (lambda: _prune(home), _FIRST_PRUNE_SECONDS, _PRUNE_SECONDS),
        (lambda: finish_removals(home), _LOOK_SECONDS, _LOOK_SECONDS),
        (lambda: finish_rebuilds(home), 0, _LOOK_SECONDS),
        (lambda: send_marks(home), _LOOK_SECONDS, _LOOK_SECONDS),
        (claim.renew, _LOOK_SECONDS, _LOOK_SECONDS),
    ]
    if home.broker_url:
        seconds = home.settings.cluster.lease_seconds / BEATS_IN_A_LEASE
        chores.append((LeaseWatch(home).look, seconds, seconds))
    threads = [threading.Thread(target=_repeat, args=(*chore, stop), name="upkeep", daemon=True) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(_STOP_SECONDS)


class LeaseWatch:
    """A worker is silent only while the server could have heard it: the server's own outages do not count."""

    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self._home, self._clock = home, clock
        self._listening_since = self._last_look = clock()

    def look(self) -> None:
        seconds = self._home.settings.cluster.lease_seconds
        try:
            with self._home.db.write() as session:
                session.connection()
                # A long gap means that this process was suspended, or that no heartbeat could be written.
                if self._clock() - self._last_look > seconds / 2:
                    self._listening_since = self._clock()
                self._last_look = self._clock()
                if self._last_look - self._listening_since >= seconds:
                    expire_leases(self._home, session)
        except PlatformError:
            self._listening_since = self._clock()


def _rewrite_if_due(home: Home) -> None:
    """A large database can be rewritten only now, while it holds nobody up. Other removals can run beside the site."""
    with home.db.read() as session:
        kinds = set(session.scalars(select(Removal.kind).distinct()))
    if RemovalKind.SPARE_ROOM in kinds and not kinds & {RemovalKind.TOURNAMENT, RemovalKind.OLD_NAME}:
        finish_removals(home)


def _prune(home: Home) -> None:
    if any((counts := asdict(prune(home))).values()):
        _log.info("pruned", extra=counts)


def _repeat(chore: Callable[[], object], first: float, then: float, stop: threading.Event) -> None:
    seconds = first
    while not stop.wait(seconds):
        seconds = then
        _attempt(chore)


def _attempt(chore: Callable[[], object]) -> None:
    try:
        chore()
    except (ArenaError, OSError) as error:
        _log.warning("Upkeep failed, and will be tried again: %s", error)
    except Exception:
        _log.exception("Upkeep failed, and will be tried again.")
