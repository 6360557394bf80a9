"""Installs wheels into a folder, within limits on time and size."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import psutil
from packaging.utils import canonicalize_name

from arena.records.errors import PlatformError, SubmissionError
from arena.sandbox.host_failures import tells_of_full_disk
from arena.sandbox.packages import guarded_pip
from arena.sandbox.packages.target import TargetPlatform
from arena.sandbox.settings import MB, SandboxSettings

PROTOBUF_FLOOR = "6.31.1"
"""The oldest protobuf that the SDK's generated code runs on. A test keeps them equal."""

_LOG_BYTES = 64 * 1024
_POLL_SECONDS = 0.5
# pip holds a wheel, and then its files, before it moves them into place.
_SCRATCH_PER_BYTE_INSTALLED = 2
_OTHER_WHEEL = re.compile(r"-(win_amd64|macosx_[\w.]+)\.whl")
_INDEX_ADDRESSES = re.compile(r"^Looking in (indexes|links):.*\n|\w+://\S*/", re.MULTILINE)


@dataclass(frozen=True)
class Installed:
    pins: tuple[str, ...]
    log: str


class NoWheelError(SubmissionError):
    def __init__(self, requirement: str, target: TargetPlatform, log: str) -> None:
        super().__init__(
            f"The arena's index has no wheel of {requirement} for {target}. Check its name and version. A package "
            "that is published only as source cannot be installed: copy it into the bot's folder.",
            log,
        )
        self.name = canonicalize_name(re.split(r"[^\w.-]", requirement)[0])


def install_wheels(
    wanted: Sequence[str], folder: Path, target: TargetPlatform, settings: SandboxSettings, locked: Sequence[str] = ()
) -> Installed:
    """Install `wanted` and what they need into `folder`, which must not exist. `locked` chooses versions."""
    if settings.package_folder and not Path(settings.package_folder).expanduser().is_dir():
        raise PlatformError(f"The package_folder in arena.toml, {settings.package_folder}, is not a folder.")
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        scratch = Path(name).resolve()
        (scratch / "requirements.txt").write_text("\n".join(wanted), encoding="utf-8")
        (scratch / "sdk.txt").write_text("\n".join([*_sdk_needs(), *locked]), encoding="utf-8")
        log = _run_pip(_arguments(target, settings), scratch, target, settings)
        staged = scratch / "packages"
        staged.mkdir(exist_ok=True)
        if _size(staged) > settings.max_requirements_mb * MB:
            raise _too_large(settings, log)
        shutil.rmtree(staged / "bin", ignore_errors=True)  # These scripts name the host's interpreter.
        staged.rename(folder)
    found = metadata.distributions(path=[str(folder)])
    return Installed(tuple(sorted(f"{canonicalize_name(each.name)}=={each.version}" for each in found)), log)


def exists_for_other_systems(line: str, parent: Path, target: TargetPlatform, settings: SandboxSettings) -> bool:
    """Whether the index has a wheel of this requirement for Windows or macOS."""
    arguments = [*_arguments(target, settings), "--dry-run", "--no-deps"]
    arguments += [f"--platform={tag}" for tag in ("win_amd64", "macosx_15_0_arm64", "macosx_15_0_x86_64")]
    with tempfile.TemporaryDirectory(dir=parent) as name:
        scratch = Path(name).resolve()
        (scratch / "requirements.txt").write_text(line, encoding="utf-8")
        (scratch / "sdk.txt").touch()
        try:
            return _OTHER_WHEEL.search(_run_pip(arguments, scratch, target, settings)) is not None
        except SubmissionError:
            return False


def sdk_pins() -> list[str]:
    """The libraries that every Python bot has for the SDK."""
    return [f"{name}=={metadata.version(name)}" for name in ("grpcio", "protobuf")]


def _sdk_needs() -> list[str]:
    """What a bot's packages must leave room for. A protobuf that they bring takes the place of ours."""
    return [f"grpcio=={metadata.version('grpcio')}", f"protobuf>={PROTOBUF_FLOOR}"]


