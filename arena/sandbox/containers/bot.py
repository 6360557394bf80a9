"""A bot in a container."""

import asyncio
import socket
import struct
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.records.errors import PlatformError
from arena.sandbox.containers.engine import Engine
from arena.sandbox.containers.memory_kills import MemoryKills
from arena.sandbox.interface import Exit
from arena.sandbox.meters import CgroupMeter, container_meter
from arena.sandbox.output import Output
from arena.sandbox.threads import finish, in_thread

_FRAME_HEADER = struct.Struct(">4xI")
_KILLED = 137
_DRAIN_SECONDS = 5
_EXIT_SECONDS = 60
_TRIAL_SECONDS = 120


@dataclass(frozen=True)
class Trial:
    """How a command of ours fared in a bot's place. `metered` says whether the referee could read its CPU time."""

    exit: Exit
    output: str
    metered: bool


class ContainerBot:
    def __init__(self, engine: Engine, container: dict[str, Any], output: Output) -> None:
        """Start the container. Blocks."""
        self._engine, self._output = engine, output
        self.removed = self._stopping = False
        self._removal: Future[None] | None = None
        self._guard = threading.Lock()
        self._stream: socket.socket | None = None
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

    def run_out(self, *, metered: bool) -> Trial:
        """Wait for the end of a trial, and remove its container."""
        try:
            ended = self._exit.result(_TRIAL_SECONDS)
        except TimeoutError as error:
            raise PlatformError(f"The sandbox's probe did not end within {_TRIAL_SECONDS} s.") from error
        finally:
            self.remove().result()
        return Trial(ended, self.output(), metered)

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
            self._stream = _attach(api, self.id)
            api.start(self.id)
            pid = api.inspect_container(self.id)["State"]["Pid"]
        self._memory_kills = MemoryKills(self.id, Path(f"/proc/{pid}"))
        return container_meter(pid, self.id)

    def _watch(self) -> Exit:
        assert self._stream is not None
        with self._stream, suppress(OSError):
            for data, writes in _frames(self._stream):
                self._output.add(data, writes)
        try:
            return Exit(_KILLED) if self._stopping else self._how_it_ended()
        except PlatformError:
            if self._stopping:
                return Exit(_KILLED)
            raise

    def _how_it_ended(self) -> Exit:
        # An engine that killed the bot as it shut down does not answer, so that is never taken for a crash.
        with self._engine.calling("tell how a bot ended") as api:
            state = api.inspect_container(self.id)["State"]
            if state["Running"]:
                api.wait(self.id, timeout=_EXIT_SECONDS)
                state = api.inspect_container(self.id)["State"]
        if state["Status"] not in ("exited", "stopped"):  # Podman has both.
            raise PlatformError("A bot's container was removed from outside while it played.")
        status = state["ExitCode"]
        return Exit(status, out_of_memory=status != 0 and (state["OOMKilled"] or self._was_killed_for_memory(status)))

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
        with suppress(OSError):
            self._stream.shutdown(socket.SHUT_RDWR)
        wait([self._exit], _DRAIN_SECONDS)


def _attach(api: Any, container: str) -> socket.socket:
    """A socket of our own that carries the container's output."""
    attached = api.attach_socket(container, {"stdout": 1, "stderr": 1, "stream": 1})
    try:
        stream = socket.socket(fileno=socket.dup(attached.fileno()))
    finally:
        attached._response.close()
    stream.setblocking(True)
    return stream


def _frames(stream: socket.socket) -> Iterator[tuple[bytes, int]]:
    """What the bot wrote, and in how many frames, a batch at a time. docker-py's reader takes two reads a frame."""
    pending = b""
    while received := stream.recv(256 * 1024):
        pending += received
        parts, start = [], 0
        while (body := start + _FRAME_HEADER.size) <= len(pending):
            end = body + _FRAME_HEADER.unpack_from(pending, start)[0]
            if end > len(pending):
                break
            parts.append(pending[body:end])
            start = end
        pending = pending[start:]
        yield b"".join(parts), len(parts)
