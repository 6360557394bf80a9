"""The sandbox called `none`."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.records.errors import PlatformError, SubmissionError
from arena.records.limits import Limits
from arena.records.program import Program
from arena.sandbox import artifacts
from arena.sandbox.bundles.image_archive import is_image_bundle
from arena.sandbox.bundles.plan import PYTHON, read_plan
from arena.sandbox.environment import BOT_ENVIRONMENT
from arena.sandbox.host_failures import host_failures
from arena.sandbox.interface import Built, RunningBot, Sandbox
from arena.sandbox.output import Output
from arena.sandbox.owners import Owner
from arena.sandbox.packages.target import TargetPlatform
from arena.sandbox.processes.bot import ProcessBot
from arena.sandbox.processes.unstarted import UnstartedBot
from arena.sandbox.settings import SandboxSettings

# What programs need in order to start. The rest of our environment may hold secrets.
_INHERITED = frozenset(
    {"PATH", "HOME", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONUSERBASE"}
    | {"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA"}
)
_CANNOT_EXECUTE = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.ENOTDIR, errno.EINVAL)


class Invocation(NamedTuple):
    """How to start an installed program."""

    command: list[str]
    folder: Path
    environment: dict[str, str]


class ProcessSandbox(Sandbox):
    kind = "none"
    isolates = False
    reaches_loopback = True

    def __init__(self, settings: SandboxSettings, state_dir: Path) -> None:
        super().__init__(settings, state_dir)
        self._programs = state_dir.resolve() / "programs"
        self._bots: dict[int, ProcessBot] = {}
        with host_failures("open the sandbox"):
            self._programs.mkdir(parents=True, exist_ok=True)
            self._owner = Owner(self.kind, state_dir, self._remove_bots)
            self._owner.sweep()

    def build(self, bundle: Path, destination: Path) -> Built:
        with host_failures("build the bot"):
            if is_image_bundle(bundle):
                raise SubmissionError("This bot is a Docker image, so it cannot run with --sandbox none.")
            plan = read_plan(bundle)
            if isinstance(plan.direct, SubmissionError):
                raise SubmissionError(f"{plan.direct}\nIts Dockerfile cannot be used with --sandbox none.")
            runtime = plan.manifest.runtime
            built = artifacts.build_artifact(
                bundle, plan.direct, runtime, TargetPlatform.host(), destination, self.settings
            )
        notes = "The Dockerfile was not used: it needs Docker.\n" if plan.use_dockerfile else ""
        notes += f"The runtime {runtime} was not used: this Python's own libraries stand in.\n" if runtime else ""
        return replace(built, log=notes + built.log)

    def install(self, program: Program, fetch: Callable[[], Path]) -> None:
        folder = self._programs / program.artifact
        if folder.is_dir():
            return
        if program.kind == "image":
            raise PlatformError("This bot is a Docker image, so it cannot run with --sandbox none.")
        with host_failures("install the bot"), tempfile.TemporaryDirectory(dir=self._programs, prefix=".") as scratch:
            draft = Path(scratch) / "program"
            artifacts.unpack(fetch(), draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # Or another process was quicker.
                    raise

    def uninstall(self, artifact: str) -> None:
        if artifact in self.installed():
            with host_failures("remove the bot"), tempfile.TemporaryDirectory(dir=self._programs, prefix=".") as bin:
                (self._programs / artifact).rename(Path(bin) / artifact)

    def installed(self) -> set[str]:
        return {folder.name for folder in self._programs.glob("[0-9a-f]*")}

    def invocation(self, program: Program) -> Invocation:
        folder = self._programs / program.artifact
        if not folder.is_dir():
            raise PlatformError(f"The program {program.artifact[:12]} is not installed.")
        return Invocation(_command(program, folder / artifacts.BOT), folder / artifacts.BOT, _environment(folder))

    async def start(self, program: Program, limits: Limits, address: str, environment: Mapping[str, str]) -> RunningBot:
        how = self.invocation(program)
        address = f"unix:{address}" if Path(address).is_absolute() else address
        with host_failures("start a bot"):
            scratch = Path(tempfile.mkdtemp(dir=self._owner.folder(), prefix="tmp-"))
            own = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)) | {"ARENA_ADDRESS": address}
            try:
                process = subprocess.Popen(
                    how.command,
                    cwd=how.folder,
                    env={**how.environment, **own, **environment},
                    bufsize=0,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            except OSError as error:
                shutil.rmtree(scratch, ignore_errors=True)
                if error.errno not in _CANNOT_EXECUTE:
                    raise
                return UnstartedBot(f"Cannot run {program.command[0]}: {error.strerror}")
        self._owner.tell_reaper(f"+{process.pid}")
        bot = self._bots[process.pid] = ProcessBot(process, Output(limits.output_kb), scratch, self._forget)
        return bot

    def socket_folder(self) -> Path:
        with host_failures("make a folder for sockets"):
            return self._owner.folder()

    def close(self) -> None:
        self._owner.close()

    def _forget(self, pid: int) -> None:
        self._bots.pop(pid, None)
        self._owner.tell_reaper(f"-{pid}")

    def _remove_bots(self, owner: str) -> None:
        # A dead owner's process ids may be others' by now, so only its reaper kills them.
        if owner == self._owner.id:
            wait([bot.remove() for bot in list(self._bots.values())])


def _command(program: Program, folder: Path) -> list[str]:
    first, *rest = program.command
    if first == PYTHON:
        return [sys.executable, *rest]
    # Windows looks for a program in our folder, not in the child's.
    return [str(folder / first) if first.startswith("./") else first, *rest]


def _environment(folder: Path) -> dict[str, str]:
    return {
        **{name: value for name, value in os.environ.items() if name.upper() in _INHERITED},
        **BOT_ENVIRONMENT,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join(str(folder / part) for part in (artifacts.PACKAGES, artifacts.BOT)),
    }
