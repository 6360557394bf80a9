"""Keeps track of the schedulers that share a home. Each holds a file lock, which a killed one loses at once."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from arena.records.errors import PlatformError
from arena.service.home import Home
from arena.store.jobs import Job, JobState, Runner


@contextmanager
def registered(home: Home, capacity: int) -> Iterator[str]:
    """A new runner's id. When the block ends, its unfinished jobs go back in the queue."""
    runner_id = secrets.token_hex(8)
    try:
        with FileLock(_lock_file(home, runner_id), thread_local=False):
            with home.db.write() as session:
                session.add(Runner(id=runner_id, capacity=capacity))
            yield runner_id
    finally:
        # If this fails, the next runner does it.
        with suppress(PlatformError, OSError):
            release_dead_runners(home)


def live_runners(home: Home, session: Session) -> list[Runner]:
    return [runner for runner in session.scalars(select(Runner)) if _is_alive(home, runner.id)]


def release_dead_runners(home: Home) -> None:
    with home.db.read() as session:
        dead = [runner_id for runner_id in session.scalars(select(Runner.id)) if not _is_alive(home, runner_id)]
    if not dead:
        return
    with home.db.write() as session:
        session.execute(update(Job).where(Job.runner_id.in_(dead)).values(state=JobState.QUEUED, runner_id=None))
        session.execute(delete(Runner).where(Runner.id.in_(dead)))
    for runner_id in dead:
        _lock_file(home, runner_id).unlink(missing_ok=True)


def _lock_file(home: Home, runner_id: str) -> Path:
    return home.path / "runners" / f"{runner_id}.lock"


def _is_alive(home: Home, runner_id: str) -> bool:
    try:
        with FileLock(_lock_file(home, runner_id), blocking=False):
            return False
    except Timeout:
        return True
