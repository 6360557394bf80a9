"""A container registry on loopback, which an engine trusts without TLS."""

import json
import shutil
from contextlib import contextmanager

from tests.support.servers.daemons import Daemon, free_ports, listening
from tests.support.services import missing


@contextmanager
def registry(folder):
    """Gives its host and port."""
    if not shutil.which("docker-registry"):
        missing("a container registry (apt install docker-registry)")
    (port,) = free_ports(1)
    address = f"127.0.0.1:{port}"
    settings = {"version": 0.1, "storage": {"filesystem": {"rootdirectory": str(folder)}}, "http": {"addr": address}}
    (folder / "registry.yml").write_text(json.dumps(settings))
    daemon = Daemon(["docker-registry", "serve", folder / "registry.yml"], folder / "registry.log")
    try:
        daemon.wait_until(lambda: listening(port))
        yield address
    finally:
        daemon.kill()
