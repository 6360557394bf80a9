"""Spares each test the work that an arena does once in its life, or that is slow on purpose.

All of it holds only in the tests' own process. The commands, servers and workers that they start do the whole work.
"""

import os
import sqlite3
from contextlib import closing

import pytest
from argon2 import PasswordHasher
from sqlalchemy import Engine, event, inspect
from sqlalchemy.engine.default import DefaultDialect

from arena.sandbox.bundles import python_code, python_outline
from arena.service.accounts import passwords
from arena.store.database import Database

_REAL_HASHER = passwords._hasher
_SHORT_SOURCE = 1_000


@pytest.fixture(scope="session", autouse=True)
def shared_costs(migrated_file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passwords, "_hasher", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
        _compile_sql_once(patch)
        _wait_for_no_disk(patch)
        _copy_new_databases(patch, migrated_file)
        _parse_short_sources_here(patch)
        yield


@pytest.fixture
def real_hashes(monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", _REAL_HASHER)


def _compile_sql_once(patch):
    """SQLAlchemy keeps what it compiles for one engine and its dialect, and every test has a new engine."""
    compiled = {}
    patch.setattr(DefaultDialect, "__eq__", lambda one, other: type(one) is type(other))
    patch.setattr(DefaultDialect, "__hash__", lambda dialect: hash(type(dialect)))
    event.listen(Engine, "engine_connect", lambda connection: connection.execution_options(compiled_cache=compiled))


def _wait_for_no_disk(patch):
    """Only a cut in the power would show the difference."""
    patch.setattr(os, "fsync", lambda file: None)

    @event.listens_for(Engine, "engine_connect")
    def _(connection):
        if connection.dialect.name == "sqlite":
            connection.connection.driver_connection.execute("PRAGMA synchronous = OFF")


def _copy_new_databases(patch, migrated_file):
    migrate = Database.migrate

    def copy_or_migrate(database):
        with database.explained(), database.engine.connect() as connection:
            if connection.dialect.name == "sqlite" and not inspect(connection).get_table_names():
                connection.rollback()
                with closing(sqlite3.connect(migrated_file)) as migrated:
                    migrated.backup(connection.connection.driver_connection)
        migrate(database)

    patch.setattr(Database, "migrate", copy_or_migrate)


def _parse_short_sources_here(patch):
    """Each upload would start an interpreter, to guard against a cost that so little text cannot have."""
    confined = python_code.confined

    def parse(module, function, sources):
        if sum(map(len, sources)) > _SHORT_SOURCE:
            return confined(module, function, sources)
        return getattr(python_outline, function)(sources)

    patch.setattr(python_code, "confined", parse)
