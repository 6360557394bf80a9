"""Installed bots' images.

An image's repository names its artifact, and each arena that uses it adds a tag of its own. The engine removes an image
with its last tag, so arenas share the image and none can take it from another.
"""

import hashlib
import os
import socket
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena.records.errors import PlatformError
from arena.records.program import Program
from arena.sandbox import artifacts
from arena.sandbox.containers.engine import Engine
from arena.sandbox.containers.image_maker import ImageMaker
from arena.sandbox.containers.libraries import BOT, PACKAGES, ROOT
from arena.sandbox.containers.runtimes import REPOSITORY, Runtimes
from arena.sandbox.host_cache import host_cache

_PREFIX = f"{REPOSITORY}/bot-"
_RUNTIME_LABEL = "president-arena.runtime"
# Below this much source, compiling at each start takes a few milliseconds, and is not worth a container now.
_WORTH_COMPILING = 20_000
_FORGOTTEN_AT_ONCE = 2


class BotImages:
    def __init__(self, engine: Engine, maker: ImageMaker, runtimes: Runtimes, state_dir: Path) -> None:
        self._engine, self._maker, self._runtimes = engine, maker, runtimes
        self._state_dir = state_dir.resolve()
        self._tag = hashlib.sha256(f"{socket.gethostname()} {self._state_dir!r}".encode()).hexdigest()[:12]

    def name(self, artifact: str) -> str:
        return f"{_PREFIX}{artifact}:{self._tag}"

    def install(self, program: Program, fetch: Callable[[], Path]) -> None:
        runtime = None if program.kind == "image" else self._runtimes.expected(program.runtime)
        old = self._engine.find_image(self.name(program.artifact))
        if old and _runtime_of(old["Config"]) == runtime:
            return
        register = host_cache(self._state_dir)
        (register / f"{self._tag}.arena").write_bytes(os.fsencode(self._state_dir))
        if not self._borrow(program.artifact, runtime):
            if program.kind == "image":
                self._tag_as_ours(self._engine.load(fetch()), program.artifact)
            else:
                self._add_files(program, fetch())
        if old and len(old["RepoTags"]) == 1:
            self._engine.remove_image(old["Id"])
        self._forget_deleted_arenas(register)

    def uninstall(self, artifact: str) -> None:
        self._engine.remove_image(self.name(artifact))

    def installed(self) -> set[str]:
        return self._installed_by(self._tag)

    def _installed_by(self, arena: str) -> set[str]:
        ending = f":{arena}"
        tags = (tag for image in self._list(f"{_PREFIX}*{ending}") for tag in image["RepoTags"] or ())
        names = (tag.partition(_PREFIX)[2] for tag in tags)  # Podman puts a registry's name before the prefix.
        return {name.removesuffix(ending) for name in names if name.endswith(ending)}

    def _forget_deleted_arenas(self, register: Path) -> None:
        """Take away the tags of a few arenas whose folders are gone, since nobody else ever would."""
        forgotten = 0
        for note in register.glob("*.arena"):
            with suppress(OSError):
                folder = note.read_bytes()
                if folder and not Path(os.fsdecode(folder)).exists() and forgotten < _FORGOTTEN_AT_ONCE:
                    for artifact in self._installed_by(note.stem):
                        self._engine.remove_image(f"{_PREFIX}{artifact}:{note.stem}")
                    note.unlink()
                    forgotten += 1

    def _borrow(self, artifact: str, runtime: str | None) -> bool:
        """Tag another arena's image of the same bot, if there is one."""
        for image in self._list(_PREFIX + artifact):
            if _runtime_of(image) == runtime:
                try:
                    self._tag_as_ours(image["Id"], artifact)
                except PlatformError:
                    return False  # It has just been uninstalled.
                return True
        return False

    def _add_files(self, program: Program, file: Path) -> None:
        runtime = self._runtimes.ensure(program.runtime)
        with zipfile.ZipFile(file) as artifact, self._maker.layer() as layer:
            if artifact.comment:
                artifacts.check_target(artifact, self._runtimes.target(program.runtime))
            scripts = {f"{artifacts.BOT}/{word}" for word in program.command}
            modules = [each for each in artifact.infolist() if each.filename.endswith(".py")]
            imported = sum(module.file_size for module in modules if module.filename not in scripts)
            layer.add_zip(artifact, ROOT)
            to_compile = [PACKAGES, BOT] if imported > _WORTH_COMPILING else []
            config = {"Labels": {_RUNTIME_LABEL: runtime}}
            parent = self._runtimes.parent_for(layer, runtime)
            self._maker.extend(parent, layer, self.name(program.artifact), config, to_compile)

    def _tag_as_ours(self, image: str, artifact: str) -> None:
        with self._engine.calling("tag an image") as api:
            api.tag(image, _PREFIX + artifact, self._tag)

    def _list(self, reference: str) -> list[dict[str, Any]]:
        with self._engine.calling("list images") as api:
            return list(api.images(filters={"reference": reference}))


def _runtime_of(image: dict[str, Any]) -> str | None:
    return (image.get("Labels") or {}).get(_RUNTIME_LABEL)
