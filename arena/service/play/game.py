"""One game, from starting its bots to freeing them."""

import asyncio
import logging
import secrets
import time
from contextlib import ExitStack, suppress
from typing import Literal

from arena.records.errors import ArenaError
from arena.records.match import MatchSpec
from arena.records.program import DEFAULT_SANDBOX
from arena.records.replay import Replay
from arena.referee.match import play_match
from arena.sandbox import Sandbox
from arena.sandbox.doctor import require_isolation
from arena.service.home import Home
from arena.service.play.person import PersonSeat
from arena.workers.execute import install_entrants

PERSON = 0
"""The person's index among the entrants."""

Ending = Literal["finished", "left", "away", "idle", "failed", "shutdown"]

_WATCH_SECONDS = 0.5

_log = logging.getLogger(__name__)


class BrowserGame:
    """Use it only on the event loop that made it."""

    def __init__(self, home: Home, owner: str, spec: MatchSpec) -> None:
        self.id = secrets.token_urlsafe(9)
        self.owner = owner
        self.spec = spec
        self.person = PersonSeat(self._changed)
        self.replay: Replay | None = None
        self.ending: Ending | None = None
        """Set once the bots are gone."""
        self.version = 0
        self._home = home
        self._visited_at = time.monotonic()
        self._visitors = 0
        self._news = asyncio.Event()
        self._closing: Ending | None = None
        self._task = asyncio.create_task(self._run())

    async def visit(self, version: int, patience: float) -> None:
        """Wait until the table is no longer at `version`. A table that nobody visits is abandoned."""
        self._visitors += 1
        try:
            if version == self.version and self.ending is None:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._news.wait(), patience)
        finally:
            self._visitors -= 1
            self._visited_at = time.monotonic()

    async def close(self, ending: Ending) -> None:
        """End the game, and wait until its containers are gone."""
        self._closing = self._closing or ending
        await asyncio.shield(self._task)

    def _changed(self) -> None:
        self.version += 1
        self._news.set()
        self._news = asyncio.Event()

    async def _run(self) -> None:
        ending: Ending = "failed"
        resources = ExitStack()
        try:
            try:
                ending = await self._play(await asyncio.to_thread(self._prepare, resources))
            finally:
                await asyncio.to_thread(resources.close)
        except (ArenaError, OSError) as error:
            _log.warning("The table of %r failed: %s", self.owner, error)
        except Exception:
            _log.exception("The table of %r failed", self.owner)
        finally:
            self.ending = ending
            self._changed()

    def _prepare(self, resources: ExitStack) -> Sandbox:
        sandbox = resources.enter_context(self._home.open_sandbox(DEFAULT_SANDBOX))
        require_isolation(sandbox)
        install_entrants(sandbox, self.spec, self._home.blobs.fetch)
        return sandbox

    async def _play(self, sandbox: Sandbox) -> Ending:
        match = asyncio.create_task(play_match(self.spec, sandbox, seats={PERSON: lambda: self.person}))
        try:
            while not match.done():
                if ending := self._closing or self._abandoned():
                    return ending
                await asyncio.wait([match], timeout=_WATCH_SECONDS)
        finally:
            match.cancel()
            await asyncio.wait([match])
        self.replay = match.result().replay
        return "finished"

    def _abandoned(self) -> Ending | None:
        settings, now, question = self._home.settings.tables, time.monotonic(), self.person.question
        if not self._visitors and now - self._visited_at > settings.away_seconds:
            return "away"
        return "idle" if question and now - question.asked_at > settings.idle_seconds else None
