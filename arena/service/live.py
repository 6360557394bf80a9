"""The public events of running matches, for spectators. They are kept in the memory of the process that schedules."""

import threading
import time

from arena.referee.public import PublicEvent

# People watch far more slowly than bots play.
_LINGER_SECONDS = 600
_MOST_ENDED = 20


class LiveMatches:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._events: dict[int, list[PublicEvent]] = {}
        self._ended: dict[int, float] = {}

    def add(self, job_id: int, event: PublicEvent) -> None:
        with self._lock:
            if event.kind == "match_started":
                self._events[job_id] = []
                self._ended.pop(job_id, None)
            if job_id in self._events:
                self._events[job_id].append(event)

    def end(self, job_id: int) -> None:
        with self._lock:
            now = time.monotonic()
            if job_id in self._events:
                self._ended[job_id] = now
            for old, ended in list(self._ended.items()):
                if len(self._ended) > _MOST_ENDED or now - ended > _LINGER_SECONDS:
                    del self._events[old], self._ended[old]

    def events(self, job_id: int, since: int = 0) -> list[PublicEvent] | None:
        """The match's events from index `since`, or None if it cannot be watched."""
        with self._lock:
            return self._events[job_id][since:] if job_id in self._events else None

    def running(self) -> list[int]:
        """The job ids of the matches that can be watched now."""
        with self._lock:
            return [job_id for job_id in self._events if job_id not in self._ended]
