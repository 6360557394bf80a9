"""Rows in the tables of an earlier revision."""

from datetime import datetime

from arena.store import dump, schema

_BLANK = {bool: False, int: 0, float: 0.0, str: "", dict: {}, datetime: datetime(2026, 1, 1)}


def tables_of(connection, revision):
    """Makes them, and gives `add(table, **values)`, which fills in the other columns that need a value."""
    schema.upgrade(connection, revision)
    tables = {table.name: table for table in dump.stored_tables(connection)}

    def add(table, **values):
        blank = {each.name: _BLANK.get(each.type.python_type, {}) for each in tables[table].c if not each.nullable}
        connection.execute(tables[table].insert().values(blank | values))

    return add
