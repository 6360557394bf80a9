"""A short, seeded run of the fuzzer over every reader of users' files."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.fuzzed_readers import READERS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")


def python(*arguments):
    root = Path(__file__).parents[1]
    return subprocess.run([sys.executable, *arguments], cwd=root, capture_output=True, text=True, check=False)


@pytest.mark.slow
def test_no_input_gives_a_traceback_or_passes_the_caps():
    ran = python("-m", "tests.support.fuzzing", "1", "40")
    assert (ran.returncode, ran.stdout.count("40 cases, 0 failed")) == (0, len(READERS)), ran.stdout + ran.stderr


@pytest.mark.slow
def test_the_caps_catch_a_reader_that_has_no_bound():
    script = """
import re
from tests.support import fuzzing
print(fuzzing.failure_of(lambda: bytes(2 * fuzzing.MEMORY_MB * 2**20)))
fuzzing.CPU_SECONDS = 0.1
print(fuzzing.failure_of(lambda: re.match("(a+)+b", "a" * 99)))
"""
    assert [line.split()[0] for line in python("-c", script).stdout.splitlines()] == ["MemoryError", "TooSlow"]
