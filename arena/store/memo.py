"""Remembers results, so that many who ask the same thing cost one computation."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

_Result = TypeVar("_Result")


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    # The number of calls that had been made when it was last found to be up to date.
    checked: int = 0
    version: object = field(default_factory=object)
    result: Any = None


class Memo:
    """Holds the latest result for the keys last used. Callers share a result, so none may change it."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._lock = threading.Lock()
        self._calls = 0
        self._slots: OrderedDict[Hashable, _Slot] = OrderedDict()

    def get(
        self, key: Hashable, compute: Callable[[], _Result], version: Callable[[], object] = lambda: None
    ) -> _Result:
        """Computes it unless `version()` is what it was last time. The result is never older than this call."""
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            if len(self._slots) > self._most:
                self._slots.popitem(last=False)
            asked = self._calls = self._calls + 1
        with slot.lock:
            # Under constant change, all who waited for one computation can share the next.
            if slot.checked < asked:
                checked, current = self._calls, version()
                if current != slot.version:
                    slot.result, slot.version = compute(), current
                slot.checked = checked
            return cast(_Result, slot.result)
