import os
import sqlite3
from contextlib import closing

import pytest

from arena.service.accounts import passwords
from arena.service.home import Home
from arena.service.settings import Settings, checked
from arena.web.throttle import Throttles
from tests.support.site import running_site
from tests.web.world import QUICK_HASHER, World


@pytest.fixture(scope="package")
def _shared_world(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(os.environ, "ARENA_DATABASE_URL", raising=False)
        home = Home(tmp_path_factory.mktemp("world"), checked(Settings, {"tables": {"max_open": 0}}))
        world = World(home, tmp_path_factory.mktemp("bots"))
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
            site.app.state.throttles = Throttles(home.settings.site)

        world.site, world.rewind = site, rewind
        world.changes = lambda: live.execute("PRAGMA data_version").fetchone()[0]
        yield world


@pytest.fixture
def world(_shared_world):
    """One server for many tests. Its database and files are put back for each, and by `world.rewind()`."""
    _shared_world.rewind()
    return _shared_world


@pytest.fixture
def quick_passwords(monkeypatch):
    """For tests that count many attempts, and are not about the hash."""
    monkeypatch.setattr(passwords, "_hasher", QUICK_HASHER)
