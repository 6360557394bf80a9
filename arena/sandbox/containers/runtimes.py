"""The images that Python bots and executables run on: a base, then libraries, then the SDK.

Each is named by a hash of what is in it, so every arena on the host shares them, and a change makes a new one.
"""

import hashlib
import json
import os
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator
from importlib import resources
from pathlib import Path

from filelock import FileLock

from arena.records.errors import DockerUnavailableError, PlatformError, SubmissionError
from arena.sandbox.containers import offline_base, system_libraries
from arena.sandbox.containers.engine import Engine
from arena.sandbox.containers.image_maker import STANDARD_LIBRARY, ImageMaker
from arena.sandbox.containers.layers import Layer
from arena.sandbox.containers.libraries import BOT, PYTHON_PATH, SDK, add_libraries
from arena.sandbox.host_cache import host_cache
from arena.sandbox.packages.target import TargetPlatform
from arena.sandbox.packages.wheels import sdk_pins
from arena.sandbox.settings import Runtime, SandboxSettings
from arena_sdk import examples

REPOSITORY = "president-arena"

_LAYOUT_VERSION = 2
_LIBRARIES_VERSION = 4
_ASK_TARGET = "import json, platform; print(json.dumps([platform.python_version(), *platform.libc_ver()]))"


def is_offline() -> bool:
    return os.environ.get("ARENA_OFFLINE", "").lower() not in ("", "0", "false", "no")


def packed_base_name() -> str:
    return f"{REPOSITORY}/base:{_key(_LAYOUT_VERSION, offline_base.identity())}"


class Runtimes:
    """`name` is a runtime in the settings, or None for the plain one."""

    def __init__(self, engine: Engine, maker: ImageMaker, settings: SandboxSettings) -> None:
        self._engine, self._maker, self._settings = engine, maker, settings
        self._packed_base = packed_base_name()
        self._names: dict[str | None, str] = {}
        self._targets: dict[str, TargetPlatform] = {}
        self._missing: dict[str, list[str]] = {}

    def expected(self, name: str | None) -> str:
        """The image's name, with no call to the engine after the first."""
        return self._names.get(name) or self.ensure(name)

    def ensure(self, name: str | None) -> str:
        """Make the image if it is missing, and give its name."""
        runtime = self._runtime(name)
        base = self._base(runtime)
        base_id = (self._engine.find_image(base) or {}).get("Id")
        libraries = f"{REPOSITORY}/libraries:{_key(_LIBRARIES_VERSION, base_id, sdk_pins(), runtime.packages)}"
        sdk = dict(sdk_files())
        image = f"{REPOSITORY}/runtime:{_key(libraries, [(path, file.read_bytes()) for path, file in sdk.items()])}"

        def add_sdk() -> None:
            self.once(libraries, lambda: self._add_libraries(base, libraries, name))
            with self._maker.layer() as layer:
                for path, file in sdk.items():
                    layer.add_module(f"{SDK}/{path}", file)
                layer.add_folder(BOT)
                config = {"Env": [f"PYTHONPATH={':'.join(PYTHON_PATH)}"], "WorkingDir": BOT}
                compiled = self._target(base).series == TargetPlatform.host().series
                self._maker.extend(libraries, layer, image, config, [] if compiled else [SDK])

        self.once(image, add_sdk)
        self._names[name] = image
        return image

    def target(self, name: str | None) -> TargetPlatform:
        return self._target(self._base(self._runtime(name)))

    def parent_for(self, layer: Layer, image: str) -> str:
        """`image`, or one made from it that also has the system's libraries which the layer's files need."""
        if not (needed := layer.links_to(system_libraries.PACKAGES)):
            return image
        image_id = (self._engine.find_image(image) or {}).get("Id", image)
        if image_id not in self._missing:
            self._missing[image_id] = system_libraries.missing_from(self._maker, image)
        if not (lacking := [name for name in needed if name in self._missing[image_id]]):
            return image
        fuller = f"{REPOSITORY}/system:{_key(image_id, lacking)}"
        self.once(fuller, lambda: system_libraries.install(self._maker, image, fuller, lacking, offline=is_offline()))
        return fuller

    def _runtime(self, name: str | None) -> Runtime:
        if name is not None and name not in self._settings.runtimes:
            raise PlatformError(f"A bot needs the runtime {name}, which is not in this machine's arena.toml.")
        return self._settings.runtimes[name] if name is not None else Runtime()

    def _base(self, runtime: Runtime) -> str:
        if chosen := runtime.base_image or self._settings.base_image:
            if not self._engine.find_image(chosen):
                if is_offline():
                    raise PlatformError(f"The base image {chosen} is not on this host, and ARENA_OFFLINE is set.")
                self._engine.pull(chosen)
            return chosen
        if not is_offline():
            official = f"python:{sysconfig.get_python_version()}-slim"
            if self._engine.find_image(official):
                return official
            if not self._engine.find_image(self._packed_base):  # If it is there, a pull has failed before.
                try:
                    self._engine.pull(official)
                    return official
                except PlatformError as error:
                    if sys.platform != "linux":
                        raise DockerUnavailableError(str(error)) from error
        self.once(self._packed_base, self._pack_base)
        return self._packed_base

    def _pack_base(self) -> None:
        with self._maker.layer() as layer:
            offline_base.pack_base(layer)
            self._maker.import_base(layer, self._packed_base, offline_base.ENVIRONMENT)

    def _target(self, base: str) -> TargetPlatform:
        if base == self._packed_base:
            return TargetPlatform.host()
        if base not in self._targets:
            python, library, version = json.loads(self._maker.ask_python(base, _ASK_TARGET))
            if tuple(map(int, python.split(".")[:2])) < (3, 11):
                raise PlatformError(f"The base image {base} has Python {python}, and the SDK needs 3.11 or newer.")
            self._targets[base] = TargetPlatform(
                self._engine.platform, python, TargetPlatform.glibc_of(library, version)
            )
        return self._targets[base]

    def _add_libraries(self, base: str, image: str, name: str | None) -> None:
        target = self._target(base)
        with self._maker.layer() as layer:
            try:
                sources = add_libraries(layer, self._runtime(name), target, self._settings, self._maker.scratch)
            except SubmissionError as error:
                raise PlatformError(f"Could not make the runtime {name or 'image'}. {error}\n{error.log}") from error
            if base != self._packed_base:  # The official images leave their bytecode out.
                sources.insert(0, STANDARD_LIBRARY)
            self._maker.extend(self.parent_for(layer, base), layer, image, {}, sources)

    def once(self, image: str, make: Callable[[], None]) -> None:
        """Call `make` if the image is missing, and no other process is making it."""
        if self._engine.find_image(image):
            return
        lock = host_cache(self._maker.scratch) / f"{re.sub(r'[/:]', '-', image)}.lock"
        with FileLock(lock):
            if not self._engine.find_image(image):
                make()


def sdk_files() -> Iterator[tuple[str, Path]]:
    package = Path(str(resources.files("arena_sdk")))
    files = {file.relative_to(package): file for file in package.rglob("*")}
    # In a checkout the examples are not inside the package yet.
    files |= {examples.INSTALLED.name / file.relative_to(examples.FOLDER): file for file in examples.FOLDER.rglob("*")}
    for path, file in sorted(files.items()):
        if file.is_file() and "__pycache__" not in path.parts and file.suffix != ".pyi":
            yield f"arena_sdk/{path.as_posix()}", file


def _key(*contents: object) -> str:
    return hashlib.sha256(repr(contents).encode()).hexdigest()[:16]
