"""An arena with a large ladder, a large tournament and many accounts, served by this checkout or by the release's."""

import os
import re
import shutil
import signal
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from random import Random

import psutil
from sqlalchemy import update

from arena.service.accounts.credentials import issue
from arena.service.home import Home
from arena.store import schema
from arena.store.accounts import CredentialKind, User
from arena.store.bots import Entry, Ladder
from tests.support.servers.daemons import Daemon
from tests.support.simulated.made_up import fill_ladder, start_tournament

TOURNAMENT = "cup"
RELEASED_SCHEMA = "0004"
THIS_TREE = Path(__file__).parents[2]


@dataclass(frozen=True)
class Account:
    session: str
    token: str


def fill(folder: Path, entries: int, accounts: int) -> list[Account]:
    """The tournament is a round robin of the whole ladder, with nine tenths of its matches played."""
    with closing(Home(folder)) as home:
        fill_ladder(home, entries, 10, Random(1))
        with home.db.write() as session:
            session.execute(update(Ladder).values(rating_system="trueskill", auto_deals=False))
            # No rating is settled, so the ladder does not rest.
            session.execute(update(Entry).values(sigma=4.0, score=Entry.mu - 12, matches=10))
        start_tournament(home, TOURNAMENT, 0.9, Random(1))
        with home.db.write() as session:
            users = [User(name=f"o{50 + n}", key=f"o{50 + n}") for n in range(accounts)]
            session.add_all(users)
            session.flush()
            kinds = CredentialKind.SESSION, CredentialKind.TOKEN
            return [Account(*(issue(session, user, kind, timedelta(days=1)) for kind in kinds)) for user in users]


def copy_for_the_release(folder: Path, copy: Path) -> None:
    """The same rows, in the release's tables."""
    shutil.copytree(folder / "files", copy / "files")
    with closing(Home(copy).connect()) as database, database.write() as session:
        schema.upgrade(session.connection(), RELEASED_SCHEMA)
    with closing(sqlite3.connect(copy / "arena.db")) as database, database:
        database.execute("ATTACH ? AS new", [str(folder / "arena.db")])
        for (table,) in database.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'").fetchall():
            if table not in ("alembic_version", "sqlite_sequence"):
                columns = ", ".join(f'"{row[1]}"' for row in database.execute(f"PRAGMA main.table_info({table})"))
                database.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM new.{table}")


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process
    log: Path

    def cpu_seconds(self) -> float:
        """Its own, without its workers'."""
        return sum(self.process.cpu_times()[:2])


@contextmanager
def serving(tree: Path, folder: Path, *arguments: str) -> Iterator[Server]:
    """Runs Python with these arguments on the code in `tree`, until the block ends. It must print its address."""
    log, code = folder / "server.log", os.pathsep.join(str(tree.resolve() / each) for each in (".", "sdk/python"))
    env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    env |= {"ARENA_HOME": str(folder), "ARENA_OFFLINE": "1", "PYTHONPATH": code, "PYTHONUNBUFFERED": "1"}
    daemon = Daemon([sys.executable, *arguments], log, env=env, cwd=folder)
    try:
        daemon.wait_until(lambda: _port_in(log))
        yield Server(_port_in(log), psutil.Process(daemon.process.pid), log)
    finally:
        daemon.stop(signal.SIGINT)


def _port_in(log: Path) -> int:
    found = re.search(r"http://127\.0\.0\.1:(\d+)\s", log.read_text())
    return int(found[1]) if found else 0
