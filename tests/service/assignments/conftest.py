import pytest

from tests.support.classes.assignments import ROSTER, Course


@pytest.fixture
def course(local_contest):
    course = Course(local_contest)
    course.enrol(ROSTER)
    return course
