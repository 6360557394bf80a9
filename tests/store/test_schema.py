import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from arena.records.errors import ArenaError, PlatformError
from arena.service.home import Home
from arena.store import schema
from arena.store.database import Database


def test_the_migrations_make_the_tables_that_the_models_describe(any_home):
    with any_home.db.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), schema.all_tables()) == []


def test_a_database_from_a_later_release_is_left_alone(any_home):
    with any_home.db.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ArenaError, match="written by a newer President Arena"):
        any_home.db.migrate()


def test_sqlite_keeps_a_write_ahead_log(arena_home):
    with Home(arena_home).db.read() as session:
        assert session.scalar(text("PRAGMA journal_mode")) == "wal"


def test_a_damaged_file_is_named_and_kept(arena_home):
    (arena_home / "arena.db").write_bytes(b"not a database" * 100)
    with pytest.raises(PlatformError, match=r"arena\.db cannot be used: file is not a database"):
        Home(arena_home).db.migrate()
    assert (arena_home / "arena.db").read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("url", ["nonsense", "mysql://user:hunter2@localhost/arena"])
def test_a_wrong_url_is_refused_without_its_password(url):
    with pytest.raises(ArenaError, match=r"(?i)postgresql") as refusal:
        Database(url)
    assert "hunter2" not in str(refusal.value)
