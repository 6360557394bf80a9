import pytest

from tests.support.classes.classroom import Classroom


@pytest.fixture
def room(local_contest):
    return Classroom(local_contest)
