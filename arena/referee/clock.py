"""What an answer costs a bot. docs/clock.md gives the rule and its reasons."""

import asyncio
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from arena.sandbox import CpuMeter

POLL_MS = 10
IDLE_SHARE = 0.01
"""The share of a core that a bot may use for nothing while it waits for its turn."""

TRANSIT_MS = 1_000
"""How long past its time a sleeping bot is given, if a message may be on its way through the referee's own threads."""

_NS_PER_MS = 1_000_000


def longest_wait_ms(allowed_ms: int) -> int:
    """When the wait ends even for a bot that is always about to run. No host that can play a match is this slow."""
    return 60_000 + 50 * allowed_ms


class Stopwatch(ABC):
    """Times one answer after another, and calls `on_expiry` if one takes longer than it may."""

    def __init__(self, on_expiry: Callable[[], None]) -> None:
        self._on_expiry = on_expiry
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None

    @abstractmethod
    def start(self, allowed_ms: int) -> None: ...

    def stop(self) -> int:
        """The cost of this answer, in whole milliseconds."""
        if self._timer:
            self._timer.cancel()
        return self._charge()

    def delivered(self) -> None:  # noqa: B027
        """The question has reached the bot."""

    def heard(self) -> None:  # noqa: B027
        """The bot has sent something, which may be its answer."""

    @abstractmethod
    def _charge(self) -> int: ...


class WallStopwatch(Stopwatch):
    """For a bot whose CPU time cannot be read."""

    def start(self, allowed_ms: int) -> None:
        self._started = time.perf_counter_ns()
        self._timer = self._loop.call_later((allowed_ms + 1) / 1000, self._on_expiry)

    def _charge(self) -> int:
        return (time.perf_counter_ns() - self._started) // _NS_PER_MS


class FairStopwatch(Stopwatch):
    """Charges the CPU time used since the last answer, and each poll that finds the bot asleep.

    Waiting for a core is free, so neither the host nor an opponent can spend a bot's time. So is waiting for the
    referee: sleep while a message may be in transit counts only if the bot then turns out to have had more to say.
    """

    def __init__(self, on_expiry: Callable[[], None], meter: CpuMeter, reply_waiting: Callable[[], bool]) -> None:
        super().__init__(on_expiry)
        self._meter = meter
        self._reply_waiting = reply_waiting
        self._settled_ns = meter.cpu_ns()
        self._settled_at = time.monotonic_ns()
        self._asleep_ms = self._doubtful_ms = 0

    def start(self, allowed_ms: int) -> None:
        free_ns = int(IDLE_SHARE * (time.monotonic_ns() - self._settled_at))
        if free_ns >= _NS_PER_MS // 10:
            self._settled_ns = min(self._meter.cpu_ns(), self._settled_ns + free_ns)
        self._allowed_ms = allowed_ms
        self._polls = self._asleep_ms = self._doubtful_ms = 0
        self._in_transit = True
        self._schedule_poll()

    def delivered(self) -> None:
        self._doubtful_ms, self._in_transit = 0, False

    def heard(self) -> None:
        self._asleep_ms += self._doubtful_ms
        self._doubtful_ms, self._in_transit = 0, True

    def _charge(self) -> int:
        now_ns = self._meter.cpu_ns()
        cost = self._cost(now_ns)
        self._settled_ns, self._settled_at = now_ns, time.monotonic_ns()
        return cost

    def _cost(self, cpu_ns: int) -> int:
        return (cpu_ns - self._settled_ns) // _NS_PER_MS + self._asleep_ms

    def _schedule_poll(self) -> None:
        # At uneven times, so that a bot cannot wake just for the polls.
        self._timer = self._loop.call_later((0.5 + random.random()) * POLL_MS / 1000, self._poll)

    def _poll(self) -> None:
        self._polls += 1
        cpu_ns = self._meter.cpu_ns()
        # Threads are looked at one by one, so work that passes between two of them shows only as CPU time.
        if not self._meter.runnable() and self._meter.cpu_ns() == cpu_ns and not self._reply_waiting():
            if self._in_transit:
                self._doubtful_ms += POLL_MS
            else:
                self._asleep_ms += POLL_MS
        cost = self._cost(cpu_ns) + max(0, self._doubtful_ms - TRANSIT_MS)
        if cost > self._allowed_ms or self._polls * POLL_MS > longest_wait_ms(self._allowed_ms):
            self._on_expiry()
        else:
            self._schedule_poll()
