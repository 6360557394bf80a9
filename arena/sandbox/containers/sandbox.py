"""The sandbox called `docker`."""

import tempfile
import threading
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.records.errors import SubmissionError
from arena.records.limits import Limits
from arena.records.program import Program
from arena.sandbox import artifacts
from arena.sandbox.bundles.image_archive import is_image_bundle
from arena.sandbox.bundles.plan import PYTHON, read_plan
from arena.sandbox.checks import Report
from arena.sandbox.containers.bot import ContainerBot
from arena.sandbox.containers.bot_images import BotImages
from arena.sandbox.containers.confinement import SEAT_VOLUME, SeatMount, bot_container, bound_seat
from arena.sandbox.containers.engine import Engine
from arena.sandbox.containers.image_maker import ImageMaker
from arena.sandbox.containers.own_images.image_builder import ImageBuilder
from arena.sandbox.containers.placement import Placement, RefereePlace, is_our_kernel
from arena.sandbox.containers.runtimes import Runtimes
from arena.sandbox.doctor.probing import engine_identity, probe_docker
from arena.sandbox.host_failures import host_failures
from arena.sandbox.interface import Built, Machine, RunningBot, Sandbox
from arena.sandbox.link import Handlers
from arena.sandbox.output import Output
from arena.sandbox.owners import Owner
from arena.sandbox.settings import MB, SandboxSettings
from arena.sandbox.threads import finish, in_thread

# The engine may still be creating a container that an owner asked for as it died.
_ORPHAN_PAUSES = (0, 1, 4)
# An engine tells how much memory its machine has, but not how much is free.
_FREE_SHARE = 0.75

# The engine delivers output and errors in either order, which would put a bot's last print inside its traceback.
_WITH_ONE_STREAM = """\
import _signal, os, sys
os.dup2(1, 2)
for ignored_by_python in (_signal.SIGPIPE, _signal.SIGXFSZ):
    _signal.signal(ignored_by_python, _signal.SIG_DFL)
try:
    os.execvp(sys.argv[1], sys.argv[1:])
except OSError as error:
    print(f"Cannot run {sys.argv[1]}: {error.strerror}")
    sys.exit(127)
"""


