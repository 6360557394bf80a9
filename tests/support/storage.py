"""Fixtures for PostgreSQL and RabbitMQ. Each server starts when first needed, and serves the whole session."""

import shutil
from contextlib import closing

import pytest

from tests.support.services import missing


@pytest.fixture(scope="session")
def postgres():
    from tests.support.servers.postgres import Postgres, postgres_programs

    if not postgres_programs():
        missing("PostgreSQL (apt install postgresql)")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def rabbitmq():
    from tests.support.servers.rabbitmq import RabbitMQ, rabbitmq_program

    if not rabbitmq_program():
        missing("RabbitMQ (apt install rabbitmq-server)")
    with RabbitMQ() as broker:
        yield broker


@pytest.fixture(scope="session")
def migrated_template(postgres):
    from arena.store.database import Database

    name = postgres.create_database()
    with closing(Database(postgres.url(name))) as database:
        database.migrate()
    return name


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    from arena.store.database import Database

    file = tmp_path_factory.mktemp("migrated") / "arena.db"
    with closing(Database(f"sqlite:///{file}")) as database:
        database.migrate()
    return file


@pytest.fixture
def sqlite_home(arena_home, migrated_file):
    """The test's home folder, with the tables and no rows."""
    shutil.copy(migrated_file, arena_home)
    return arena_home


@pytest.fixture
def postgres_url(postgres, migrated_template):
    """A database of this test's own, with the tables and no rows."""
    name = postgres.create_database(migrated_template)
    yield postgres.url(name)
    postgres.drop_database(name)


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
def any_home(request, arena_home, monkeypatch):
    """A fresh Home on each database in turn. `arena` commands that the test runs use it too."""
    from arena.service.home import Home

    if request.param == "postgresql":
        monkeypatch.setenv("ARENA_DATABASE_URL", request.getfixturevalue("postgres_url"))
    else:
        request.getfixturevalue("sqlite_home")
    with closing(Home(arena_home)) as home:
        yield home


@pytest.fixture
def contest(any_home, tmp_path):
    """On SQLite and on PostgreSQL in turn."""
    from tests.support.contest import Contest

    return Contest(any_home, tmp_path)


@pytest.fixture
def local_contest(sqlite_home, tmp_path):
    """On SQLite alone, for what does not depend on the database."""
    from arena.service.home import Home
    from tests.support.contest import Contest

    with closing(Home(sqlite_home)) as home:
        yield Contest(home, tmp_path)


@pytest.fixture
def folder(tmp_path):
    """An empty folder for a class's submissions."""
    (tmp_path / "class").mkdir()
    return tmp_path / "class"
