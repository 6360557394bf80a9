"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DatabaseError, DBAPIError, InterfaceError, OperationalError
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, PlatformError
from arena.store import schema

_BUSY_SECONDS = 60
_POSTGRES_WRITE_LOCK = 0x41524E41


class Database:
    """Any number of readers, and one writer at a time across all processes.

    With one writer, code can check and then change without races, and ids follow the order of commits.
    """

    def __init__(self, url: str | URL) -> None:
        self.engine = _create_engine(url)
        self._writer = self.engine.execution_options(arena_writes=True)

    def migrate(self) -> None:
        with self.read() as session:
            if schema.is_current(session.connection()):
                return
        with self.write() as session:
            schema.upgrade(session.connection())

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session that sees one moment of the database."""
        with self._explained(), Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that commits whole when the block ends, or not at all. Never open one inside another."""
        with self._explained(), Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            # A plain DatabaseError is a damaged file. Its other subclasses are bugs in a query.
            if isinstance(error, OperationalError | InterfaceError) or type(error) is DatabaseError:
                cause = str(error.orig).strip().partition("\n")[0]
                raise PlatformError(f"The database {self.engine.url.database} cannot be used: {cause}") from error
            raise


def _create_engine(address: str | URL) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError) as error:
        raise ArenaError("The database URL must look like postgresql://user:password@host/name") from error
    if url.get_backend_name() == "sqlite":
        return _sqlite_engine(url)
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _postgres_engine(url)
    raise ArenaError(f"The database must be SQLite or PostgreSQL, not {url.get_backend_name()}")


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        # The driver's own transactions start too late and leave out schema changes.
        connection.isolation_level = None
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if _writes(connection) else "BEGIN")

    return engine


def _postgres_engine(url: URL) -> Engine:
    try:
        engine = create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, max_overflow=45)
    except ImportError as error:
        raise ArenaError("PostgreSQL needs the cluster extra: pip install 'president-arena[cluster]'") from error

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if _writes(connection):
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _POSTGRES_WRITE_LOCK})
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    return engine


def _writes(connection: Connection) -> bool:
    return bool(connection.get_execution_options().get("arena_writes"))
