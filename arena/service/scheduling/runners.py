"""Keeps track of the schedulers that share a home. Each holds a file lock, which a killed one loses at once."""

import secrets
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock, Timeout
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, PlatformError
from arena.service.home import Home
from arena.store.jobs import Job, JobState, Runner
from arena.store.operations.servers import ServerClaim, serving_homes


@contextmanager
def registered(home: Home, capacity: int) -> Iterator[str]:
    """A new runner's id. When the block ends, its unfinished jobs go back in the queue."""
    _require_no_other_home(home)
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


@contextmanager
def serving(home: Home) -> Iterator[ServerClaim]:
    """While the block lasts, no other home may serve or play on this home's database."""
    _require_no_other_home(home)
    with closing(ServerClaim(home.db, _number(home))) as claim:
        claim.renew()
        # Two may have started at once.
        _require_no_other_home(home)
        yield claim


def _require_no_other_home(home: Home) -> None:
    if serving_homes(home.db) - {_number(home)}:
        raise ArenaError(
            f"A server with another home folder than {home.path} is using the database {home.db.engine.url.database}. "
            "Use its home folder, stop it, or give this arena a database of its own."
        )


def _number(home: Home) -> int:
    """It is the same wherever the folder is mounted, and differs for a copy."""
    file = home.created() / "home-id"
    with FileLock(home.path / "open.lock"):
        if not file.exists():
            file.write_text(secrets.token_hex(8), encoding="ascii")
    return zlib.crc32(file.read_bytes() + str(file.stat().st_ino).encode()) >> 1


class Pause(NamedTuple):
    reason: str
    public_cause: str = PlatformError.public_cause

    @classmethod
    def after(cls, error: Exception) -> Self:
        return cls(str(error), error.public_cause) if isinstance(error, PlatformError) else cls(str(error))


def publish_pause(home: Home, runner_id: str, pause: Pause | None) -> None:
    reason, cause = pause or (None, None)
    with home.db.write() as session:
        session.execute(update(Runner).where(Runner.id == runner_id).values(paused_reason=reason, paused_cause=cause))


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
