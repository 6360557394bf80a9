"""Makes an image by adding files to another."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arena.records.errors import DockerError, PlatformError
from arena.sandbox.containers.confinement import image_making_container, installing_container
from arena.sandbox.containers.engine import OWNER_LABEL, Engine, error_in
from arena.sandbox.containers.layers import Layer
from arena.sandbox.owners import Owner
from arena.sandbox.settings import SandboxSettings

STANDARD_LIBRARY = "stdlib"
"""Among folders to compile, this stands for what lacks bytecode in the image's own standard library."""

# Compiling runs none of the code. What is not done when the alarm rings is compiled at each start instead.
_COMPILE = f"""
import compileall, importlib.util, os, py_compile, signal, sys
UNUSED = "site-packages dist-packages test idlelib tkinter turtledemo ensurepip lib2to3 pydoc_data".split()
OPTIONS = dict(quiet=2, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
signal.alarm(int(sys.argv[1]))
for folder in sys.argv[2:]:
    if folder != {STANDARD_LIBRARY!r}:
        compileall.compile_dir(folder, **OPTIONS)
        continue
    for parent, inner, names in os.walk(os.path.dirname(os.__file__)):
        inner[:] = [name for name in inner if name not in UNUSED]
        for path in (os.path.join(parent, name) for name in names if name.endswith(".py")):
            if not os.path.exists(importlib.util.cache_from_source(path)):
                compileall.compile_file(path, **OPTIONS)
"""


class ImageMaker:
    def __init__(self, engine: Engine, owner: Owner, settings: SandboxSettings, scratch: Path) -> None:
        self._engine, self._owner, self._settings, self.scratch = engine, owner, settings, scratch

    @contextmanager
    def layer(self) -> Iterator[Layer]:
        with tempfile.TemporaryFile(dir=self.scratch) as file:
            yield Layer(file)

    def extend(
        self, parent: str, layer: Layer, name: str, config: Mapping[str, Any], compile_folders: Sequence[str] = ()
    ) -> None:
        """Make the image `name` from `parent` and `layer`, with bytecode for the Python in `compile_folders`."""
        seconds = self._settings.build_seconds
        command = ["python3", "-I", "-B", "-c", _COMPILE, str(seconds), *compile_folders]
        labels = {**config.get("Labels", {}), OWNER_LABEL: ""}
        repository, _, tag = name.rpartition(":")
        making = image_making_container(parent, command, self._owner.id)
        with self._container(making) as container, self._engine.calling("make an image", slow=True) as api:
            api.put_archive(container, "/", layer.chunks())
            if compile_folders:
                api.start(container)
                api.wait(container, timeout=api.timeout + seconds)
            api.commit(container, repository, tag, conf={**config, "Labels": labels, "Entrypoint": []})

    def extend_by_script(self, parent: str, script: str, name: str) -> None:
        """Make the image `name` by running a shell script of ours in `parent`, with a network."""
        repository, _, tag = name.rpartition(":")
        with (
            self._container(installing_container(parent, script, self._owner.id)) as container,
            self._engine.calling("make an image", slow=True) as api,
        ):
            api.start(container)
            if api.wait(container, timeout=api.timeout)["StatusCode"] != 0:
                raise PlatformError(api.logs(container, tail=1).decode(errors="replace").strip().rstrip("."))
            api.commit(container, repository, tag, conf={"Labels": {OWNER_LABEL: ""}, "Entrypoint": []})

    def import_base(self, layer: Layer, name: str, environment: Sequence[str]) -> None:
        repository, _, tag = name.rpartition(":")
        with self._engine.calling("import the base image") as api:
            changes = [f"ENV {variable}" for variable in environment]
            answer = api.import_image_from_data(layer.chunks(), repository, tag, changes)
        for line in filter(str.strip, answer.splitlines()):
            if error := error_in(json.loads(line)):
                raise DockerError(f"Docker could not import the base image: {error}")

    def ask_python(self, image: str, script: str) -> str:
        """What `script` prints when the image's Python runs it."""
        with (
            self._container(
                image_making_container(image, ["python3", "-I", "-c", script], self._owner.id)
            ) as container,
            self._engine.calling("run python3 in the base image") as api,
        ):
            api.start(container)
            status = api.wait(container, timeout=api.timeout)["StatusCode"]
            printed = api.logs(container).decode(errors="replace")
        if status != 0:
            raise PlatformError(f"The base image's python3 does not work: {printed.strip()}")
        return str(printed)

    @contextmanager
    def _container(self, config: dict[str, Any]) -> Iterator[str]:
        self._owner.folder()
        with self._engine.calling("create a container") as api:
            container = api.create_container_from_config(config)["Id"]
        try:
            yield container
        finally:
            self._engine.remove_container(container)
