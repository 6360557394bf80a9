"""The layer of libraries in a runtime image: gRPC and protobuf for the SDK, and a named runtime's packages."""

import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from packaging.tags import parse_tag

from arena.sandbox.containers.layers import Layer
from arena.sandbox.packages.target import TargetPlatform
from arena.sandbox.packages.wheels import install_wheels, sdk_pins
from arena.sandbox.settings import Runtime, SandboxSettings

ROOT = "/arena"
# In the order of Python's search. Nothing can replace what is in SDK, and any package can replace what is in DEFAULTS.
PYTHON_PATH = tuple(f"{ROOT}/{name}" for name in ("sdk", "packages", "runtime", "defaults", "bot"))
SDK, PACKAGES, RUNTIME, DEFAULTS, BOT = PYTHON_PATH

_SDK_DISTRIBUTIONS = ("grpcio", "protobuf", "typing-extensions")
# The limits on a bot's requirements are not meant for the operator's own.
_UNLIMITED = {"max_requirements_mb": 1_000_000, "build_seconds": 86_400}


def add_libraries(
    layer: Layer, runtime: Runtime, target: TargetPlatform, settings: SandboxSettings, scratch: Path
) -> list[str]:
    """Fill the layer, and give the folders that still lack bytecode."""
    settings = settings.model_copy(update=_UNLIMITED)
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        if runtime.packages:
            own_index = {"package_index": runtime.package_index, "package_folder": None}
            source = settings.model_copy(update=own_index) if runtime.package_index else settings
            install_wheels(runtime.packages, Path(name, "runtime"), target, source)
            for path, file in _files(Path(name, "runtime")).items():
                layer.add_file(f"{RUNTIME}/{path}", file)
        if own := _host_files(target, _SDK_DISTRIBUTIONS):
            for path, file in own.items():
                layer.add_module(_place(path), file)
        else:
            install_wheels(sdk_pins(), Path(name, "sdk"), target, settings)
            for path, file in _files(Path(name, "sdk")).items():
                layer.add_file(_place(path), file)
    return [*([] if own else [SDK, DEFAULTS]), *([RUNTIME] if runtime.packages else [])]


def add_distributions(
    layer: Layer, folder: str, names: Sequence[str], target: TargetPlatform, settings: SandboxSettings, scratch: Path
) -> bool:
    """Add the versions of these libraries that the arena itself runs on. Gives whether they have their bytecode."""
    if own := _host_files(target, names):
        for path, file in own.items():
            layer.add_module(f"{folder}/{path}", file)
        return True
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        pins = [f"{each}=={metadata.version(each)}" for each in names]
        install_wheels(pins, Path(name, "wheels"), target, settings.model_copy(update=_UNLIMITED))
        for path, file in _files(Path(name, "wheels")).items():
            layer.add_file(f"{folder}/{path}", file)
    return False


def _place(path: str) -> str:
    """A bot or a runtime may bring its own protobuf and typing_extensions."""
    return f"{SDK if path.startswith('grpc') else DEFAULTS}/{path}"


def _host_files(target: TargetPlatform, distributions: Sequence[str]) -> dict[str, Path]:
    """The files of our own copies of these libraries, if they will run on `target`. That saves a download."""
    if target.series != TargetPlatform.host().series:
        return {}
    files = {}
    for distribution in map(metadata.distribution, distributions):
        lines = (distribution.read_text("WHEEL") or "").splitlines()
        tags = {tag.platform for line in lines if line.startswith("Tag: ") for tag in parse_tag(line[5:])}
        # A plain linux tag is a local build, which may need any of the host's libraries.
        portable = {tag for tag in target.wheel_platforms() if not tag.startswith("linux")} | {"any"}
        if tags.isdisjoint(portable) or not distribution.files:
            return {}
        for path in distribution.files:
            if "__pycache__" not in path.parts and ".." not in path.parts:
                files[path.as_posix()] = Path(path.locate())
    return files


def _files(folder: Path) -> dict[str, Path]:
    return {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}
