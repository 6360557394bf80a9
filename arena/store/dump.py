"""Copies tables to and from JSON lines that any database can read.

Tables are read from the database and not from the models, so that rows of an older schema load into that schema.
"""

import base64
import json
from collections.abc import Callable
from datetime import datetime
from typing import IO, Any

from sqlalchemy import JSON, Column, Connection, DateTime, LargeBinary, MetaData, Table, event, func, select, text

from arena.store import schema

_BATCH = 200
_BATCH_BYTES = 1024 * 1024
# The largest row is what a bot printed in one match, which the highest limits let come to 40 MB before base 64.
_LONGEST_LINE = 256 * 1024 * 1024
_MOST_VALUES = 1_000_000


def stored_tables(connection: Connection) -> list[Table]:
    """All but Alembic's, each after those that it refers to."""
    metadata = MetaData()

    @event.listens_for(metadata, "column_reflect")
    def keep_null(inspector: Any, table: Table, column: dict[str, Any]) -> None:
        if isinstance(column["type"], JSON):
            column["type"] = JSON(none_as_null=True)

    metadata.reflect(connection)
    return [table for table in metadata.sorted_tables if table.name != "alembic_version"]


def own_tables(connection: Connection) -> list[Table]:
    """As `stored_tables`, without those of any other program that shares the database."""
    ours = schema.all_tables().tables
    return [table for table in stored_tables(connection) if table.name in ours]


def row_count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0


def write_rows(connection: Connection, table: Table, file: IO[bytes]) -> int:
    """Write the columns' names and then each row, and return the count. A row may refer to an earlier one."""
    file.write(_line([column.name for column in table.columns]))
    count = 0
    for row in connection.execute(select(table).order_by(*table.primary_key).execution_options(yield_per=_BATCH)):
        file.write(_line(list(row)))
        count += 1
    return count


def read_rows(connection: Connection, table: Table, file: IO[bytes]) -> int:
    """Raises `ValueError` at a line that is far larger than any row."""
    readers = [(name, _reader(table.columns[name])) for name in json.loads(_next_line(file) or b"[]")]
    count = 0
    while batch := _next_batch(file):
        rows = [
            {name: None if value is None else read(value) for (name, read), value in zip(readers, row, strict=True)}
            for row in batch
        ]
        connection.execute(table.insert(), rows)
        count += len(rows)
    return count


def last_id(connection: Connection, table: Table) -> int:
    """The highest id that was ever given out, which for jobs is usually that of a row long deleted."""
    if (column := table.autoincrement_column) is None:
        return 0
    if connection.dialect.name == "sqlite":
        given = text("SELECT seq FROM sqlite_sequence WHERE name = :table")
    else:
        given = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, :column)::regclass)")
    names = {"table": table.name, "column": column.name}
    return max(connection.scalar(given, names) or 0, connection.scalar(select(func.max(column))) or 0)


def continue_ids(connection: Connection, table: Table, last: int) -> None:
    if (column := table.autoincrement_column) is None or not last:
        return
    values = {"table": table.name, "column": column.name, "last": last}
    if connection.dialect.name == "sqlite":
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)
    else:
        connection.execute(text("SELECT setval(pg_get_serial_sequence(:table, :column), :last)"), values)


def _next_batch(file: IO[bytes]) -> list[Any]:
    rows: list[Any] = []
    size = 0
    while len(rows) < _BATCH and size < _BATCH_BYTES and (line := _next_line(file)):
        rows.append(json.loads(line))
        size += len(line)
    return rows


def _next_line(file: IO[bytes]) -> bytes:
    line = file.readline(_LONGEST_LINE + 1)
    if len(line) > _LONGEST_LINE or sum(map(line.count, b",[{")) > _MOST_VALUES:
        raise ValueError("a row is too long")
    return line


def _line(values: list[Any]) -> bytes:
    return json.dumps(values, separators=(",", ":"), default=_as_text).encode() + b"\n"


def _as_text(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else base64.b64encode(value).decode()


def _reader(column: Column[Any]) -> Callable[[Any], Any]:
    if isinstance(column.type, DateTime):
        return datetime.fromisoformat
    return base64.b64decode if isinstance(column.type, LargeBinary) else lambda value: value
