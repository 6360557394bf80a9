"""All of a server's tables, and the limits on them."""

import asyncio
import time

from arena.records.errors import ArenaError, DockerUnavailableError, NotFoundError
from arena.records.match import MatchSpec
from arena.records.text import counted
from arena.service.home import Home
from arena.service.tables.table import Table

_ENDED_TABLES_KEPT = 100
# Any visitor can ask whether play is on, and that should not keep Docker busy.
_DOCKER_CHECK_LASTS_SECONDS = 10


class Room:
    """Use it on one event loop only."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._tables: dict[str, Table] = {}
        self._docker_trusted_until = 0.0

    async def why_off(self) -> str | None:
        """Why nobody can play here, in words for any visitor."""
        if self._home.settings.tables.max_open == 0:
            return "The organiser has turned off play in the browser."
        if self._home.broker_url:
            return "Play in the browser is off, because this server leaves running bots to other machines."
        if time.monotonic() < self._docker_trusted_until:
            return None
        try:
            await asyncio.to_thread(lambda: self._home.open_sandbox("docker").close())
        except DockerUnavailableError:
            return "Play in the browser is off, because this server has no Docker to run the bots in."
        self._docker_trusted_until = time.monotonic() + _DOCKER_CHECK_LASTS_SECONDS
        return None

    async def open(self, owner: str, spec: MatchSpec) -> Table:
        if reason := await self.why_off():
            raise ArenaError(reason)
        settings = self._home.settings.tables
        if len(self.open_tables(owner)) >= settings.max_per_user:
            yours = counted(settings.max_per_user, "open table")
            raise ArenaError(f"You already have {yours}. Finish or leave a game before you start another.")
        if len(self.open_tables()) >= settings.max_open:
            raise ArenaError("Every table on this server is taken. Try again in a few minutes.")
        for ended in [table for table in self._tables.values() if table.ending][:-_ENDED_TABLES_KEPT]:
            del self._tables[ended.id]
        table = Table(self._home, owner, spec)
        self._tables[table.id] = table
        return table

    def open_tables(self, owner: str | None = None) -> list[Table]:
        return [table for table in self._tables.values() if not table.ending and owner in (None, table.owner)]

    def find(self, table_id: str, owner: str) -> Table:
        """A table is its person's alone, as it shows their cards."""
        table = self._tables.get(table_id)
        if table is None or table.owner != owner:
            raise NotFoundError("You have no such table. Games are not kept once the server restarts.")
        return table

    async def close(self) -> None:
        await asyncio.gather(*(table.close("shutdown") for table in self.open_tables()))
