"""Finds out where the referee must run, by trying, and keeps its containers.

A bot dials a unix socket, and is timed through its cgroup. So the referee runs in the arena's own process only where
the engine shares its files and its kernel. Elsewhere, as with Docker Desktop, it runs in a container beside the bots.
"""

import hashlib
import platform
import secrets
import socket
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any

from arena.records.errors import DockerUnavailableError, PlatformError
from arena.records.limits import Limits
from arena.sandbox.containers.bot import ContainerBot
from arena.sandbox.containers.confinement import SeatMount, bound_seat
from arena.sandbox.containers.engine import Engine
from arena.sandbox.containers.image_maker import ImageMaker
from arena.sandbox.containers.referee_container import RefereeContainer, StartBot
from arena.sandbox.containers.referee_image import ensure_referee_image
from arena.sandbox.containers.runtimes import REPOSITORY, Runtimes
from arena.sandbox.doctor.advice import unusable
from arena.sandbox.doctor.probing import engine_identity
from arena.sandbox.host_cache import host_cache
from arena.sandbox.interface import Exit
from arena.sandbox.link import Handlers
from arena.sandbox.owners import Owner
from arena.sandbox.settings import SandboxSettings
from arena.sandbox.threads import finish, in_thread, run_apart
from arena.sandbox.trials import Trial, run_trial

Launch = Callable[[str, Sequence[str], Limits, SeatMount, Mapping[str, str]], Awaitable[ContainerBot]]
"""Starts a command from an image under a bot's confinement, with a seat and an environment."""

_REMEMBERED_SECONDS = 600
# The usual table, so that the container that a trial starts serves the first match too.
_FEWEST_SEATS = 4
_DIAL = """
import _socket, os, sys
call = _socket.socket(_socket.AF_UNIX)
if error := call.connect_ex(os.environ["ARENA_ADDRESS"].removeprefix("unix:")):
    sys.exit(f"a bot cannot dial its socket ({os.strerror(error)})")
call.recv(1)
"""


class RefereePlace(StrEnum):
    ARENA = "in the arena's own process"
    CONTAINER = "in a container beside the bots"
    # For an engine that refuses a container the host's namespaces.
    BLIND_CONTAINER = "in a container that cannot see the bots' processes"


