"""Shares the workers' time among parties that want it, such as kinds of work, users or tournaments."""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Mapping
from typing import Generic, TypeVar

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.store.jobs import Job, Runner

_Party = TypeVar("_Party", bound=Hashable)

# A job cannot be interrupted, so one that runs is reckoned to go on for this long.
_RUNNING_SECONDS = 60.0


def half_the_workers(session: Session) -> int:
    """At least one."""
    return max(1, (session.scalar(select(func.sum(Runner.capacity))) or 0) // 2)


class Shares(Generic[_Party]):
    """The next turn goes to the party that has had least time for its weight. None saves up time that it did not want.

    With a `tolerance`, in seconds, parties that have had about the same time keep the order in which they are given.
    """

    def __init__(self, tolerance: float | None = None) -> None:
        self._tolerance = tolerance
        # Seconds, divided by the party's weight, beyond those of the party that has had least.
        self._ahead: dict[_Party, float] = {}
        self._running: dict[int, tuple[_Party, float]] = {}

    def next_job(self, weights: Mapping[_Party, float], job_of: Callable[[_Party], Job | None]) -> Job | None:
        """Ask the parties in turn, until one has a job."""
        held = Counter(party for party, _ in self._running.values())

        def standing(party: _Party) -> float:
            seconds = self._ahead.get(party, 0.0) + held[party] * _RUNNING_SECONDS / weights[party]
            return seconds // self._tolerance if self._tolerance else seconds

        order = sorted(weights, key=standing)
        for index, party in enumerate(order):
            if job := job_of(party):
                least = min(self._ahead.get(other, 0.0) for other in order[index:])
                self._ahead = {other: ahead - least for other, ahead in self._ahead.items() if ahead > least}
                self._running[job.id] = party, weights[party]
                return job
        return None

    def charge(self, seconds: float, still_running: Container[int]) -> None:
        """Count `seconds` against each job that was started here, and then forget those that have ended."""
        for job_id, (party, weight) in list(self._running.items()):
            self._ahead[party] = self._ahead.get(party, 0.0) + seconds / weight
            if job_id not in still_running:
                del self._running[job_id]
