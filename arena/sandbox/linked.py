"""The sandbox as a referee in a container sees it. It cannot reach the engine, so it asks the arena to start each bot.

Each seat has a volume, which the referee mounts in `SEATS`. A bot mounts only the one that holds its own socket.
"""

import asyncio
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from arena.records.errors import PlatformError
from arena.records.limits import Limits
from arena.records.program import Program
from arena.sandbox.interface import Exit, Launcher, RunningBot
from arena.sandbox.link import Link
from arena.sandbox.meters import container_meter
from arena.sandbox.trials import run_trial

SEATS = "/seats"
SEAT_SOCKET = "seat.sock"


class LinkedLauncher(Launcher):
    """It serves one match or one trial."""

    def __init__(self, link: Link, seats: int) -> None:
        self._link = link
        self._free = list(range(seats))

    def socket_folder(self) -> Path:
        return Path("/tmp")

    def seat_socket(self) -> Path:
        if not self._free:
            raise PlatformError("The referee's container has no volume left for a seat.")
        return Path(SEATS, str(self._free.pop()), SEAT_SOCKET)

    async def start(self, program: Program, limits: Limits, address: str, environment: Mapping[str, str]) -> RunningBot:
        what = {"program": program.model_dump(mode="json"), "limits": limits.model_dump(mode="json")}
        return await self._start(address, **what, environment=dict(environment))

    async def trial(self) -> dict[str, Any]:
        """The arena knows what command to run."""
        return asdict(await run_trial(self.seat_socket(), self._start))

    async def _start(self, address: str, **what: Any) -> RunningBot:
        Path(address).chmod(0o666)
        seat = int(Path(address).parent.name)
        started = await self._link.call("start_bot", seat=seat, **what)
        return LinkedBot(self._link, started["container"], started["pid"], seat, self._free)


class LinkedBot:
    def __init__(self, link: Link, container: str, pid: int, seat: int, free_seats: list[int]) -> None:
        self._link, self._container, self._seat, self._free_seats = link, container, seat, free_seats
        self._output = ""
        self._stopping: asyncio.Task[None] | None = None
        self.meter = container_meter(pid, container)

    async def exited(self) -> Exit:
        return Exit(**await self._link.call("wait_for_bot", container=self._container))

    def output(self) -> str:
        return self._output

    async def stop(self) -> None:
        self._stopping = self._stopping or asyncio.create_task(self._stop())
        await asyncio.shield(self._stopping)

    async def _stop(self) -> None:
        if self.meter:
            self.meter.close()
        self._output = await self._link.call("stop_bot", container=self._container)
        self._free_seats.append(self._seat)
