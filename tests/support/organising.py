"""An organiser's terminal, on the arena's own machine or logged in to a server from another home folder."""

import shlex
import threading
from contextlib import contextmanager

import pytest
from typer.testing import CliRunner

from arena.cli.main import app
from arena.cli.remote.saved_login import Login, save_login
from arena.service.accounts import signing_in
from arena.service.assignments.agenda import HandInPlay
from arena.service.home import Home
from arena.service.scheduling.agendas import Challenges, Forever, LadderPlay, Requests
from arena.service.scheduling.scheduler import Scheduler
from arena.service.settings import Settings, checked
from arena.service.tournaments.agenda import TournamentPlay
from tests.support.contest import InProcessPool
from tests.support.site import running_site
from tests.web.forms import PASSWORD


class Terminal:
    """Runs commands in this process. Their matches are played here too."""

    def __init__(self, home, site=None):
        self.home, self.site, self.said = home, site, []

    def run(self, line, *more, answer="y\n", status=0):
        """Gives what it printed, or the error that it ended with."""
        _, *words = shlex.split(line, comments=True)
        done = CliRunner().invoke(app, [*words, *map(str, more)], input=answer)
        assert done.exit_code == status, (line, done.output, repr(done.exception))
        self.said.append(done.output)
        return str(done.exception) if status and not isinstance(done.exception, SystemExit) else done.stdout


class _IdlePool(InProcessPool):
    def collect(self, timeout):
        if not self.running:
            threading.Event().wait(0.02)
        return super().collect(timeout)


@contextmanager
def playing(home):
    stop, agendas = (
        threading.Event(),
        [Requests(), HandInPlay(), Challenges(), TournamentPlay(), LadderPlay(home.settings), Forever()],
    )
    thread = threading.Thread(target=Scheduler(home, _IdlePool(home), agendas).run, args=(stop,))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.fixture(params=["here", "on a server"])
def terminal(request, arena_home, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in (
        "arena.service.cluster.pool_choice",
        "arena.cli.commands.tournament_play",
        "arena.cli.commands.ladder_run",
    ):
        monkeypatch.setattr(f"{module}.open_pool", lambda home, *_: InProcessPool(home))
    monkeypatch.setattr("arena.cli.waiting._POLL_SECONDS", 0.05)
    if request.param == "here":
        yield Terminal(Home(arena_home))
        return
    home = Home(tmp_path_factory.mktemp("server"), checked(Settings, {}))
    with running_site(home) as site, playing(home):
        save_login(Home(arena_home), Login(url=site.url, token=site.token("olga", organiser=True)))
        signing_in.change_password(home, "olga", PASSWORD)
        yield Terminal(home, site)
    assert [file.name for file in arena_home.iterdir()] == ["login.json"]
