"""An arena's server and its workers as real processes, each with a home of its own, as on separate hosts."""

import json
import os
import signal
from contextlib import ExitStack, suppress

import httpx

from arena.records.errors import PlatformError
from arena.sandbox import SandboxSettings, open_sandbox
from arena.service.access import ORGANISER
from arena.service.cluster.tokens import issue_token
from arena.service.cluster.workers import list_workers
from arena.service.home import Home
from tests.support.cli import ARENA
from tests.support.servers.daemons import Daemon, free_ports, listening

# The server must do without Docker, so it is pointed at a socket that does not exist.
NO_DOCKER = {"DOCKER_HOST": "unix:///nonexistent/docker.sock"}


def log_entries(daemon):
    return [json.loads(line) for line in daemon.log.read_text().splitlines() if line.startswith("{")]


class Cluster:
    def __init__(self, folder, broker, database_url=None, lease_seconds=30, settings=""):
        self.folder, self.broker = folder, broker
        (self.port,) = free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}"
        (folder / "server").mkdir()
        (folder / "server" / "arena.toml").write_text(
            f"database_url = {json.dumps(database_url or '')}\n{settings}\n"
            f"[cluster]\nbroker_url = {json.dumps(broker.url)}\nlease_seconds = {lease_seconds}\n"
        )
        self.home = Home(folder / "server")
        self.environment = {"ARENA_HOME": str(self.home.path), **NO_DOCKER}
        self._stack = ExitStack()
        self._workers = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._stack.close()
        self.home.close()
        for owners in self.folder.glob("*/worker/sandbox/owners/docker"):
            with suppress(PlatformError), open_sandbox("docker", SandboxSettings(), owners.parent.parent) as sandbox:
                for artifact in sandbox.installed():
                    sandbox.uninstall(artifact)

    def start_server(self):
        self.server = self._start("server", ["serve", "--port", self.port], self.environment)
        self.server.wait_until(lambda: listening(self.port))

    def start_worker(self, name, *options, environment=None, url=None):
        """It has the server's address, a token and the broker's least account: nothing of the database."""
        token = self.folder / f"{name}.token"
        if not token.exists():
            token.write_text(issue_token(self.home, ORGANISER, name).token)
        own = {"ARENA_HOME": str(self.folder / name), "ARENA_BROKER_URL": self.broker.worker_url, **(environment or {})}
        known = {worker.started_at for worker in list_workers(self.home)}
        daemon = self._start(name, ["worker", url or self.url, "--token-file", token, "--slots", 1, *options], own)
        self._workers.append(daemon)
        daemon.wait_until(lambda: (new := self.worker(name)) and new.started_at not in known and new.state == "ready")
        return daemon

    def stop_workers(self):
        while self._workers:
            self._workers.pop().stop(signal.SIGTERM)

    def worker(self, name):
        """What the server knows of the latest worker with this token."""
        return next((worker for worker in reversed(list_workers(self.home)) if worker.token == name), None)

    def get(self, path):
        return httpx.get(self.url + path, timeout=60, trust_env=False)

    def _start(self, name, arguments, environment):
        inherited = {key: value for key, value in os.environ.items() if key != "ARENA_DATABASE_URL"}
        command = [*ARENA, *arguments, "--log-format", "json"]
        daemon = Daemon(command, self.folder / f"{name}.log", env=inherited | environment)
        self._stack.callback(daemon.kill)
        return daemon
