"""Spares a loop that polls the database from looking again while nothing has happened."""

import math
import time

from arena.service.home import Home

# The clock changes things too, such as whether a worker is lost.
_LONGEST_SECONDS = 2.0


class Changes:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._version: object = None
        self._looked_at = -math.inf

    def due(self) -> bool:
        """Whether anything has been committed since it last said so, or that is a while ago."""
        version = self._home.db.version()
        if version == self._version and time.monotonic() < self._looked_at + _LONGEST_SECONDS:
            return False
        self._version, self._looked_at = version, time.monotonic()
        return True
