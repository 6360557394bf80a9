"""Keeps a database's tables up to date."""

import pkgutil
from importlib import import_module
from pathlib import Path

from sqlalchemy import Connection, MetaData, inspect, text

import arena.store
from arena.records.errors import ArenaError
from arena.store.base import Base
from arena.store.migrations.triggers import create_triggers, drop_triggers

MIGRATIONS = Path(__file__).parent / "migrations"


def all_tables() -> MetaData:
    for module in pkgutil.walk_packages(arena.store.__path__, "arena.store."):
        if not module.name.startswith("arena.store.migrations."):
            import_module(module.name)
    return Base.metadata


def revisions() -> list[str]:
    """Those that this release knows, oldest first. A migration's file name starts with its revision."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def is_current(connection: Connection) -> bool:
    """Whether the tables are up to date. It does not import Alembic, which every command would wait for."""
    known, revision = revisions(), revision_of(connection)
    if revision is not None and revision not in known:
        raise ArenaError(f"This database was written by a newer President Arena (schema {revision}). Please upgrade.")
    return revision == known[-1]


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Only `head` has the triggers, so a backup's rows can be loaded into a named revision without any effect."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    drop_triggers(connection)
    command.upgrade(config, revision)
    if revision == "head":
        create_triggers(connection, all_tables())
