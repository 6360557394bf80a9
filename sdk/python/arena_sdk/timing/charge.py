"""A timer that runs as the charge does: with the bot's CPU time and its sleep, but not with its waits for a core."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.timing.processes import Family, Thread, own_thread

IDLE_SHARE = 0.01
"""The share of a core that is free between turns."""
_SLOWEST = 40
"""The timer never runs this many times slower than the wall clock, as the referee stops waiting at 50."""
_READ_EVERY = 0.001
_SHORT_SLEEP = 0.002
_FIRST_SEARCH, _SEARCH_EVERY = 0.005, 0.04


class Timer:
    """Reads a plain clock. The wall clock is for a referee that charges the time that passes, or does not say."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock

    def __call__(self) -> float:
        return self._clock()

    def asked(self) -> float:
        """A question has come. Gives the reading from which its answer is charged."""
        return self()

    def answered(self) -> None:
        pass


@dataclass(slots=True)
class _Question:
    reading: float
    wall: float
    cpu: float
    own_awake: float
    next_search: float
    awake_at_first: dict[str, float] = field(default_factory=dict)
    busiest: Thread | None = None


class ChargeTimer(Timer):
    """Make it, and tell it of questions and answers, on one thread. Any thread may read it.

    A bot is asleep only while all of its threads are. So it was awake for at least as long as its busiest thread, and
    the rest of the time is taken for sleep. With `relaying`, this thread only takes turns with one that thinks.
    """

    def __init__(self, *, relaying: bool = False) -> None:
        self._relaying = relaying
        self._pid = os.getpid()
        self._own = own_thread()
        self._family = Family()
        self._starting = True
        self._last = (time.perf_counter(), 0.0)
        self._answered = (self._last[0], self._family.cpu())
        self.asked()

    def asked(self) -> float:
        wall, cpu = time.perf_counter(), self._family.cpu()
        reading = self._last[1] + wall - self._last[0]
        self._question = _Question(reading, wall, cpu, self._own_awake(), 0 if self._relaying else _FIRST_SEARCH)
        self._last = (wall, reading)
        return reading - max(0.0, cpu - self._answered[1] - IDLE_SHARE * (wall - self._answered[0]))

    def answered(self) -> None:
        if self._starting:
            # What the processes that came with the start have used so far is no part of a move.
            self._family.threads()
            self._starting = False
        self._answered = (time.perf_counter(), self._family.cpu())

    def __call__(self) -> float:
        read_at, reading = self._last
        passed = time.perf_counter() - read_at
        # A forked child cannot watch its parent's threads.
        if passed < _READ_EVERY or os.getpid() != self._pid:
            return reading + passed
        question = self._question
        reading = max(reading + _READ_EVERY, question.reading + self._spent(question))
        self._last = (time.perf_counter(), reading)
        return reading

    def _spent(self, question: _Question) -> float:
        wall = time.perf_counter() - question.wall
        own = self._own_awake() - question.own_awake
        if self._last[1] - question.reading + _READ_EVERY >= question.next_search and (
            wall - own > _SHORT_SLEEP or not self._family.is_one_process()
        ):
            self._search(question)
            # Opening files can put the bot to sleep.
            wall, own = time.perf_counter() - question.wall, self._own_awake() - question.own_awake
        busiest = question.busiest
        other = max(0.0, busiest.awake() - question.awake_at_first[busiest.folder]) if busiest else 0.0
        cpu = self._family.cpu() - question.cpu
        asleep = wall - (own + other if self._relaying else max(own, other))
        # Threads that take turns look asleep for much of the time, which is no reason to outrun the wall clock.
        return max(cpu, min(cpu + asleep, wall), wall / _SLOWEST)

    def _search(self, question: _Question) -> None:
        """Find new processes, and the busiest other thread. This is too slow to do at each reading."""
        so_far, most = self._last[1] - question.reading, -1.0
        question.next_search = so_far + min(_SEARCH_EVERY, _FIRST_SEARCH + 3 * so_far)
        for folder in self._family.threads():
            with suppress(OSError):
                awake = (thread := Thread(folder)).awake()
                gain = awake - question.awake_at_first.setdefault(folder, awake)
                if gain > most and folder != self._own.folder:
                    question.busiest, most = thread, gain

    def _own_awake(self) -> float:
        # Reading a thread's own CPU clock makes the kernel bring its figures up to date.
        time.thread_time()
        return self._own.awake()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (_shifted_wall, self() - time.perf_counter())


def timer_for(start: pb.Start, *, relaying: bool = False) -> Timer:
    """The timer that follows the charge for this leg, as nearly as this host allows."""
    if start.clock.cpu and sys.platform == "linux":
        with suppress(OSError):
            return ChargeTimer(relaying=relaying)
    return Timer()


def _shifted_wall(shift: float) -> float:
    return time.perf_counter() + shift
