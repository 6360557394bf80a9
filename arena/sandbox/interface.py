"""What the rest of the platform knows of a sandbox."""

import platform
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.program import Program, SandboxKind
from arena.sandbox.architectures import docker_architecture
from arena.sandbox.checks import Report
from arena.sandbox.link import Handlers
from arena.sandbox.settings import SandboxSettings


@dataclass(frozen=True)
class Built:
    program: Program
    log: str
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exit:
    """How a bot ended. Death by signal N is status 128 + N."""

    status: int
    out_of_memory: bool = False


@dataclass(frozen=True)
class Machine:
    """What there is to run bots on."""

    cores: int
    free_mb: int


class CpuMeter(Protocol):
    """Reads what all of a bot's processes do. Neither call blocks or raises, even once the bot is gone."""

    def cpu_ns(self) -> int:
        """The CPU time used so far. It never goes back."""

    def runnable(self) -> bool:
        """Whether any thread is running, or waiting for a core or, within a bound, for the host to read a file."""


class RunningBot(Protocol):
    @property
    def meter(self) -> CpuMeter | None:
        """None where the bot's CPU time cannot be read."""

    async def exited(self) -> Exit:
        """Wait until the bot ends. Any number of callers may wait, and be cancelled.

        Raises `PlatformError` if the sandbox lost the bot, as when the engine stops.
        """

    def output(self) -> str:
        """The end of its standard output and error. It is complete once `stop` has returned."""

    async def stop(self) -> None:
        """Kill the bot and remove all trace of it. It may be called again, and finishes even if cancelled."""


class Launcher(ABC):
    """What a referee needs of a sandbox."""

    reaches_loopback: ClassVar[bool] = False
    """Whether its bots can dial a port of this machine, in place of a unix socket."""

    @abstractmethod
    async def start(self, program: Program, limits: Limits, address: str, environment: Mapping[str, str]) -> RunningBot:
        """Start an installed program, with `ARENA_ADDRESS` set so that it reaches `address`.

        `address` is the path of a listening unix socket from `seat_socket()`, or host:port if `reaches_loopback`.
        A program that cannot be executed is a bot that exits at once; any error raised here is a `PlatformError`.
        """

    @abstractmethod
    def socket_folder(self) -> Path:
        """A private folder with a short path. It is the same on every call, and goes when the sandbox closes."""

    def seat_socket(self) -> Path:
        """A new path for the socket that one bot dials."""
        return self.socket_folder() / secrets.token_hex(4)


class Sandbox(Launcher):
    """Builds and runs bots. Leaving its `with` block, or the death of its process, removes all that it started."""

    kind: ClassVar[SandboxKind]
    """Its name, for opening another like it. To know what it can do, ask the rest of this class."""

    isolates: ClassVar[bool] = True
    """Whether it may run other people's bots. It then runs none on a ladder until `probe` has shown that it holds."""

    def __init__(self, settings: SandboxSettings, state_dir: Path) -> None:
        self.settings, self.state_dir = settings, state_dir

    def probe(self) -> Report:
        """Meet each limit from the inside. Blocks."""
        raise ArenaError(f"The sandbox `{self.kind}` cannot show that it isolates bots.")

    def identity(self) -> str:
        """Changes whenever an earlier probe's pass may no longer hold."""
        return self.settings.model_dump_json()

    def architecture(self) -> str:
        """Of the processor that its bots run on, as Docker names it."""
        return docker_architecture(platform.machine())

    def other_machine(self) -> Machine | None:
        """Where its bots run, unless that is this machine."""
        return None

    async def needs_referee_container(self) -> bool:
        """Whether its bots are out of this process's reach, so that matches must go through `call_referee`."""
        return False

    async def call_referee(self, name: str, arguments: dict[str, Any], seats: int, handlers: Handlers) -> Any:
        """Have a referee beside the bots do one thing, with up to `seats` of them at once. It may call `handlers`."""
        raise NotImplementedError

    async def confirm_reach(self) -> None:
        """Raise `PlatformError` if not even a sound bot could reach the referee now."""

    @classmethod
    def remove_orphans(cls, owner: str) -> None:
        """Remove what a dead owner started, other than plain processes. Its reaper calls this."""

    @abstractmethod
    def build(self, bundle: Path, destination: Path) -> Built:
        """Write to `destination` the artifact: one file that is enough to run the bundle anywhere. Blocks.

        Raises `SubmissionError` if the bot is to blame, and `PlatformError` if we are.
        """

    @abstractmethod
    def install(self, program: Program, fetch: Callable[[], Path]) -> None:
        """Make `program` ready to start. Blocks. `fetch` gives the artifact's file, and is called only if needed."""

    @abstractmethod
    def uninstall(self, artifact: str) -> None:
        """Free what `install` made, if anything."""

    @abstractmethod
    def installed(self) -> set[str]:
        """The digests of the artifacts that are installed for this `state_dir`."""

    @abstractmethod
    def close(self) -> None:
        """Remove every bot that still runs, and the socket folder."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
