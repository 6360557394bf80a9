"""The referee's container, seen from the arena, which starts and stops the bots that it asks for."""

import secrets
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from dataclasses import asdict
from queue import SimpleQueue
from typing import Any

from arena.records.errors import PlatformError
from arena.sandbox.containers.bot import ContainerBot
from arena.sandbox.containers.confinement import SeatMount, referee_container, volume_seat
from arena.sandbox.containers.engine import OWNER_LABEL, Engine
from arena.sandbox.containers.streams import STDOUT, Stream
from arena.sandbox.link import Handlers, Link
from arena.sandbox.threads import finish, in_thread

StartBot = Callable[..., Awaitable[ContainerBot]]
"""Takes a seat's mount, and then what the referee said of the bot, by name."""

_LAST_OUTPUT_BYTES = 2_000
_DRAIN_SECONDS = 5


class RefereeContainer:
    """It does one thing at a time, and is kept for the next unless something goes wrong."""

    def __init__(self, engine: Engine, image: str, owner: str, seats: int, *, reads_cpu: bool) -> None:
        """Start it. Blocks."""
        self._engine = engine
        self._volumes = [f"president-arena-{owner}-{secrets.token_hex(4)}" for _ in range(seats)]
        self._guard = threading.Lock()
        self._removing = False
        self._link: Link | None = None
        self._ending: PlatformError | None = None
        self._unsent: SimpleQueue[bytes] = SimpleQueue()
        with ExitStack() as undo:
            with engine.calling("start the referee's container") as api:
                for volume in self._volumes:
                    api.create_volume(volume, labels={OWNER_LABEL: owner})
                    undo.callback(_quietly, engine.remove_volume, volume)
                config = referee_container(image, self._volumes, owner, engine.info(), reads_cpu=reads_cpu)
                self.id: str = api.create_container_from_config(config)["Id"]
                undo.callback(_quietly, engine.remove_container, self.id)
                self._input = Stream(api, self.id, "stdin")
                undo.callback(self._input.close)
                self._output = Stream(api, self.id, "stdout", "stderr")
                undo.callback(self._output.close)
                api.start(self.id)
            self._undo = undo.pop_all()
        self._threads = [in_thread(self._read), in_thread(self._write)]

    def can_seat(self, seats: int) -> bool:
        return self._ending is None and seats <= len(self._volumes)

    async def call(self, name: str, arguments: dict[str, Any], start: StartBot, handlers: Handlers) -> Any:
        """Have the referee do one thing. However that ends, none of its bots is left."""
        bots = _Bots(self._volumes, start)
        link = Link(self._unsent.put, {**handlers, **bots.handlers})
        with self._guard:
            self._link = link
            if self._ending:
                link.lose(self._ending)
        try:
            return await link.call(name, seats=len(self._volumes), **arguments)
        finally:
            try:
                await link.close()
            finally:
                await finish(in_thread(bots.remove))

    def remove(self) -> None:
        """Blocks. What the engine cannot remove now goes with the rest of its owner's."""
        self._removing = True
        self._unsent.put(b"")
        self._input.interrupt()
        self._output.interrupt()
        wait(self._threads, _DRAIN_SECONDS)
        with self._guard:
            undo = self._undo.pop_all()
        undo.close()

    def _write(self) -> None:
        while (data := self._unsent.get()) and self._input.write(data):
            pass
        self._output.interrupt()

    def _read(self) -> None:
        line: list[bytes] = []
        last_output = b""
        for frames in self._output.frames():
            last_output += b"".join(data for stream, data in frames if stream != STDOUT)
            last_output = last_output[-_LAST_OUTPUT_BYTES:]
            whole, ended, rest = b"".join(data for stream, data in frames if stream == STDOUT).rpartition(b"\n")
            if ended and self._link:
                self._link.receive(b"".join([*line, whole]).split(b"\n"))
            line = [rest] if ended else [*line, rest]
        ending = self._why_it_ended(last_output.decode(errors="replace").strip())
        with self._guard:
            self._ending = ending
            if self._link:
                self._link.lose(self._ending)

    def _why_it_ended(self, last_output: str) -> PlatformError:
        if not (last_output or self._removing):
            try:
                self._engine.info()
            except PlatformError as error:
                return error
        return PlatformError(f"The referee's container stopped: {last_output or 'it was killed or cut off.'}")


class _Bots:
    """The bots of one call."""

    def __init__(self, volumes: list[str], start: StartBot) -> None:
        self._seats: list[SeatMount] = [volume_seat(volume) for volume in volumes]
        self._start = start
        self._running: dict[str, ContainerBot] = {}
        self.handlers: Handlers = {"start_bot": self._start_bot, "wait_for_bot": self._wait_for, "stop_bot": self._stop}

    def remove(self) -> None:
        wait([bot.remove() for bot in self._running.values()])

    async def _start_bot(self, seat: int, **what: Any) -> dict[str, Any]:
        bot = await self._start(self._seats[seat], **what)
        self._running[bot.id] = bot
        return {"container": bot.id, "pid": bot.pid}

    async def _wait_for(self, container: str) -> dict[str, Any]:
        return asdict(await self._running[container].exited())

    async def _stop(self, container: str) -> str:
        bot = self._running[container]
        await bot.stop()
        if not bot.removed:  # It could dial the next bot's socket, since seats are used again.
            raise PlatformError("Docker could not remove a bot's container.")
        del self._running[container]
        return bot.output()


def _quietly(remove: Callable[[str], None], name: str) -> None:
    with suppress(PlatformError):
        remove(name)
