"""The artifact of a bot that needs no image of its own: a zip of `bot/`, and `packages/` with its requirements.

Where packages hold compiled code, the zip's comment names the Python that they were installed for.
"""

import tempfile
import zipfile
from pathlib import Path
from typing import IO

from arena.records.errors import PlatformError, SubmissionError
from arena.records.program import Program
from arena.records.text import distinct_lines
from arena.sandbox.bundles import file_digest
from arena.sandbox.bundles.executables import check_platform
from arena.sandbox.bundles.plan import PYTHON, Direct
from arena.sandbox.bundles.writing import add_file, is_executable
from arena.sandbox.interface import Built
from arena.sandbox.packages import fitness
from arena.sandbox.packages.installing import RequirementsInstaller
from arena.sandbox.packages.target import TargetPlatform
from arena.sandbox.settings import MB, SandboxSettings

BOT = "bot"
PACKAGES = "packages"

_COMPILED = (".so", ".pyd", ".dylib")


def build_artifact(
    bundle: Path,
    direct: Direct,
    runtime: str | None,
    target: TargetPlatform,
    destination: Path,
    settings: SandboxSettings,
) -> Built:
    for name, platform in direct.binaries.items():
        check_platform(name, platform, target.platform, has_dockerfile=direct.has_dockerfile)
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".build-") as name:
        packages, draft = Path(name) / PACKAGES, Path(name) / "artifact"
        installer = RequirementsInstaller(direct.requirements, target, settings)
        try:
            installed = installer.install(packages, direct.imports)
        except SubmissionError as error:
            error.warnings = distinct_lines([*direct.warnings, *installer.warnings])
            raise
        warnings = [*direct.warnings, *installer.warnings]
        # What the operator has put in an image is not known here.
        if runtime is None and settings.base_image is None:
            warnings += fitness.unmet_imports(direct.imports, packages)
        if not direct.sets_threads:
            shared = settings.runtimes[runtime].packages if runtime in settings.runtimes else ()
            warnings += fitness.spinning_threads([*installed.pins, *shared])
        _write(bundle, packages, target, draft)
        draft.replace(destination)
    program = Program(
        kind="python" if direct.command[0] == PYTHON else "executable",
        artifact=file_digest(destination),
        command=direct.command,
        runtime=runtime,
        pins=installed.pins,
    )
    notes = "".join(f"Left out {line}: the platform provides it.\n" for line in direct.requirements.provided)
    return Built(program, notes + installed.log, distinct_lines(warnings))


def check_runtime(name: str | None, settings: SandboxSettings) -> None:
    if name is not None and name not in settings.runtimes:
        offer = f"It has: {', '.join(sorted(settings.runtimes))}." if settings.runtimes else "Use requirements.txt."
        raise SubmissionError(f"bot.toml asks for the runtime {name}, which this arena does not have. {offer}")


def check_target(artifact: zipfile.ZipFile, target: TargetPlatform) -> None:
    """Refuse to run packages that were compiled for another Python: the crash would be blamed on the bot."""
    if artifact.comment and artifact.comment.decode() != str(target):
        raise PlatformError(
            f"This bot's packages were installed for {artifact.comment.decode()}, but this machine has {target}. "
            "Set base_image in arena.toml to the older Python, or submit the bot again."
        )


def unpack(file: Path, folder: Path) -> None:
    """To run on this machine."""
    with zipfile.ZipFile(file) as artifact:
        check_target(artifact, TargetPlatform.host())
        for member in artifact.infolist():
            Path(artifact.extract(member, folder)).chmod(0o755 if is_executable(member) else 0o644)


def _write(bundle: Path, packages: Path, target: TargetPlatform, destination: Path) -> None:
    def add(path: str, file: IO[bytes]) -> None:
        with file:
            add_file(artifact, path, file.read(MB), file)

    with zipfile.ZipFile(bundle) as source, zipfile.ZipFile(destination, "w") as artifact:
        for member in source.infolist():
            add(f"{BOT}/{member.filename}", source.open(member))
        for path in sorted(packages.rglob("*")):
            if path.is_file():
                add(f"{PACKAGES}/{path.relative_to(packages).as_posix()}", path.open("rb"))
                if path.suffix in _COMPILED:
                    artifact.comment = str(target).encode()
