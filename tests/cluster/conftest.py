from contextlib import closing

import pytest

from arena.service.home import Home
from tests.support.contest import Contest


@pytest.fixture
def contest(any_home, tmp_path):
    return Contest(any_home, tmp_path)


@pytest.fixture
def local_contest(arena_home, tmp_path):
    with closing(Home(arena_home)) as home:
        yield Contest(home, tmp_path)
