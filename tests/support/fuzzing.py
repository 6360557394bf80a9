"""Feeds damaged and hostile inputs to our readers, under a cap on memory and on CPU time.

    python -m tests.support.fuzzing SEED CASES [READER...]

Each reader must give a result or one of the errors that are meant for people. It prints a line for each case that does
not, and then exits with status 1. The caps hold for the whole process, so a test runs this as a program.
"""

import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import psutil

from arena.records.errors import ArenaError
from arena_sdk.president import PresidentError
from tests.support.fuzzed_readers import READERS

MEMORY_MB = 128
CPU_SECONDS = 5

_PIECES = [
    *(bytes([sign]) for sign in b"[]{}()\"'\\\n\r\t .,=:;#$*-@/&!|\x000\xff"),
    *(b"a.", b'"a".', b"[[a]]\n", b'{"a":', b"{a=", b'"""', b"\\\n", b"${a:-", b"$a", b"- ", b"../", b"\xef\xbb\xbf"),
    *(b"\\ud800", b"\\u0000", b"\\U7fffffff", b"\xed\xa0\x80", "é٣²\u2028".encode(), b"\xff\xff\xff\x7f"),
]
_VALUES = [
    *(b"-1", b"0", b"1e999", b"nan", b"inf", b"9" * 20, b"9" * 5000, b"0x" + b"f" * 5000, b"true", b"null", b"1.5"),
    *(b'""', b'"\\ud800"', b'"\\u0000"', b"[]", b"{}", b"[[]]", b"[" * 5000, b"[" * 900 + b"]" * 900, b"1979-05-27"),
]
_VALUE = re.compile(rb'"[^"\n]{0,200}"|\d+|true|false|null|\[[^][]{0,200}\]')


def mutated(data, rng, longest):
    """Faults of cost show only at size, so one kind of change repeats a piece until the input is long."""
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.randrange(len(data) + 1)
        piece = rng.choice([rng.choice(_PIECES), data[at : at + rng.choice([1, 2, 5, 20, 80])] or b"a"])
        match rng.randrange(6):
            case 0:
                data = data[:at] + piece + data[at:]
            case 1:
                data = data[:at] + data[at + rng.choice([1, 4, 30, len(data)]) :]
            case 2:
                data = data[:at] + rng.choice([rng.randbytes(1), piece]) + data[at + 1 :]
            case 3:
                room = max(0, longest - len(data)) // rng.choice([1, 1, 8, 200])
                data = data[:at] + piece * (room // len(piece)) + data[at:]
            case _:
                if found := _VALUE.search(data, at) or _VALUE.search(data):
                    data = data[: found.start()] + rng.choice(_VALUES) + data[found.end() :]
    return data


class TooSlow(BaseException):
    """No reader may catch it."""


def _give_up(*_):
    raise TooSlow(f"more than {CPU_SECONDS} s of CPU")


def failure_of(read):
    """What went wrong, or None."""
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MEMORY_MB * 2**20, hard))
    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        read()
    except (ArenaError, PresidentError):
        return None
    except (Exception, TooSlow) as error:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if "/arena" in frame.filename] or frames
        return f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}: {str(error)[:200]!a}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
    return None


def fuzz(name, seed, cases):
    """Print each failure, and give their number."""
    failures, slowest = 0, 0.0
    with tempfile.TemporaryDirectory() as scratch:
        read = READERS[name](Path(scratch))
        read(lambda data, longest: data, random.Random(0))  # Undamaged, the sample must be read.
        for case in range(cases):
            rng, start = random.Random(f"{seed} {name} {case}"), time.process_time()
            if failure := failure_of(lambda rng=rng: read(lambda data, longest: mutated(data, rng, longest), rng)):
                print(f"{name}, seed {seed}, case {case}: {failure}", flush=True)
                failures += 1
            slowest = max(slowest, time.process_time() - start)
    print(f"{name}: {cases} cases, {failures} failed, the slowest took {slowest:.2f} s", flush=True)
    return failures


if __name__ == "__main__":
    seed, cases, *names = sys.argv[1:]
    sys.exit(1 if sum(fuzz(name, seed, int(cases)) for name in names or READERS) else 0)
