"""Chooses the pool that a scheduler uses: processes on this machine, or workers on others."""

from arena.records.errors import PlatformError
from arena.records.program import DEFAULT_SANDBOX, SandboxKind
from arena.sandbox import sandbox_class
from arena.service.home import Home
from arena.service.scheduling.pools import local_pool
from arena.workers.pool import Pool


def open_pool(home: Home, kind: SandboxKind = DEFAULT_SANDBOX, workers: int | None = None) -> Pool:
    """The cluster's workers if the settings name a broker. Bots that get no isolation run here even then."""
    if home.broker_url is None or not sandbox_class(kind).isolates:
        return local_pool(home, kind, workers)
    # Celery is an extra, which one machine does without.
    from arena.service.cluster.pool import ClusterPool

    pool = ClusterPool(home, home.broker_url, workers or home.settings.scheduler.workers)
    try:
        pool.check()
    except PlatformError:
        pool.close()
        raise
    return pool
