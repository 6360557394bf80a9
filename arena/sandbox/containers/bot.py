"""A bot in a container."""

import asyncio
import threading
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from arena.records.errors import PlatformError
from arena.sandbox.containers.engine import Engine
from arena.sandbox.containers.memory_kills import MemoryKills
from arena.sandbox.containers.streams import Stream
from arena.sandbox.interface import Exit
from arena.sandbox.meters import CgroupMeter, container_meter
from arena.sandbox.output import Output
from arena.sandbox.threads import finish, in_thread

_KILLED = 137
_DRAIN_SECONDS = 5
_EXIT_SECONDS = 60


class ContainerBot:
    def __init__(self, engine: Engine, container: dict[str, Any], output: Output) -> None:
        """Start the container. Blocks."""
        self._engine, self._output = engine, output
        self.removed = self._stopping = False
        self._removal: Future[None] | None = None
        self._guard = threading.Lock()
        self._stream: Stream | None = None
        with engine.calling("create a container") as api:
            self.id: str = api.create_container_from_config(container)["Id"]
        try:
            self.meter = self._start()
        except BaseException:
            if self._stream:
                self._stream.close()
            with suppress(PlatformError):
                engine.remove_container(self.id)
            raise
        self._exit = in_thread(self._watch)

    async def exited(self) -> Exit:
        return await asyncio.wrap_future(self._exit)

    def output(self) -> str:
        return self._output.text()

    async def stop(self) -> None:
        await finish(self.remove())

    def remove_again(self) -> None:
        """Try once more, if the engine was away when the bot was stopped."""
        if self._removal and self._removal.done() and not self.removed:
            with suppress(PlatformError):
                self._engine.remove_container(self.id)
                self.removed = True

    def remove(self) -> Future[None]:
        with self._guard:
            if self._removal is None:
                self._stopping = True
                self._removal = in_thread(self._remove)
            return self._removal

    def _start(self) -> CgroupMeter | None:
        with self._engine.calling("start a container") as api:
            self._stream = Stream(api, self.id, "stdout", "stderr")
            api.start(self.id)
            self.pid = pid = api.inspect_container(self.id)["State"]["Pid"]
        self._memory_kills = MemoryKills(self.id, Path(f"/proc/{pid}"))
        return container_meter(pid, self.id)

    def _watch(self) -> Exit:
        assert self._stream is not None
        with closing(self._stream):
            for frames in self._stream.frames():
                self._output.add(b"".join([data for _, data in frames]), len(frames))
        try:
            return Exit(_KILLED) if self._stopping else self._how_it_ended()
        except PlatformError:
            if self._stopping:
                return Exit(_KILLED)
            raise

    def _how_it_ended(self) -> Exit:
        # An engine that killed the bot as it shut down does not answer, so that is never taken for a crash.
        with self._engine.calling("tell how a bot ended", fresh=True) as api:
            state = api.inspect_container(self.id)["State"]
            if state["Running"]:
                api.wait(self.id, timeout=_EXIT_SECONDS)
                state = api.inspect_container(self.id)["State"]
        if state["Status"] not in ("exited", "stopped"):  # Podman has both.
            raise PlatformError("A bot's container was removed from outside while it played.")
        if self._was_sent_a_signal(state["StartedAt"]):
            raise PlatformError("A bot's container was stopped from outside while it played.")
        status = state["ExitCode"]
        return Exit(status, out_of_memory=status != 0 and (state["OOMKilled"] or self._was_killed_for_memory(status)))

    def _was_sent_a_signal(self, started: str) -> bool:
        """As by `docker kill` or `docker stop`. The status cannot tell, since a bot may choose its own."""
        times = (started, self._engine.info()["SystemTime"])
        since, until = (f"{datetime.fromisoformat(each).timestamp():.6f}" for each in times)
        with self._engine.calling("tell how a bot ended") as api:
            return bool(list(api.events(since, until, {"container": self.id, "event": "kill"})))

    def _was_killed_for_memory(self, status: int) -> bool:
        """On cgroup v2 an engine misses some of these kills. The only other sender of SIGKILL is the bot itself."""
        if status != _KILLED or self._memory_kills.ruled_out():
            return False
        return self._engine.info().get("CgroupVersion") == "2"

    def _remove(self) -> None:
        assert self._stream is not None
        self._output.hurry()
        if self.meter:
            self.meter.close()
        with suppress(PlatformError):
            self._engine.remove_container(self.id)
            self.removed = True
            wait([self._exit], _DRAIN_SECONDS)
        self._stream.interrupt()
        wait([self._exit], _DRAIN_SECONDS)