class DockerSandbox(Sandbox):
    kind = "docker"

    def __init__(self, settings: SandboxSettings, state_dir: Path) -> None:
        super().__init__(settings, state_dir)
        self.engine = Engine()
        with host_failures("open the sandbox"):
            self._owner = Owner(self.kind, state_dir, self.engine.remove_owned)
            self._owner.sweep()
            self._maker = ImageMaker(self.engine, self._owner, settings, state_dir)
            self.runtimes = Runtimes(self.engine, self._maker, settings)
        self._images = BotImages(self.engine, self._maker, self.runtimes, state_dir)
        self._builder = ImageBuilder(self.engine, self.runtimes, self._owner, settings, self._start_and_stop)
        self.placement = Placement(self.engine, self._owner, self._maker, self.runtimes, settings, self._launch)
        self._bots: set[ContainerBot] = set()
        self._guard = threading.Lock()

    def probe(self) -> Report:
        with host_failures("check the sandbox"):
            self.placement.check_start()
            report = probe_docker(self.engine, self.settings, self.runtimes, self.placement.trial)
            return replace(report, referee=self.placement.place().value)

    def identity(self) -> str:
        return engine_identity(self.engine, self.settings)

    def architecture(self) -> str:
        return self.engine.platform.architecture or super().architecture()

    def other_machine(self) -> Machine | None:
        info = self.engine.info()
        return None if is_our_kernel(info) else Machine(info["NCPU"], int(info["MemTotal"] / MB * _FREE_SHARE))

    @classmethod
    def remove_orphans(cls, owner: str) -> None:
        engine = Engine()
        for pause in _ORPHAN_PAUSES:
            time.sleep(pause)
            engine.remove_owned(owner)

    def build(self, bundle: Path, destination: Path) -> Built:
        with host_failures("build the bot"):
            if is_image_bundle(bundle):
                return self._builder.adopt(bundle, destination)
            plan = read_plan(bundle)
            runtime = plan.manifest.runtime
            artifacts.check_runtime(runtime, self.settings)
            if plan.use_dockerfile or isinstance(plan.direct, SubmissionError):
                return self._builder.build(bundle, plan, destination)
            target = self.runtimes.target(runtime)
            return artifacts.build_artifact(bundle, plan.direct, runtime, target, destination, self.settings)

    def install(self, program: Program, fetch: Callable[[], Path]) -> None:
        with host_failures("install the bot"):
            self._images.install(program, fetch)
            self.placement.place()

    def uninstall(self, artifact: str) -> None:
        self._images.uninstall(artifact)

    def installed(self) -> set[str]:
        return self._images.installed()

    async def start(self, program: Program, limits: Limits, address: str, environment: Mapping[str, str]) -> RunningBot:
        return await self._start_program(bound_seat(address), program, limits, environment)

    async def needs_referee_container(self) -> bool:
        return await self._place() != RefereePlace.ARENA

    async def call_referee(self, name: str, arguments: dict[str, Any], seats: int, handlers: Handlers) -> Any:
        def start(seat: SeatMount, program: Any, limits: Any, environment: dict[str, str]) -> Awaitable[ContainerBot]:
            return self._start_program(seat, Program(**program), Limits(**limits), environment)

        return await self.placement.call(name, arguments, seats, start, handlers, await self._place())

    async def confirm_reach(self) -> None:
        await finish(in_thread(self.placement.confirm))

    def socket_folder(self) -> Path:
        with host_failures("make a folder for sockets"):
            return self._owner.folder()

    def close(self) -> None:
        wait([bot.remove() for bot in self._bots])
        self.placement.close()
        self._owner.close()
        self.engine.close()

    async def _place(self) -> RefereePlace:
        if place := self.placement.known:
            return place
        return await finish(in_thread(self.placement.place))

    async def _start_program(
        self, seat: SeatMount, program: Program, limits: Limits, environment: Mapping[str, str]
    ) -> ContainerBot:
        command = list(program.command)
        if program.kind == "python" and command[0] == PYTHON:
            command[0] = "python3"  # Not every base image has the short name.
        if program.kind != "image":  # An author's own image may have no Python.
            command = ["python3", "-I", "-S", "-c", _WITH_ONE_STREAM, *command]
        image = self._images.name(program.artifact)
        return await self._launch(image, command, limits, seat, environment)

    async def _launch(
        self, image: str, command: Sequence[str], limits: Limits, seat: SeatMount, environment: Mapping[str, str]
    ) -> ContainerBot:
        starting = in_thread(lambda: self._run(image, command, limits, seat, environment))
        try:
            return await finish(starting)
        except BaseException:
            if starting.done() and not starting.exception():  # It started, but the caller was cancelled.
                await starting.result().stop()
            raise

    def _run(
        self, image: str, command: Sequence[str], limits: Limits, seat: SeatMount, environment: Mapping[str, str]
    ) -> ContainerBot:
        """Start any command under a bot's confinement. Blocks."""
        with host_failures("start a bot"):
            self._owner.folder()
        runtime = self.settings.container_runtime
        container = bot_container(
            image, command, environment, limits, seat, self._owner.id, runtime, for_podman=self.engine.is_podman
        )
        bot = ContainerBot(self.engine, container, Output(limits.output_kb))
        with self._guard:
            self._bots = bots = {other for other in self._bots if not other.removed} | {bot}
        for other in bots:
            other.remove_again()
        return bot

    def _start_and_stop(self, image: str) -> None:
        """Raises `PlatformError` unless the engine can set up a container from `image`, with a seat of either sort."""
        mounts: tuple[dict[str, Any], ...] = ({"Type": "tmpfs", "Target": SEAT_VOLUME},)  # It stands for a volume.
        with tempfile.NamedTemporaryFile(dir=self.socket_folder()) as file:
            if self.placement.place() == RefereePlace.ARENA:
                mounts += bound_seat(file.name).mounts
            self._run(image, ["/no-such-program"], Limits(), SeatMount(mounts), {}).remove().result()
