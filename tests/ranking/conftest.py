from contextlib import closing

import pytest

from arena.service.home import Home
from tests.support.contest import Contest


@pytest.fixture
def contest(arena_home, tmp_path):
    with closing(Home(arena_home)) as home:
        yield Contest(home, tmp_path)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "class").mkdir()
    return tmp_path / "class"