class Placement:
    def __init__(
        self,
        engine: Engine,
        owner: Owner,
        maker: ImageMaker,
        runtimes: Runtimes,
        settings: SandboxSettings,
        launch: Launch,
    ) -> None:
        self._engine, self._owner, self._maker, self._runtimes = engine, owner, maker, runtimes
        self._settings, self._launch = settings, launch
        self.known: RefereePlace | None = None
        self._deciding, self._guard = threading.Lock(), threading.Lock()
        self._idle: list[tuple[RefereePlace, RefereeContainer]] = []

    def place(self) -> RefereePlace:
        """Blocks the first time. Raises `DockerUnavailableError`, with advice, if no place works."""
        with self._deciding:
            if self.known is None:
                self.known = self._recall() or self._decide()
            return self.known

    def confirm(self) -> None:
        """Raise `PlatformError` if a bot can no longer reach the referee. The next match then decides again."""
        place = self.place()
        if (ran := self._dial(place)).exit.status:
            self.forget()
            raise PlatformError(f"With the referee {place}, {_last_line(ran)}. No bot is to blame.")

    def forget(self) -> None:
        self.known = None
        with suppress(PlatformError, OSError):
            self._note().unlink(missing_ok=True)

    def check_start(self) -> None:
        """Try a bot's confinement on an empty image, so that a hopeless engine is found before any real one is made."""
        with self._engine.calling("list images") as api:
            if api.images(quiet=True, filters={"reference": f"{REPOSITORY}/runtime"}):
                return
        image = f"{REPOSITORY}/empty:1"
        with self._maker.layer() as layer:
            layer.add_folder("/tmp")
            self._runtimes.once(image, lambda: self._maker.import_base(layer, image, ()))

        async def start() -> str:
            bot = await self._launch(image, ["/no-such-program"], Limits(), SeatMount(), {})
            try:
                await bot.exited()
            finally:
                await bot.stop()
            return bot.output()

        try:
            said = run_apart(start())
        except PlatformError as error:
            raise self._unusable([str(error)]) from error
        if "not permitted" in said.lower():
            raise self._unusable([f"A container cannot start: {said.strip()}"])

    def trial(self, image: str, command: Sequence[str], limits: Limits, place: RefereePlace | None = None) -> Trial:
        """Run a command of ours to its end, confined as a bot is, with a socket that listens. Blocks."""

        def start(seat: SeatMount) -> Awaitable[ContainerBot]:
            return self._launch(image, command, limits, seat, {})

        place = place or self.place()
        if place == RefereePlace.ARENA:
            path = self._owner.folder() / f"probe-{secrets.token_hex(4)}"
            return run_apart(run_trial(path, lambda address: start(bound_seat(address))))
        found = run_apart(self.call("trial", {}, 1, start, {}, place))
        return Trial(Exit(**found["exit"]), found["output"], found["metered"])

    async def call(
        self, name: str, arguments: dict[str, Any], seats: int, start: StartBot, handlers: Handlers, place: RefereePlace
    ) -> Any:
        """Have a referee in a container do one thing, with up to `seats` bots at a time."""
        taking = in_thread(lambda: self._take(place, seats))
        try:
            referee = await finish(taking)
            result = await referee.call(name, arguments, start, handlers)
        except BaseException:
            if not taking.exception():
                await finish(in_thread(taking.result().remove))
            raise
        with self._guard:
            self._idle.append((place, referee))
        return result

    def close(self) -> None:
        with self._guard:
            idle, self._idle = self._idle, []
        for _, referee in idle:
            referee.remove()

    def _take(self, place: RefereePlace, seats: int) -> RefereeContainer:
        with self._guard:
            kept = self._idle.pop() if self._idle else None
        if kept:
            if kept[0] == place and kept[1].can_seat(seats):
                return kept[1]
            kept[1].remove()
        self._owner.folder()
        image = ensure_referee_image(self._runtimes, self._maker, self._settings)
        seats = max(seats, _FEWEST_SEATS)
        return RefereeContainer(self._engine, image, self._owner.id, seats, reads_cpu=place == RefereePlace.CONTAINER)

    def _decide(self) -> RefereePlace:
        self._runtimes.ensure(None)
        places = list(RefereePlace)
        if not hasattr(socket, "AF_UNIX"):
            places.remove(RefereePlace.ARENA)
        elif not is_our_kernel(self._engine.info()):
            places = [RefereePlace.CONTAINER, RefereePlace.ARENA, RefereePlace.BLIND_CONTAINER]
        unmetered: list[RefereePlace] = []
        problems: list[str] = []
        for place in places:
            if unmetered and place == RefereePlace.BLIND_CONTAINER:
                break
            try:
                ran = self._dial(place)
            except DockerUnavailableError:
                raise
            except PlatformError as error:
                problems.append(f"With the referee {place}: {error}")
                continue
            if ran.exit.status:
                problems.append(f"With the referee {place}: {_last_line(ran)}.")
            elif ran.metered:
                return self._remember(place)
            else:
                unmetered.append(place)
        if not unmetered:
            raise self._unusable(problems[:2])
        return self._remember(min(unmetered, key=list(RefereePlace).index))

    def _unusable(self, problems: Sequence[str]) -> DockerUnavailableError:
        return DockerUnavailableError(unusable(problems, self._engine.info(), self._settings.container_runtime))

    def _dial(self, place: RefereePlace) -> Trial:
        return self.trial(self._runtimes.expected(None), ["python3", "-I", "-S", "-c", _DIAL], Limits(), place)

    def _recall(self) -> RefereePlace | None:
        note = self._note()
        with suppress(OSError, KeyError):
            if 0 <= time.time() - note.stat().st_mtime < _REMEMBERED_SECONDS:
                return RefereePlace[note.read_text(encoding="utf-8")]
        return None

    def _remember(self, place: RefereePlace) -> RefereePlace:
        if place == RefereePlace.ARENA:
            self.close()
        self._note().write_text(place.name, encoding="utf-8")
        return place

    def _note(self) -> Path:
        """Another process reads it only if it has the same engine, and the same view of files and processes."""
        view = [link.readlink() for name in ("mnt", "pid") if (link := Path("/proc/self/ns", name)).exists()]
        key = hashlib.sha256(f"{engine_identity(self._engine, self._settings)} {view}".encode()).hexdigest()[:16]
        return host_cache(self._maker.scratch) / f"referee-{key}"


def is_our_kernel(info: Mapping[str, Any]) -> bool:
    """Whether the engine that says this of itself may be on this machine. Only a trial can be sure."""
    return sys.platform == "linux" and str(info["KernelVersion"]) == platform.release()


def _last_line(ran: Trial) -> str:
    return ran.output.strip().rpartition("\n")[2] or f"a trial bot exited with status {ran.exit.status}"
