"""Keeps what a sign-in needs between two requests. It is in memory, so after a restart the user begins again."""

import threading
import time
from typing import Generic, TypeVar

from arena.records.errors import ArenaError

_Value = TypeVar("_Value")
_MOST = 20_000


class Waiting(Generic[_Value]):
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._values: dict[str, tuple[float, _Value]] = {}
        self._lock = threading.Lock()

    def add(self, key: str, value: _Value) -> bool:
        """False if the key is there already."""
        with self._lock:
            self._drop_old()
            if key in self._values:
                return False
            if len(self._values) >= _MOST:
                raise ArenaError("Too many people are signing in just now. Try again in a few minutes.")
            self._values[key] = time.monotonic() + self._seconds, value
            return True

    def get(self, key: str) -> _Value | None:
        with self._lock:
            self._drop_old()
            return self._values[key][1] if key in self._values else None

    def take(self, key: str) -> _Value | None:
        with self._lock:
            self._drop_old()
            return self._values.pop(key)[1] if key in self._values else None

    def _drop_old(self) -> None:
        while self._values and next(iter(self._values.values()))[0] < time.monotonic():
            del self._values[next(iter(self._values))]
