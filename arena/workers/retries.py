"""What follows a void: the same task is tried again after a pause, until it has used up its attempts."""

import time

ATTEMPTS = 5

_PAUSE_SECONDS = (0.25, 30.0)


class Retries:
    """Each void in a row doubles the pause, so that a passing failure cannot use up a task's attempts at once."""

    def __init__(self, attempts: int = ATTEMPTS, pause_seconds: tuple[float, float] | None = None) -> None:
        """`pause_seconds` gives the first pause and the longest."""
        self._first_pause, self._longest_pause = pause_seconds or _PAUSE_SECONDS
        self._attempts = attempts
        self._voids_in_a_row = 0
        self._resume_at = 0.0

    def allow_another(self, voids: int) -> bool:
        """Whether a task that has been void this many times is tried again."""
        return voids < self._attempts

    def note_void(self) -> None:
        pause = min(self._longest_pause, self._first_pause * 2 ** min(self._voids_in_a_row, 10))
        self._resume_at = time.monotonic() + pause
        self._voids_in_a_row += 1

    def note_success(self) -> None:
        self._voids_in_a_row = 0

    @property
    def pausing(self) -> bool:
        """Whether it is too soon after a void to start anything."""
        return time.monotonic() < self._resume_at