def _arguments(target: TargetPlatform, settings: SandboxSettings) -> list[str]:
    foreign = target != TargetPlatform.host()
    arguments = [json.dumps(target.markers() if foreign else {}), "install", "--only-binary=:all:", "--no-compile"]
    arguments += ["--target=packages", "--requirement=requirements.txt", "--constraint=sdk.txt"]
    arguments += ["--no-input", "--no-user", "--no-color", "--progress-bar=off", "--retries=2", "--no-warn-conflicts"]
    arguments += ["--disable-pip-version-check", "--no-cache-dir"]
    if foreign:
        arguments += ["--implementation=cp", f"--python-version={target.python}"]
        arguments += [f"--platform={tag}" for tag in target.wheel_platforms()]
    if settings.package_folder:
        arguments += ["--no-index", f"--find-links={Path(settings.package_folder).expanduser().resolve()}"]
    return arguments


def _environment(scratch: Path, settings: SandboxSettings) -> dict[str, str]:
    environment = {**os.environ, "PIP_ROOT_USER_ACTION": "ignore"}
    if settings.package_index or settings.package_folder:
        # The operator's choice is the only source, whatever else pip was told on this machine.
        for name in ("PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX"):
            environment.pop(name, None)
        environment["PIP_CONFIG_FILE"] = os.devnull
    if settings.package_index:
        environment["PIP_INDEX_URL"] = settings.package_index  # Not an argument, since it may hold a password.
    return environment | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))


def _run_pip(arguments: list[str], scratch: Path, target: TargetPlatform, settings: SandboxSettings) -> str:
    deadline = time.monotonic() + settings.build_seconds
    command = [sys.executable, "-I", "-u", guarded_pip.__file__, *arguments]
    with (scratch / "output.txt").open("wb") as output:
        pip = subprocess.Popen(
            command,
            cwd=scratch,
            env=_environment(scratch, settings),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        while pip.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                pip.wait(_POLL_SECONDS)
            if _size(scratch) > (settings.max_requirements_mb * _SCRATCH_PER_BYTE_INSTALLED + 1) * MB:
                raise _too_large(settings, _log(scratch))
            if pip.returncode is None and time.monotonic() > deadline:
                _check_disk_and_index(scratch)
                if 2 * sum(psutil.Process(pip.pid).cpu_times()[:2]) < settings.build_seconds:
                    raise PlatformError(
                        "Could not install the requirements: the package index or this machine is slow."
                    )
                raise SubmissionError(
                    f"Installing the requirements took more than {settings.build_seconds:,} s.", _log(scratch)
                )
    finally:
        pip.kill()
        pip.wait()
    log = _log(scratch)
    if pip.returncode != 0:
        _check_disk_and_index(scratch)
        if not (scratch / guarded_pip.UNSATISFIABLE).exists():
            raise PlatformError(f"Could not install the requirements, as a download or pip failed: {_last_error(log)}")
        if missing := re.search(r"No matching distribution found for (.+)", log):
            raise NoWheelError(missing[1].strip(), target, log)
        raise SubmissionError(_explain(log), log)
    return log


def _check_disk_and_index(scratch: Path) -> None:
    log = _tail(scratch / "output.txt")
    if tells_of_full_disk(log) or shutil.disk_usage(scratch).free < MB:
        raise PlatformError("Could not install the requirements: the disk is full.")
    if (scratch / guarded_pip.INDEX_FAILED).exists():
        raise PlatformError("Could not install the requirements: the package index does not answer.")


def _explain(log: str) -> str:
    if "ResolutionImpossible" in log:
        needs = " and ".join(_sdk_needs())
        return f"The requirements conflict with each other or with the SDK's {needs}. See the log."
    return f"The requirements could not be installed: {_last_error(log)}"


def _last_error(log: str) -> str:
    errors: list[str] = re.findall(r"^(?:ERROR|error): (.+)", log, re.MULTILINE)
    return errors[-1] if errors else "pip did not say why."


def _too_large(settings: SandboxSettings, log: str) -> SubmissionError:
    return SubmissionError(
        f"The requirements take more than {settings.max_requirements_mb:,} MB. List only what the bot needs to play. "
        "For a heavy library, choose a runtime in bot.toml, or ask the operator for one.",
        log,
    )


def _log(scratch: Path) -> str:
    """pip's output for the bot's owner, without the index's address, which may hold a secret."""
    return _INDEX_ADDRESSES.sub("", _tail(scratch / "output.txt"))


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LOG_BYTES))
        return file.read().decode(errors="replace")


def _size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                size += Path(parent, name).lstat().st_size
    return size
