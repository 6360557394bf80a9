"""A real server on loopback, in a thread."""

import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from arena.service.accounts import credentials, users
from arena.service.home import Home
from arena.service.settings import Settings, checked
from arena.web.app import create_app
from arena.web.server import http_server, listen

_routes = []


class Site:
    def __init__(self, home, app, url, closing):
        self.home, self.app, self.url = home, app, url
        self._closing = closing

    def account(self, name, organiser=False):
        """Create the account unless it exists. It has no password."""
        if not any(user.name == name for user in users.list_users(self.home, name).items):
            users.add_user(self.home, name, organiser)

    def token(self, name, organiser=False):
        self.account(name, organiser)
        return credentials.create_token(self.home, name, "test").token

    def client(self, name=None, organiser=False, **options):
        """An HTTP client with this user's token, or a stranger's."""
        # There is no TLS here, and loading the certificates is slow.
        options = {"timeout": 60, "trust_env": False, "verify": False, **options}
        client = self._closing.enter_context(httpx.Client(base_url=self.url, **options))
        if name:
            client.headers["Authorization"] = f"Bearer {self.token(name, organiser)}"
        return client

    def session(self, name, organiser=False):
        self.account(name, organiser)
        return credentials.open_session(self.home, name)

    def sign_in(self, page, name, organiser=False):
        """Give a Playwright page this user's session."""
        page.context.add_cookies([{"name": "arena_session", "value": self.session(name, organiser), "url": self.url}])
        return page


@pytest.fixture(scope="session", autouse=True)
def long_actions_are_waited_for():
    """On a busy machine even a small one would otherwise be answered with 202."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.web.tasks._WAIT_SECONDS", 120)
        yield


@contextmanager
def running_site(home):
    """No scheduler runs."""
    app, listener = create_app(home), listen("127.0.0.1", 0)
    # FastAPI works out each route when it is first tried. They are the same for every home.
    _routes[:] = _routes or app.router.routes
    app.router.routes[:] = _routes
    server, url = http_server(app), f"http://127.0.0.1:{listener.getsockname()[1]}"
    thread = threading.Thread(target=server.run, kwargs={"sockets": [listener]}, daemon=True)
    thread.start()
    while not server.started:
        assert thread.is_alive(), "the server did not start"
        time.sleep(0.01)
    try:
        with ExitStack() as closing:
            yield Site(home, app, url, closing)
    finally:
        server.should_exit = True
        thread.join()
        home.close()


@pytest.fixture
def start_site(sqlite_home):
    """`start_site(tables={"max_open": 1})` takes the tables of arena.toml, and gives a `Site` on the test's home."""
    with ExitStack() as stack:
        yield lambda **tables: stack.enter_context(running_site(Home(sqlite_home, checked(Settings, tables))))
