"""Runs `arena serve` as its user would."""

import os
import re
import signal
from contextlib import contextmanager

from tests.support.cli import ARENA
from tests.support.servers.daemons import Daemon


@contextmanager
def arena_serve(log, wrapper=(), **env):
    """Gives the address, and the link that makes the first organiser. Ctrl-C must then end it cleanly."""
    server = Daemon([*wrapper, *ARENA, "serve", "--port", 0, "--workers", 1], log, env=os.environ | env)
    try:
        server.wait_until(lambda: "Ctrl-C" in log.read_text())
        url, *founding = re.findall(r"http://127\.0\.0\.1:\S+", log.read_text())
        yield url, next(iter(founding), None)
    finally:
        status = server.stop(signal.SIGINT)
    assert (status, "Traceback" in log.read_text()) == (0, False), log.read_text()
