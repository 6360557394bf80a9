"""The public events of running matches, for spectators. They are kept in the memory of the process that schedules."""

import json
import threading
import time
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from arena.referee.public import PublicEvent, Stage

# People watch far more slowly than bots play.
_LINGER_SECONDS = 600
_MOST_ENDED = 20
_MOST_UNREAD_BYTES = 2 * 2**20

Batch = Callable[[], Iterable[PublicEvent]]
"""Reads some events that a worker sent."""


@dataclass(frozen=True, slots=True)
class DealSummary:
    """`finish` is empty until the deal has been played out."""

    leg: int
    number: int
    players: tuple[int, ...]
    finish: tuple[int, ...] = ()


class LiveMatch:
    """One match's events, by deal. All but the latest deal are compressed, as a match may have thousands."""

    def __init__(self, started: PublicEvent) -> None:
        self.start = started.data
        self.result: dict[str, Any] | None = None
        self.events = 1
        self._lock = threading.Lock()
        self._summaries: list[DealSummary] = []
        self._packed: list[bytes] = []
        self._latest: list[tuple[str, dict[str, Any]]] = []
        self._leg_with_no_deal: PublicEvent | None = None
        self.watched = False
        self._unread: list[Batch] = []
        self._unread_bytes = 0
        self._reading = threading.Lock()

    def add_batch(self, batch: Batch, size: int) -> None:
        """Most matches are never watched, so a batch is read only when it has to be."""
        with self._reading:
            self._unread.append(batch)
            self._unread_bytes += size
        if self.watched or self._unread_bytes > _MOST_UNREAD_BYTES:
            self.read_batches()

    def read_batches(self) -> None:
        with self._reading:
            batches, self._unread, self._unread_bytes = self._unread, [], 0
            for batch in batches:
                for event in batch():
                    self.add(event)

    def add(self, event: PublicEvent) -> None:
        with self._lock:
            if event.kind == "leg_started":
                self._leg_with_no_deal = event
            elif event.kind == "deal_started":
                self._begin_deal(event)
            elif event.kind == "match_ended":
                if self._leg_with_no_deal:
                    self._begin_deal(self._leg_with_no_deal)
                self.result = event.data
            elif self._latest:
                self._latest.append((event.kind, event.data))
                if event.kind == "deal_ended":
                    last = self._summaries[-1]
                    self._summaries[-1] = DealSummary(last.leg, last.number, last.players, tuple(event.data["finish"]))
            self.events += 1

    @property
    def deals(self) -> int:
        return len(self._summaries)

    def summaries(self, first: int = 0) -> list[DealSummary]:
        return self._summaries[first:]

    def deal(self, index: int) -> list[tuple[str, dict[str, Any]]]:
        """The kind and data of each event. A leg that a fault ended before its first deal has only `leg_started`."""
        with self._lock:
            if index == len(self._packed):
                return list(self._latest)
        return [(kind, data) for kind, data in json.loads(zlib.decompress(self._packed[index]))]

    def _begin_deal(self, event: PublicEvent) -> None:
        if self._latest:
            self._packed.append(zlib.compress(json.dumps(self._latest, separators=(",", ":")).encode()))
        self._latest, self._leg_with_no_deal = [(event.kind, event.data)], None
        self._summaries.append(DealSummary(event.leg, event.deal, tuple(event.data.get("players", ()))))


class LiveMatches:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._matches: dict[int, LiveMatch] = {}
        self._ended: dict[int, float] = {}
        self._stages: dict[int, Stage | None] = {}

    def add(self, job_id: int, event: PublicEvent) -> None:
        with self._lock:
            if event.kind == "stage":
                self._stages[job_id] = event.data.get("stage")
                return
            if event.kind == "match_started":
                self._matches[job_id] = LiveMatch(event)
                self._ended.pop(job_id, None)
                return
            match = self._matches.get(job_id)
        if match:
            match.add(event)

    def add_batch(self, job_id: int, batch: Batch, size: int) -> bool:
        """Returns whether the match is watched, or else has not begun."""
        with self._lock:
            match = None if job_id in self._ended else self._matches.get(job_id)
        if match:
            match.add_batch(batch, size)
            return match.watched
        for event in batch():
            self.add(job_id, event)
        return job_id not in self._matches

    def end(self, job_id: int) -> None:
        with self._lock:
            now = time.monotonic()
            self._stages.pop(job_id, None)
            if job_id in self._matches:
                self._ended[job_id] = now
            for old, ended in list(self._ended.items()):
                if len(self._ended) > _MOST_ENDED or now - ended > _LINGER_SECONDS:
                    del self._matches[old], self._ended[old]

    def match(self, job_id: int) -> LiveMatch | None:
        """For a spectator. None if it cannot be watched."""
        if match := self._matches.get(job_id):
            match.watched = True
            match.read_batches()
        return match

    def stage(self, job_id: int) -> Stage | None:
        """None until its worker has said, and if it is another process that schedules it."""
        return self._stages.get(job_id)

    def running(self) -> list[int]:
        """The job ids of the matches that can be watched now."""
        with self._lock:
            return [job_id for job_id in self._matches if job_id not in self._ended]
