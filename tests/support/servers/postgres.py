"""A PostgreSQL server of our own, on a unix socket in a private folder."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.servers.daemons import Daemon


def postgres_programs():
    """The folder that holds initdb, which Debian keeps off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, durable=False):
        self._options = [] if durable else ["-c", "fsync=off"]
        self._names = (f"arena_{number}" for number in itertools.count())
        self.daemon = None

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="arena-pg-"))
        self._process_options = {"cwd": self._folder}
        try:
            # PostgreSQL refuses to run as root.
            if os.geteuid() == 0:
                shutil.chown(self._folder, "nobody")
                self._process_options |= {"user": "nobody", "extra_groups": []}
            initdb = [postgres_programs() / "initdb", "data", "-U", "arena", "-A", "trust", "-E", "UTF8"]
            subprocess.run(
                [*initdb, "--no-locale", "--no-sync"], check=True, stdout=subprocess.DEVNULL, **self._process_options
            )
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        if self.daemon:
            self.daemon.kill()
        shutil.rmtree(self._folder)

    def start(self):
        command = [postgres_programs() / "postgres", "-D", "data", "-k", self._folder, "-h", "", *self._options]
        self.daemon = Daemon(command, self._folder / "log", "QUIT", **self._process_options)
        self.daemon.wait_until(self._answers)

    def stop(self):
        """Stop as in a crash: connections are cut, and the next start recovers from the log."""
        self.daemon.stop(signal.SIGQUIT)

    def create_database(self, template="template0"):
        name = next(self._names)
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return name

    def drop_database(self, name):
        self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def url(self, name):
        return f"postgresql://arena@/{name}?host={self._folder}"

    def _execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _answers(self):
        try:
            self._execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True
