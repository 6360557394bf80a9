"""Keeps apart two homes that name one database. Each would take the other's jobs for dead, and lack its files."""

import secrets
from contextlib import closing, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock
from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from arena.store.database import Database

_POSTGRES_LOCK_CLASS = 0x41524E42
_HOLDERS = text(
    "SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND classid = :kind AND objsubid = 2"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


class ServerClaim:
    """Says that the home with this number serves from a database, until it is closed or its process dies."""

    def __init__(self, db: Database, home: int) -> None:
        self._db, self._home = db, home
        self._lock: BaseFileLock | None = None
        self._connection: Connection | None = None

    def renew(self) -> None:
        """Take it, or take it again if PostgreSQL has dropped the connection that held it."""
        if self._db.engine.name == "sqlite":
            if self._lock is None:
                self._lock = FileLock(_folder(self._db) / f"{self._home}.{secrets.token_hex(4)}", thread_local=False)
                self._lock.acquire()
        elif self._home not in serving_homes(self._db):
            self.close()
            with self._db.explained():
                self._connection = self._db.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
                self._connection.detach()
                with closing(self._connection.connection.cursor()) as cursor:
                    cursor.execute(f"SELECT pg_advisory_lock_shared({_POSTGRES_LOCK_CLASS}, {self._home:d})")

    def close(self) -> None:
        if self._connection is not None:
            with suppress(DBAPIError):
                self._connection.invalidate()
                self._connection.close()
        if self._lock is not None:
            self._lock.release()
        self._lock = self._connection = None


def serving_homes(db: Database) -> set[int]:
    if db.engine.name != "sqlite":
        with db.read() as session:
            return set(session.scalars(_HOLDERS, {"kind": _POSTGRES_LOCK_CLASS}))
    homes = set()
    for file in _folder(db).glob("*"):
        try:
            with FileLock(file, blocking=False), suppress(OSError):
                file.unlink()
        except TimeoutError:
            homes.add(int(file.stem))
    return homes


def _folder(db: Database) -> Path:
    file = Path(db.engine.url.database or "").resolve()
    return file.with_name(f".{file.name}.servers")
