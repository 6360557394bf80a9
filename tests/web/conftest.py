import os
import sqlite3
from contextlib import closing

import pytest

from arena.service.accounts.credentials import create_token
from arena.service.home import Home
from arena.service.settings import Settings, checked
from arena.web.guards.throttle import Throttles
from tests.support.site import running_site
from tests.web.world import ORGANISER, World


@pytest.fixture(scope="package")
def _shared_world(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(os.environ, "ARENA_DATABASE_URL", raising=False)
        home = Home(tmp_path_factory.mktemp("world"), checked(Settings, {"tables": {"max_open": 0}}))
        world = World(home, tmp_path_factory.mktemp("bots"))
        wanted = [(name, "all") for name in world.sessions] + [(ORGANISER, "compete"), (ORGANISER, "submit")]
        tokens = {(name, scope): create_token(home, name, "test", scope).token for name, scope in wanted}
    saved, live = sqlite3.connect(":memory:"), sqlite3.connect(home.path / "arena.db")
    with running_site(home) as site, closing(saved), closing(live):
        live.execute("PRAGMA synchronous = OFF")
        live.backup(saved)
        files = {path: path.read_bytes() for path in (home.path / "files").glob("??/*")}

        def rewind():
            saved.backup(live)
            # Erasing a person removes their files.
            for path, content in files.items():
                if not path.exists():
                    path.parent.mkdir(exist_ok=True)
                    path.write_bytes(content)
            site.app.state.throttles = Throttles(home.read_site())

        def bearer(name, scope="all"):
            """The headers of a request with a token of this user's, or of a stranger's."""
            return {"Authorization": f"Bearer {tokens[name, scope]}"} if name else {}

        world.site, world.rewind, world.bearer, world.client = site, rewind, bearer, site.client()
        world.changes = lambda: live.execute("PRAGMA data_version").fetchone()[0]
        yield world


@pytest.fixture
def world(_shared_world):
    """One server for many tests. Its database and files are put back for each, and by `world.rewind()`."""
    _shared_world.rewind()
    return _shared_world
