"""The chores that run beside the site: retention, pending removals, and handing on the jobs of lost workers."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

from arena.records.errors import ArenaError, PlatformError
from arena.service.cluster.leases import expire_leases
from arena.service.cluster.workers import BEATS_IN_A_LEASE
from arena.service.home import Home
from arena.service.operations.removal import finish_removals
from arena.service.operations.retention import prune

_FIRST_PRUNE_SECONDS = 60
_PRUNE_SECONDS = 3_600
_REMOVAL_SECONDS = 10
_STOP_SECONDS = 5

_log = logging.getLogger(__name__)


@contextmanager
def upkeep(home: Home) -> Iterator[None]:
    stop = threading.Event()
    # Before anything plays, which is when a large database can be rewritten without holding anyone up.
    _attempt(lambda: finish_removals(home))
    chores: list[tuple[Callable[[], object], float, float]] = [
        (lambda: _prune(home), _FIRST_PRUNE_SECONDS, _PRUNE_SECONDS),
        (lambda: finish_removals(home), _REMOVAL_SECONDS, _REMOVAL_SECONDS),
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
