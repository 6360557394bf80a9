import pytest

from tests.support.assignments import ROSTER, Course


@pytest.fixture
def course(local_contest):
    course = Course(local_contest)
    course.enrol(ROSTER)
    return course
