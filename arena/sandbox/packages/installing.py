"""Installs as much of a bot's requirements as is meant for this system, and says what it left out."""

import re
import time
from collections.abc import Collection
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.contents import listed
from arena.sandbox.bundles.executables import Platform
from arena.sandbox.packages.requirements import Requirements
from arena.sandbox.packages.target import TargetPlatform
from arena.sandbox.packages.wheels import (
    PROTOBUF_FLOOR,
    Installed,
    NoWheelError,
    exists_for_other_systems,
    install_wheels,
)
from arena.sandbox.settings import SandboxSettings

# What `pip freeze` lists most often on Windows and macOS. The index is asked about any other.
_FOR_OTHER_SYSTEMS = re.compile(
    r"pywin32|pypiwin32|pywinpty|windows-curses|winsdk|winrt(-.*)?|wmi|pyobjc(-.*)?|appnope"
    r"|tensorflow-(metal|intel|macos)|torch-directml"
)
_MOST_ATTEMPTS = 40
# For Linux on amd64, the public index has torch only with its libraries for GPUs, which take several times this.
_TORCH_NEEDS_MB = 2_000
_BRINGS_TORCH = frozenset({"torch", "torchvision", "torchaudio", "torchrl", "stable-baselines3", "sb3-contrib"})


class RequirementsInstaller:
    """`warnings` holds what was left out, whether or not `install` succeeds."""

    def __init__(self, requirements: Requirements, target: TargetPlatform, settings: SandboxSettings) -> None:
        self._requirements, self._target, self._settings = requirements, target, settings
        self.warnings: list[str] = []

    def install(self, folder: Path, imports: Collection[str]) -> Installed:
        """`imports` are the modules that the bot is known to need."""
        try:
            self._refuse_torch(wanted := self._applicable())
            return self._install_all(wanted, folder, {canonicalize_name(name) for name in imports})
        except SubmissionError as error:
            if self._requirements.meant_for_the_arena or imports:
                raise
            self._warn(f"nothing was installed, and the bot seems to import none of it. {error}")
            return Installed((), error.log)

    def _refuse_torch(self, wanted: dict[str, str]) -> None:
        """Before gigabytes are fetched in vain. An operator's own index may well have the build for CPUs."""
        settings, heavy = self._settings, [line for line, name in wanted.items() if name in _BRINGS_TORCH]
        is_public = not (settings.package_index or settings.package_folder)
        is_for_gpus = self._target.platform == Platform("linux", "amd64")
        if heavy and is_public and is_for_gpus and settings.max_requirements_mb < _TORCH_NEEDS_MB:
            runtimes = f"one of this arena's: {listed(sorted(settings.runtimes))}" if settings.runtimes else None
            raise SubmissionError(
                f"{self._requirements.source} asks for {_quoted(heavy)}. The arena's index has torch only in its "
                f"build for GPUs, even if you ask for +cpu, and that is far over the limit of "
                f"{settings.max_requirements_mb:,} MB. Save the weights as arrays and play with numpy, as "
                "`arena new NAME --from sb3` shows, or export the model for onnxruntime. Or set `runtime` in bot.toml "
                f"to {runtimes or 'a runtime with torch, if the operator offers one'}, and list no torch."
            )

    def _install_all(self, wanted: dict[str, str], folder: Path, imports: Collection[str]) -> Installed:
        """A line for protobuf is often only what `pip freeze` wrote, so one that cannot be met is left out."""
        if not (line := self._requirements.protobuf):
            return self._install(wanted, folder, imports)
        earlier = list(self.warnings)
        try:
            return self._install(wanted | {line: "protobuf"}, folder, {*imports, "protobuf"})
        except SubmissionError:
            self.warnings[:] = earlier
        installed = self._install(wanted, folder, imports)
        self._warn(
            f"skipped `{line}`, since the arena's index has no such version that suits your other packages and the "
            f"SDK, which needs {PROTOBUF_FLOOR} or newer."
        )
        return installed

    def _install(self, wanted: dict[str, str], folder: Path, imports: Collection[str]) -> Installed:
        locked, attempts = self._requirements.locked, 0
        deadline = time.monotonic() + self._settings.build_seconds
        while wanted:
            try:
                return install_wheels(list(wanted), folder, self._target, self._settings, locked)
            except SubmissionError as error:
                attempts += 1
                if attempts == _MOST_ATTEMPTS or time.monotonic() > deadline:
                    raise
                name = error.name if isinstance(error, NoWheelError) else None
                line = next((line for line in wanted if wanted[line] == name), None)
                if line and name not in imports and self._skips(line, wanted[line], folder.parent):
                    # pip fetches in order. With the lines that it has found put last, the next failure comes sooner.
                    lines = list(wanted)
                    at = lines.index(line)
                    wanted = {each: wanted[each] for each in lines[at:] + lines[:at] if wanted[each] != name}
                elif locked:
                    self._warn(f"its locked versions do not fit {self._target}, so they were not used.")
                    locked = ()
                else:
                    raise
        return Installed((), "")

    def _skips(self, line: str, name: str, scratch: Path) -> bool:
        if name in self._requirements.doubtful:
            self._warn(f"skipped `{line}`, since the arena's index has no wheel of it for {self._target}.")
        elif exists_for_other_systems(line, scratch, self._target, self._settings):
            self._warn_of_other_systems([line])
        else:
            return False
        return True

    def _applicable(self) -> dict[str, str]:
        """The lines that hold for the target, without their markers, and each one's name."""
        wanted: dict[str, str] = {}
        skipped: dict[str, str] = {}
        for line in self._requirements.wanted:
            name = canonicalize_name(Requirement(line).name)
            if self._holds(line) and not _FOR_OTHER_SYSTEMS.fullmatch(name):
                wanted[line.partition(";")[0].strip()] = name
            else:
                skipped[line] = name
        lost = [line for line, name in skipped.items() if name not in wanted.values()]
        for_other_pythons = [line for line in lost if self._holds_for_some_python(line)]
        if for_other_pythons:
            self._warn(
                f"skipped {_quoted(for_other_pythons)}, since the arena has Python {self._target.series}. "
                "If the bot needs such a package, delete the `;` and what follows it."
            )
        self._warn_of_other_systems([line for line in lost if line not in for_other_pythons])
        return wanted

    def _holds_for_some_python(self, line: str) -> bool:
        versions = (f"3.{minor}" for minor in range(6, int(self._target.series.partition(".")[2]) + 6))
        return not self._holds(line) and any(
            self._holds(line, python_version=version, python_full_version=f"{version}.9") for version in versions
        )

    def _holds(self, line: str, **changes: str) -> bool:
        marker = Requirement(line).marker
        environment = {} if self._target == TargetPlatform.host() else self._target.markers()
        try:
            return marker is None or marker.evaluate(environment | changes)
        except (ValueError, KeyError) as error:
            message = f"In {self._requirements.source}, the condition in `{line[:200]}` has no meaning."
            raise SubmissionError(message) from error

    def _warn_of_other_systems(self, lines: list[str]) -> None:
        if lines:
            self._warn(f"skipped what is for another system than Linux: {_quoted(lines)}.")

    def _warn(self, text: str) -> None:
        self.warnings.append(f"{self._requirements.source}: {text}")


def _quoted(lines: list[str]) -> str:
    return listed([f"`{line[:200]}`" for line in lines])
