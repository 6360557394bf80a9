"""One arena: its folder, settings, database and files."""

import os
import threading
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar, TypeVarTuple

import platformdirs

from arena.records.errors import ArenaError
from arena.records.program import SandboxKind
from arena.sandbox import Sandbox, open_sandbox
from arena.service.accounts.settings import SiteSettings
from arena.service.live import LiveMatches
from arena.service.settings import Settings, read_settings, with_stored
from arena.store.blobs import Blobs
from arena.store.memo import Memo

if TYPE_CHECKING:
    from arena.store.database import Database

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")
_RESULTS_SHARED = 256
# The clock changes things too. This divides a minute, so that a deadline is seen to pass at once.
_TICK_SECONDS = 15


class Home:
    """Each part is opened when first used, so that a command pays only for what it needs."""

    def __init__(self, path: Path, settings: Settings | None = None) -> None:
        self.path = path.expanduser().absolute()
        self.blobs = Blobs(self.path / "files")
        self.live = LiveMatches()
        self._shared = Memo(_RESULTS_SHARED)
        self._revised = Memo(_RESULTS_SHARED)
        self._db: Database | None = None
        self._opening = threading.Lock()
        self._site: SiteSettings | None = None
        self._reading_site = threading.Lock()
        if settings is not None:
            self.settings = settings

    @classmethod
    def default(cls) -> Self:
        return cls(Path(os.environ.get("ARENA_HOME") or platformdirs.user_data_dir("president-arena", False)))

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.created() / "arena.toml")

    @property
    def site(self) -> SiteSettings:
        """The site's settings as they were last read. Use this, since `settings.site` has only the file's."""
        return self._site or self.read_site()

    def read_site(self) -> SiteSettings:
        from sqlalchemy import select

        from arena.store.operations.settings import Setting

        with self._reading_site, self.db.read() as session:
            self._site = with_stored(
                self.settings.site, {row.key: row.value for row in session.scalars(select(Setting))}
            )
            return self._site

    @property
    def database_url(self) -> str | None:
        """None means SQLite, in this folder."""
        return os.environ.get("ARENA_DATABASE_URL") or self.settings.database_url

    @property
    def has_arena(self) -> bool:
        return bool(self.database_url) or (self.path / "arena.db").exists()

    @property
    def broker_url(self) -> str | None:
        """None means that bots run on this machine."""
        return os.environ.get("ARENA_BROKER_URL") or self.settings.cluster.broker_url or None

    @property
    def db(self) -> "Database":
        with self._opening:
            if self._db is None:
                self._db = self._open_database()
            return self._db

    def version(self) -> object:
        """A value that changes whenever anything that the arena shows may have changed."""
        return self.db.version(), self._site, self.live.running(), time.time() // _TICK_SECONDS

    def shared(self, report: "Callable[[Home, *_Arguments], _Result]", *arguments: *_Arguments) -> _Result:
        """`report(home, *arguments)`, computed once for each change. All who ask share it, so none may alter it."""
        return self._shared.get((report, arguments), lambda: report(self, *arguments), self.version)

    def shared_until_revised(self, report: "Callable[[Home, int], _Result]", tournament_id: int) -> _Result:
        """As `shared`, for what depends on one tournament's rows alone, and not on the clock or the settings."""
        from arena.store.tournaments import revision_of

        def revision() -> int:
            with self.db.read() as session:
                return revision_of(session, tournament_id)

        return self._revised.get((report, tournament_id), lambda: report(self, tournament_id), revision)

    @property
    def sandbox_state(self) -> Path:
        return self.created() / "sandbox"

    def open_sandbox(self, kind: SandboxKind) -> Sandbox:
        return open_sandbox(kind, self.settings.sandbox, self.sandbox_state)

    def created(self) -> Path:
        """The folder, which is private as it holds bots' source and secret seeds."""
        if self.path.exists() and not self.path.is_dir():
            raise ArenaError(f"The arena's home, {self.path}, is a file. Point ARENA_HOME at a folder.")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.path

    def close(self) -> None:
        if self._db is not None:
            self._db.close()

    def connect(self) -> "Database":
        """The database as it stands, which may have old tables or none. Nearly all code wants `db`."""
        from sqlalchemy import URL

        from arena.store.database import Database

        return Database(self.database_url or URL.create("sqlite", database=str(self.created() / "arena.db")))

    def _open_database(self) -> "Database":
        # Imported here, like the database, so that commands which never open one start quickly.
        from filelock import FileLock

        from arena.service.new_ladder import ensure_main_ladder

        db = self.connect()
        # SQLite does not wait for its turn when it switches a new file to WAL.
        with FileLock(self.created() / "open.lock"):
            db.migrate()
        ensure_main_ladder(db, self.settings)
        return db
