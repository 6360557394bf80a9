"""One of a worker's places for a job: a referee's process, and the files of the lease that it works on."""

import math
import threading
import time
from collections import deque
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from arena.records.errors import ArenaError
from arena.records.jobs import Outcome, Voided
from arena.referee.public import PublicEvent
from arena.sandbox import SandboxSettings
from arena.workers.local import LocalPool
from arena.workers.remote.host import Host
from arena.workers.remote.messages import Events, Grant
from arena.workers.remote.server import Server

_EVENTS_EVERY_SECONDS = 0.5
_UNWATCHED_SECONDS = 3.0


class Slot:
    def __init__(self, server: Server, host: Host, abandon: threading.Event) -> None:
        self._server, self._host, self._abandon = server, host, abandon
        self._lease = ""
        self._events: deque[PublicEvent] = deque()
        self._settings: SandboxSettings | None = None
        self._pool: LocalPool | None = None

    def carry_out(self, lease: str, grant: Grant) -> Outcome:
        self._lease, show_at = lease, 0.0
        self._events.clear()
        pool = self._pool_for(grant.sandbox)
        pool.submit(0, grant.task)
        while not self._abandon.is_set():
            outcomes = pool.collect(_EVENTS_EVERY_SECONDS)
            if show_at == math.inf:
                self._events.clear()
            elif outcomes or time.monotonic() >= show_at:
                show_at = self._show()
            if outcomes:
                return outcomes[0][1]
        self.close()
        return Voided(reason="Its worker was stopped.")

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()
        self._pool = None

    def fetch(self, digest: str) -> Path:
        return self._host.cache.fetch(digest, partial(self._server.download, self._lease, digest))

    def scratch(self) -> AbstractContextManager[Path]:
        return self._host.cache.scratch()

    def keep(self, file: Path, digest: str) -> None:
        self._server.upload(self._lease, digest, file)
        self._host.cache.keep(file, digest)

    def _pool_for(self, settings: SandboxSettings) -> LocalPool:
        if self._pool is None or settings != self._settings:
            self.close()
            host, self._settings = self._host, settings
            self._pool = LocalPool(
                host.kind, host.settings(settings), host.state_dir, self, 1, lambda _, event: self._events.append(event)
            )
        return self._pool

    def _show(self) -> float:
        """Send the events so far, and return when to send more.

        Spectators are not worth waiting for. After a gap they are sent no more, as it would make no sense.
        """
        events = tuple(self._events.popleft() for _ in range(len(self._events)))
        try:
            unwatched = events and not self._server.show(self._lease, Events(events=events)).watched
        except ArenaError:
            return math.inf
        return time.monotonic() + (_UNWATCHED_SECONDS if unwatched else 0)
