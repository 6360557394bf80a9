"""The clock's rule, on a meter whose readings the test sets."""

import asyncio

import pytest

from arena.referee import clock
from arena.referee.clock import FairStopwatch, WallStopwatch

MS = 1_000_000


class Meter:
    def __init__(self, runnable=False, ns_between_readings=0):
        self.used = 5_000 * MS
        self.polls = 0
        self._runnable = runnable
        self._step = ns_between_readings

    def cpu_ns(self):
        self.used += self._step
        return self.used

    def runnable(self):
        self.polls += 1
        return self._runnable


def wait_on(meter, allowed_ms, polls, reply_waiting=False):
    """Whether time ran out within so many polls, and the charge."""

    async def wait():
        expired = asyncio.Event()
        stopwatch = FairStopwatch(expired.set, meter, lambda: reply_waiting)
        stopwatch.start(allowed_ms)
        stopwatch.delivered()
        while meter.polls < polls and not expired.is_set():
            await asyncio.sleep(0.001)
        return expired.is_set(), stopwatch.stop()

    return asyncio.run(wait())


def test_each_poll_that_finds_the_bot_asleep_costs_10_ms():
    meter = Meter()
    assert wait_on(meter, allowed_ms=35, polls=50) == (True, 40)
    assert meter.polls == 4


def test_waiting_for_a_core_is_free():
    assert wait_on(Meter(runnable=True), allowed_ms=1, polls=8) == (False, 0)


def test_a_reply_that_the_referee_has_yet_to_read_is_not_the_bots_delay():
    assert wait_on(Meter(), allowed_ms=1, polls=8, reply_waiting=True) == (False, 0)


def test_a_bot_that_ran_while_its_threads_were_looked_at_was_not_asleep():
    assert wait_on(Meter(ns_between_readings=1), allowed_ms=1, polls=8) == (False, 0)


@pytest.mark.parametrize(
    ("happenings", "charged"),
    [
        ("poll poll delivered poll heard poll poll", 10),
        ("delivered poll heard poll poll heard poll", 30),
        ("poll poll heard delivered heard", 20),
    ],
)
def test_sleep_counts_only_while_the_answer_was_the_bots_to_give(happenings, charged):
    async def live_through():
        meter = Meter()
        stopwatch = FairStopwatch(lambda: None, meter, lambda: False)
        stopwatch.start(200)
        for happening in happenings.split():
            polls = meter.polls
            while happening == "poll" and meter.polls == polls:
                await asyncio.sleep(0)
            if happening != "poll":
                getattr(stopwatch, happening)()
        return stopwatch.stop()

    assert asyncio.run(live_through()) == charged


def test_a_bot_that_is_for_ever_about_to_run_does_not_hang_the_match(monkeypatch):
    monkeypatch.setattr(clock, "longest_wait_ms", lambda allowed_ms: 50)
    assert wait_on(Meter(runnable=True), allowed_ms=1, polls=50) == (True, 0)


@pytest.mark.parametrize(
    ("waited_ms", "background_ms", "charged"), [(1_000, 4, 7), (60_000, 500, 7), (1_000, 110, 107), (60_000, 0, 7)]
)
def test_a_little_cpu_between_turns_is_free_and_cannot_be_saved(monkeypatch, waited_ms, background_ms, charged):
    now = [0]
    monkeypatch.setattr(clock.time, "monotonic_ns", lambda: now[0])

    async def answer():
        meter = Meter()
        stopwatch = FairStopwatch(lambda: None, meter, lambda: False)
        now[0] += waited_ms * MS
        meter.used += background_ms * MS
        stopwatch.start(200)
        meter.used += 7 * MS
        return stopwatch.stop()

    assert asyncio.run(answer()) == charged


def test_the_wall_clock_expires_by_itself():
    async def wait():
        expired = asyncio.Event()
        stopwatch = WallStopwatch(expired.set)
        stopwatch.start(20)
        await expired.wait()
        return stopwatch.stop()

    assert asyncio.run(wait()) >= 20
