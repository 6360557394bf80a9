from contextlib import closing

import pytest
from sqlalchemy import text, update

from arena.records.errors import PlatformError
from arena.service.home import Home
from arena.store.bots import Ladder


def test_the_version_changes_with_a_commit_from_anywhere(any_home):
    seen = [any_home.db.version()]
    with closing(any_home.connect()) as elsewhere:
        for deals, db in enumerate((any_home.db, elsewhere, any_home.db), 1):
            with db.write() as session:
                session.execute(update(Ladder).values(deals=deals))
                seen.append(any_home.db.version())
            assert any_home.db.version() not in seen


def test_reading_and_an_empty_transaction_leave_the_version_alone(any_home):
    def unchanged():
        before = any_home.db.version()
        with any_home.db.write() as session:
            session.get_one(Ladder, 1)
        return any_home.db.version() == before

    # On PostgreSQL it also moves when autovacuum commits.
    assert unchanged() or unchanged()


def test_the_version_outlives_its_connection(postgres_url, arena_home, monkeypatch):
    monkeypatch.setenv("ARENA_DATABASE_URL", postgres_url)
    with closing(Home(arena_home)) as home:
        before = home.db.version()
        with home.db.read() as session:
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            session.execute(text(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}"))
        assert home.db.version() != before
        assert home.db.version() == home.db.version()


def test_a_writer_that_does_not_wait_is_turned_away_only_while_there_is_another(any_home):
    with any_home.db.write() as session:
        session.execute(update(Ladder).values(deals=1))
        with pytest.raises(PlatformError), any_home.db.write(wait=False) as second:
            second.execute(update(Ladder).values(deals=2))
    with any_home.db.write(wait=False) as session:
        assert session.get_one(Ladder, 1).deals == 1
