"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DatabaseError, DBAPIError, InterfaceError, OperationalError
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, PlatformError
from arena.store import dump, schema
from arena.store.memo import Memo

_URL_ADVICE = "The database URL must look like postgresql://user:password@host/name"
_BUSY_SECONDS = 60
_STEPS_SECONDS = 0.2
# SQLite keeps no queue. A writer that waits tries again every 0.1 seconds.
_GIVE_WAY_SECONDS = 0.12
_READER_WAIT_MS = 200
_MANY_ROWS = 20
_UNCHANGING_KEPT = 8
_POSTGRES_WRITE_LOCK = 0x41524E41


class DatabaseUnusableError(PlatformError):
    """It is away, full, damaged, or has been busy for too long."""

    public_cause = "The server cannot use its database."


class Database:
    """Any number of readers, and one writer at a time across all processes.

    With one writer, code can check and then change without races, and ids follow the order of commits.
    """

    def __init__(self, url: str | URL) -> None:
        self.engine = _create_engine(url)
        self._writer = self.engine.execution_options(arena_writes=True)
        self._impatient_writer = self._writer.execution_options(arena_waits=False)
        self._info = {"unchanging": Memo(_UNCHANGING_KEPT)}
        self._watcher: Connection | None = None
        self._watchers_opened = 0
        self._watching = threading.Lock()

    def migrate(self) -> None:
        with self.read() as session:
            if schema.is_current(session.connection()):
                return
        with self.write() as session:
            schema.upgrade(session.connection())

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session that sees one moment of the database."""
        with self.explained(), Session(self.engine, expire_on_commit=False, info=self._info) as session:
            yield session

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[Session]:
        """A transaction that commits whole when the block ends, or not at all. Never open one inside another.

        Without `wait`, it raises `PlatformError` at once if there is another writer.
        """
        writer = self._writer if wait else self._impatient_writer
        with self.explained(), Session(writer, expire_on_commit=False, info=self._info) as session, session.begin():
            yield session

    def in_steps(self, step: Callable[[Session], bool]) -> None:
        """Run `step`, each time in a transaction of its own, until it returns false. Other writers get their turns."""
        more = True
        while more:
            until = time.monotonic() + _STEPS_SECONDS
            while more and time.monotonic() < until:
                with self.write() as session:
                    more = step(session)
            time.sleep(_GIVE_WAY_SECONDS if more else 0)

    def size(self) -> int:
        """Of SQLite's file, in bytes."""
        return int(
            self._outside_transaction("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0]
        )

    def empty_log(self) -> bool:
        """Write SQLite's log back to its file, and empty it. That fails while another connection reads an old state."""
        # The first does the bulk of the work, and holds up no writer.
        self._outside_transaction("PRAGMA wal_checkpoint(PASSIVE)")
        return not self._outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)", _READER_WAIT_MS)[0]

    def rewrite(self) -> None:
        """Make SQLite's file afresh from its rows. It holds the write lock throughout."""
        self._outside_transaction("VACUUM")

    def _outside_transaction(self, statement: str, wait_ms: int = _BUSY_SECONDS * 1_000) -> Any:
        with self.explained(), closing(self.engine.raw_connection()) as connection:
            cursor = connection.cursor()
            try:
                cursor.execute(f"PRAGMA busy_timeout = {wait_ms}")
                cursor.execute(statement)
                return cursor.fetchone()
            except sqlite3.Error as error:
                raise DatabaseUnusableError(
                    f"The database {self.engine.url.database} cannot be used: {error}"
                ) from error
            finally:
                cursor.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1_000}")

    def version(self) -> object:
        """A value that changes with every commit, by any process. If it cannot be read, it equals no other."""
        query = "PRAGMA data_version" if self.engine.name == "sqlite" else "SELECT txid_current_snapshot()::text"
        with self._watching:
            try:
                if self._watcher is None:
                    # SQLite counts for each connection, and leaves out the connection's own commits.
                    self._watcher = self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
                    self._watcher.detach()
                    self._watchers_opened += 1
                with closing(self._watcher.connection.cursor()) as cursor:
                    cursor.execute(query)
                    return self._watchers_opened, cursor.fetchall()
            except (DBAPIError, self.engine.dialect.loaded_dbapi.Error):
                self._close_watcher()
                return object()

    def close(self) -> None:
        with self._watching:
            self._close_watcher()
        self.engine.dispose()

    def _close_watcher(self) -> None:
        if self._watcher is not None:
            self._watcher.invalidate()
            self._watcher.close()
        self._watcher = None

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns a failure of the database itself into `DatabaseUnusableError`."""
        try:
            yield
        except DBAPIError as error:
            # A plain DatabaseError is a damaged file. Its other subclasses are bugs in a query.
            if isinstance(error, OperationalError | InterfaceError) or type(error) is DatabaseError:
                cause = str(error.orig).strip().partition("\n")[0]
                raise DatabaseUnusableError(
                    f"The database {self.engine.url.database} cannot be used: {cause}"
                ) from error
            raise


def unchanging(session: Session) -> Memo:
    """Where this database's sessions keep what they have read of rows that never change."""
    memo: Memo = session.info["unchanging"]
    return memo


