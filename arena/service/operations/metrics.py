"""The arena's figures for Prometheus. They are read from the database, so they cover every process that plays."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from arena.records.errors import PlatformError
from arena.service.cluster.workers import list_workers
from arena.service.home import Home
from arena.service.operations.health import health
from arena.store.bots import Entry, EntryState, Ladder
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Match, Purpose
from arena.workers.remote.messages import WorkerState


class ArenaMetrics(Collector):
    def __init__(self, home: Home) -> None:
        self._home = home

    def collect(self) -> Iterator[Metric]:
        now = health(self._home)
        yield GaugeMetricFamily("arena_database_up", "Whether the database answers", now.database)
        yield GaugeMetricFamily("arena_playing", "Whether a scheduler runs, has workers and is not paused", now.playing)
        yield GaugeMetricFamily("arena_disk_free_bytes", "Room in the home", shutil.disk_usage(self._home.path).free)
        try:
            yield from self._play()
            yield from self._workers()
        except PlatformError:
            return

    def _play(self) -> Iterator[Metric]:
        with self._home.db.read() as session:
            latest = session.scalar(select(Match).order_by(Match.job_id.desc()).limit(1))
            matches = session.scalar(select(func.count()).select_from(Match)) or 0
            faulted = session.scalar(select(func.count()).where(Match.faulted)) or 0
            voids = session.scalar(select(func.sum(Job.voids)).where(PENDING)) or 0
            jobs = session.execute(select(Job.state, Job.purpose, func.count()).group_by(Job.state, Job.purpose)).all()
            entries = session.execute(
                select(Ladder.name, Entry.state, func.count()).join(Entry.ladder).group_by(Ladder.name, Entry.state)
            ).all()
        yield CounterMetricFamily("arena_matches", "Matches recorded", matches)
        yield CounterMetricFamily("arena_faulted_matches", "Matches that a bot's fault ended", faulted)
        finished = latest.finished_at.timestamp() if latest else 0
        yield GaugeMetricFamily("arena_last_match_timestamp_seconds", "When the latest match was recorded", finished)
        yield GaugeMetricFamily("arena_pending_voids", "Failed attempts of the jobs that are still to do", voids)
        counts = {(state, purpose): 0 for state in JobState for purpose in Purpose}
        counts |= {(state, purpose): count for state, purpose, count in jobs}
        yield _gauges("arena_jobs", "Builds and matches without a result", ("state", "purpose"), counts)
        seated = {(name, state): count for name, state, count in entries if state != EntryState.REPLACED}
        yield _gauges("arena_entries", "Versions on ladders", ("ladder", "state"), seated)

    def _workers(self) -> Iterator[Metric]:
        workers = list_workers(self._home)
        states = Counter(worker.state for worker in workers)
        counts = {(state,): states[state] for state in (*get_args(WorkerState), "lost")}
        yield _gauges("arena_workers", "Workers on other hosts, seen within a day", ("state",), counts)
        slots = sum(worker.capacity for worker in workers)
        yield GaugeMetricFamily("arena_worker_slots", "Jobs that those workers can run at once", slots)


def _gauges(name: str, meaning: str, labels: Sequence[str], values: Mapping[Any, int]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=labels)
    for key, value in values.items():
        family.add_metric([str(part) for part in key], value)
    return family
