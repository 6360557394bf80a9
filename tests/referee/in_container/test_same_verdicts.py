"""The tests of verdicts and of the clock, run again with the referee in a container."""

import pytest

from tests.referee.test_cheating_the_clock import test_computing_in_others_turns_is_charged  # noqa: F401
from tests.referee.test_verdicts import *  # noqa: F403

pytestmark = pytest.mark.docker