@event.listens_for(Session, "before_flush")
def _number_many_rows(session: Session, *_: Any) -> None:
    """On SQLite, rows that have no ids are inserted one at a time. With one writer, the next ids are known."""
    if len(session.new) < _MANY_ROWS or session.get_bind().dialect.name != "sqlite":
        return
    by_table = defaultdict[Table, list[Any]](list)
    for row in session.new:
        by_table[row.__table__].append(row)
    for table, rows in by_table.items():
        if "id" in table.c and table.autoincrement_column is table.c.id and all(row.id is None for row in rows):
            for number, row in enumerate(rows, dump.last_id(session.connection(), table) + 1):
                row.id = number


def _create_engine(address: str | URL) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError) as error:
        raise ArenaError(_URL_ADVICE) from error
    if url.get_backend_name() == "sqlite":
        return _sqlite_engine(url)
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _postgres_engine(url)
    raise ArenaError(f"The database must be SQLite or PostgreSQL, not {url.get_backend_name()}")


def _sqlite_engine(url: URL) -> Engine:
    advice = "A SQLite URL must name a file, such as sqlite:////srv/arena.db. With no URL, it is in the arena's home."
    if not url.database or ":memory:" in url.database or "\0" in url.database or url.query.get("mode") == "memory":
        raise ArenaError(advice)
    try:
        engine = create_engine(url.set(drivername="sqlite"), connect_args={"timeout": _BUSY_SECONDS}, max_overflow=-1)
    except (ArgumentError, TypeError, ValueError) as error:
        raise ArenaError(advice) from error

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        # The driver's own transactions start too late and leave out schema changes.
        connection.isolation_level = None
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")
        # In the default 2 MB, a write that touches every bot of a large class would spill its pages again and again.
        connection.execute("PRAGMA cache_size = -16384")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if _waits(connection):
            connection.exec_driver_sql("BEGIN IMMEDIATE" if _writes(connection) else "BEGIN")
            return
        connection.exec_driver_sql("PRAGMA busy_timeout = 0")
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1_000}")

    return engine


def _postgres_engine(url: URL) -> Engine:
    try:
        engine = create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, max_overflow=45)
    except (ArgumentError, TypeError, ValueError) as error:
        raise ArenaError(_URL_ADVICE) from error
    except ImportError as error:
        raise ArenaError("PostgreSQL needs the cluster extra: pip install 'president-arena[cluster]'") from error

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if not _waits(connection):
            connection.exec_driver_sql("SET LOCAL lock_timeout = 1")
        if _writes(connection):
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _POSTGRES_WRITE_LOCK})
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    return engine


def _writes(connection: Connection) -> bool:
    return bool(connection.get_execution_options().get("arena_writes"))


def _waits(connection: Connection) -> bool:
    return bool(connection.get_execution_options().get("arena_waits", True))
