"""The image of the referee's container: the plain runtime, pydantic, and the arena's own code for playing a match."""

import hashlib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import arena
from arena.records.errors import PlatformError, SubmissionError
from arena.sandbox.containers.image_maker import ImageMaker
from arena.sandbox.containers.libraries import ROOT, add_distributions
from arena.sandbox.containers.runtimes import REPOSITORY, Runtimes
from arena.sandbox.linked import SEATS
from arena.sandbox.settings import SandboxSettings

REFEREE = f"{ROOT}/referee"
MOST_SEATS = 10

# Nothing that knows a database, a server or an engine.
_SOURCES = ("__init__.py", "records/**/*.py", "referee/**/*.py", "sandbox/*.py")


def ensure_referee_image(runtimes: Runtimes, maker: ImageMaker, settings: SandboxSettings) -> str:
    """Make the image if it is missing, and give its name. It holds this very code, so there is still one referee."""
    runtime, libraries, sources = runtimes.ensure(None), sorted(_with_dependencies("pydantic")), dict(_sources())
    code = [(path, file.read_bytes()) for path, file in sources.items()]
    contents = [runtime, list(map(metadata.version, libraries)), MOST_SEATS, code]
    image = f"{REPOSITORY}/referee:{hashlib.sha256(repr(contents).encode()).hexdigest()[:16]}"

    def make() -> None:
        target = runtimes.target(None)
        with maker.layer() as layer:
            try:
                compiled = add_distributions(layer, REFEREE, libraries, target, settings, maker.scratch)
            except SubmissionError as error:
                raise PlatformError(f"Could not make the referee's image. {error}") from error
            for path, file in sources.items():
                layer.add_module(f"{REFEREE}/arena/{path}", file)
            for seat in range(MOST_SEATS):
                layer.add_folder(f"{SEATS}/{seat}", 0o777)  # A new volume takes this mode.
            maker.extend(runtime, layer, image, {"WorkingDir": REFEREE}, [] if compiled else [REFEREE])

    runtimes.once(image, make)
    return image


def _sources() -> Iterator[tuple[str, Path]]:
    package = Path(arena.__file__).parent
    for pattern in _SOURCES:
        for file in sorted(package.glob(pattern)):
            yield file.relative_to(package).as_posix(), file


def _with_dependencies(name: str) -> set[str]:
    needs = [each for each in map(Requirement, metadata.requires(name) or ()) if each.marker is None]
    return {name}.union(*(_with_dependencies(each.name) for each in needs))
