from contextlib import closing

import pytest

from arena.service.home import Home
from tests.support.contest import Contest


@pytest.fixture
def contest(any_home, tmp_path):
    """On SQLite and on PostgreSQL in turn."""
    return Contest(any_home, tmp_path)


@pytest.fixture
def local_contest(arena_home, tmp_path):
    """On SQLite alone, for what does not depend on the database."""
    with closing(Home(arena_home)) as home:
        yield Contest(home, tmp_path)
