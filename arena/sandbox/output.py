"""Keeps the end of a bot's output, and slows a bot that floods it."""

import threading
import time

from arena.sandbox.settings import MB

FREE_BYTES = 8 * MB
BYTES_PER_SECOND = 1 * MB

# Carrying a write through the engine costs about as much as carrying this many bytes.
_BYTES_PER_WRITE = 64
_BATCH_SECONDS = 0.005
_SMALL_READ = 4096


class Output:
    """Filled by one reading thread. When that thread waits, the pipe fills and the bot blocks in its own write."""

    def __init__(self, keep_kb: int) -> None:
        self._keep = keep_kb * 1024
        self._tail = b""
        self._allowance = float(FREE_BYTES)
        self._counted_at = time.monotonic()
        self._hurry = threading.Event()

    def add(self, data: bytes, writes: int = 1) -> None:
        """Keep `data`, then wait for as long as the bot is over its allowance."""
        self._tail = (self._tail + data)[-self._keep :]
        now = time.monotonic()
        earned = (now - self._counted_at) * BYTES_PER_SECOND
        self._allowance = min(FREE_BYTES, self._allowance + earned) - len(data) - writes * _BYTES_PER_WRITE
        self._counted_at = now
        # A short pause gathers small writes, so that the reader seldom takes the referee's interpreter lock.
        self._hurry.wait(max(-self._allowance / BYTES_PER_SECOND, _BATCH_SECONDS if len(data) < _SMALL_READ else 0))

    def hurry(self) -> None:
        """Stop waiting: the bot is being killed, and what it wrote must drain."""
        self._hurry.set()

    def text(self) -> str:
        return self._tail.decode(errors="replace")
