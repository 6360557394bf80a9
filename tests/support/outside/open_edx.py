"""Open edX's own LTI code as a course site on loopback. It runs in an environment of its own."""

import os
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.pages import ROOT
from tests.support.servers.daemons import Daemon, free_ports, listening
from tests.support.services import missing


@contextmanager
def open_edx(folder, arena_url):
    """Gives a client for the addresses in `open_edx_course.py`."""
    python = Path(os.environ.get("ARENA_TEST_OPEN_EDX") or ROOT / "build/open-edx/bin/python")
    if not python.exists():
        missing("Open edX's LTI code (install .ci/open-edx.txt in build/open-edx, or set ARENA_TEST_OPEN_EDX)")
    (port,) = free_ports(1)
    script = Path(__file__).with_name("open_edx_course.py")
    environment = os.environ | {"NO_PROXY": "127.0.0.1"}
    daemon = Daemon([python, "-P", script, port, arena_url, folder], folder / "open-edx.log", env=environment)
    try:
        daemon.wait_until(lambda: listening(port))
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False, verify=False) as client:
            yield client
    finally:
        daemon.kill()
