"""The sandbox called `docker`."""

import secrets
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import wait
from pathlib import Path

from arena.records.errors import DockerUnavailableError, PlatformError, SubmissionError
from arena.records.limits import Limits
from arena.records.program import Program
from arena.sandbox import artifacts
from arena.sandbox.bundles.image_archive import is_image_bundle
from arena.sandbox.bundles.plan import PYTHON, read_plan
from arena.sandbox.checks import Report
from arena.sandbox.containers.bot import ContainerBot, Trial
from arena.sandbox.containers.bot_images import BotImages
from arena.sandbox.containers.confinement import bot_container
from arena.sandbox.containers.engine import Engine
from arena.sandbox.containers.image_builder import ImageBuilder
from arena.sandbox.containers.image_maker import ImageMaker
from arena.sandbox.containers.runtimes import Runtimes
from arena.sandbox.doctor.judging import SAME_KERNEL
from arena.sandbox.doctor.probing import engine_identity, probe_docker
from arena.sandbox.host_failures import host_failures
from arena.sandbox.interface import Built, RunningBot, Sandbox
from arena.sandbox.output import Output
from arena.sandbox.owners import Owner
from arena.sandbox.settings import SandboxSettings
from arena.sandbox.threads import finish, in_thread

# The engine may still be creating a container that an owner asked for as it died.
_ORPHAN_PAUSES = (0, 1, 4)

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
        self._bots: set[ContainerBot] = set()
        self._guard = threading.Lock()

    def probe(self) -> Report:
        return probe_docker(self.engine, self.settings, self.runtimes, self.trial)

    def identity(self) -> str:
        return engine_identity(self.engine, self.settings)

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

    def uninstall(self, artifact: str) -> None:
        self._images.uninstall(artifact)

    def installed(self) -> set[str]:
        return self._images.installed()

    async def start(self, program: Program, limits: Limits, address: str, environment: Mapping[str, str]) -> RunningBot:
        command = list(program.command)
        if program.kind == "python" and command[0] == PYTHON:
            command[0] = "python3"  # Not every base image has the short name.
        if program.kind != "image":  # An author's own image may have no Python.
            command = ["python3", "-I", "-S", "-c", _WITH_ONE_STREAM, *command]
        image = self._images.name(program.artifact)
        starting = in_thread(lambda: self.run(image, command, limits, address, environment))
        try:
            return await finish(starting)
        except BaseException:
            if starting.done() and not starting.exception():  # It started, but the caller was cancelled.
                await starting.result().stop()
            raise

    def run(
        self, image: str, command: Sequence[str], limits: Limits, address: str, environment: Mapping[str, str]
    ) -> ContainerBot:
        """Start any command under a bot's confinement. Blocks."""
        with host_failures("start a bot"):
            self._owner.folder()
            Path(address).chmod(0o666)  # The bot is another user. The folder keeps the host's users out.
        runtime = self.settings.container_runtime
        container = bot_container(
            *(image, command, environment, limits, address, self._owner.id, runtime),
            limit_tmp_files=self.engine.limits_tmp_files,
        )
        bot = ContainerBot(self.engine, container, Output(limits.output_kb))
        with self._guard:
            self._bots = bots = {other for other in self._bots if not other.removed} | {bot}
        for other in bots:
            other.remove_again()
        return bot

    def trial(self, image: str, command: Sequence[str], limits: Limits) -> Trial:
        """Run a command of ours to its end, confined as a bot is, with a socket that listens. Blocks."""
        if not hasattr(socket, "AF_UNIX"):
            raise DockerUnavailableError(f"Docker cannot run bots here. {SAME_KERNEL}")
        path = self.socket_folder() / f"probe-{secrets.token_hex(4)}"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(path))
            listener.listen()
            try:
                bot = self.run(image, command, limits, str(path), {})
            except PlatformError as error:
                if "mount" in str(error).lower():
                    raise DockerUnavailableError(f"{error}\n{SAME_KERNEL}") from error
                raise
            finally:
                path.unlink()
            return bot.run_out(metered=bot.meter is not None)

    def socket_folder(self) -> Path:
        with host_failures("make a folder for sockets"):
            return self._owner.folder()

    def close(self) -> None:
        wait([bot.remove() for bot in self._bots])
        self._owner.close()

    def _start_and_stop(self, image: str) -> None:
        """Raises `PlatformError` unless the engine can set up a container from `image`."""
        with tempfile.NamedTemporaryFile(dir=self.socket_folder()) as seat:
            self.run(image, ["/no-such-program"], Limits(), seat.name, {}).remove().result()
