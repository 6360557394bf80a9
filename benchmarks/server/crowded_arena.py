"""An arena with a large ladder, a large tournament and many accounts, and a server for it."""

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from random import Random

import psutil
from sqlalchemy import select, update

from arena.service.accounts.credentials import issue
from arena.service.home import Home
from arena.store.accounts import CredentialKind, User
from arena.store.bots import Entry, Ladder
from arena.store.people import Person
from tests.support.servers.daemons import Daemon
from tests.support.simulated.made_up import fill_ladder, start_tournament

TOURNAMENT = "cup"
TREE = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Account:
    session: str
    token: str


def fill(folder: Path, entries: int, accounts: int) -> list[Account]:
    """The tournament is a round robin of the whole ladder, with nine tenths of its matches played.

    The accounts are those of the first bots' owners.
    """
    with closing(Home(folder)) as home:
        fill_ladder(home, entries, 10, Random(1))
        with home.db.write() as session:
            session.execute(update(Ladder).values(rating_system="trueskill", auto_deals=False))
            # No rating is settled, so the ladder does not rest.
            session.execute(update(Entry).values(sigma=4.0, score=Entry.mu - 12, matches=10))
        start_tournament(home, TOURNAMENT, 0.9, Random(1))
        with home.db.write() as session:
            people = session.scalars(select(Person).order_by(Person.id).limit(accounts)).all()
            for person in people:
                person.user = User(name=person.handle, key=person.handle)
            users = [person.user for person in people]
            session.flush()
            kinds = CredentialKind.SESSION, CredentialKind.TOKEN
            return [Account(*(issue(session, user, kind, timedelta(days=1)) for kind in kinds)) for user in users]


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process
    log: Path

    def cpu_seconds(self) -> float:
        """Its own, without its workers'."""
        return sum(self.process.cpu_times()[:2])


@contextmanager
def serving(folder: Path, *arguments: str) -> Iterator[Server]:
    """Runs Python with these arguments on this checkout's code, until the block ends. It must print its address."""
    log, code = folder / "server.log", os.pathsep.join(str(TREE / each) for each in (".", "sdk/python"))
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
