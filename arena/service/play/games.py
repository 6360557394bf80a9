"""All of a server's browser games, and the limits on them."""

import asyncio
import time

from arena.records.errors import ArenaError, DockerUnavailableError, NotFoundError
from arena.records.match import MatchSpec
from arena.records.program import DEFAULT_SANDBOX
from arena.records.text import counted
from arena.service.home import Home
from arena.service.play.game import BrowserGame

_ENDED_GAMES_KEPT = 100
# Any visitor can ask whether play is on, and that should not keep Docker busy.
_DOCKER_CHECK_LASTS_SECONDS = 10


class BrowserGames:
    """Use it on one event loop only."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._games: dict[str, BrowserGame] = {}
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
            await asyncio.to_thread(lambda: self._home.open_sandbox(DEFAULT_SANDBOX).close())
        except DockerUnavailableError:
            return "Play in the browser is off, because this server has no Docker to run the bots in."
        self._docker_trusted_until = time.monotonic() + _DOCKER_CHECK_LASTS_SECONDS
        return None

    async def open(self, owner: str, spec: MatchSpec) -> BrowserGame:
        if reason := await self.why_off():
            raise ArenaError(reason)
        settings = self._home.settings.tables
        if len(self.open_games(owner)) >= settings.max_per_user:
            yours = counted(settings.max_per_user, "open table")
            raise ArenaError(f"You already have {yours}. Finish or leave a game before you start another.")
        if len(self.open_games()) >= settings.max_open:
            raise ArenaError("Every table on this server is taken. Try again in a few minutes.")
        for ended in [game for game in self._games.values() if game.ending][:-_ENDED_GAMES_KEPT]:
            del self._games[ended.id]
        game = BrowserGame(self._home, owner, spec)
        self._games[game.id] = game
        return game

    def open_games(self, owner: str | None = None) -> list[BrowserGame]:
        return [game for game in self._games.values() if not game.ending and owner in (None, game.owner)]

    def find(self, game_id: str, owner: str) -> BrowserGame:
        """A game is its person's alone, as it shows their cards."""
        game = self._games.get(game_id)
        if game is None or game.owner != owner:
            raise NotFoundError("You have no such table. Games are not kept once the server restarts.")
        return game

    async def close(self) -> None:
        await asyncio.gather(*(game.close("shutdown") for game in self.open_games()))
