"""Runs a Dockerfile's steps within limits on time, memory, processor, processes and disk.

It uses the engine's classic builder, since BuildKit takes no limits through the API. docker-py passes on only some of
that builder's limits, so two requests here are our own.
"""

import json
import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self

from docker import APIClient
from docker.errors import create_api_error_from_http_exception
from requests import HTTPError, Response

from arena.records.errors import ArenaError, DockerUnavailableError, PlatformError, SubmissionError
from arena.sandbox.containers.confinement import cpu_quota
from arena.sandbox.containers.engine import OWNER_LABEL, Engine
from arena.sandbox.host_failures import tells_of_full_disk
from arena.sandbox.output import Output
from arena.sandbox.settings import MB, SandboxSettings
from arena.sandbox.threads import in_thread

_BUILD_LABEL = "president-arena.build"
_LOG_KB = 64
_MOST_OUTPUT_MB = 8
_PROCESSES = 1024
_POLL_SECONDS = 0.5
_KILLED = 137


class ConfinedBuild:
    """Every stage must start with `labels`. Leaving the `with` block removes all that carries them."""

    def __init__(self, engine: Engine, owner: str, settings: SandboxSettings) -> None:
        self._engine, self._settings = engine, settings
        build = secrets.token_hex(6)
        self.labels = {OWNER_LABEL: owner, _BUILD_LABEL: build}
        self._label = f"{_BUILD_LABEL}={build}"
        self._output = Output(_LOG_KB)
        self._output.hurry()
        self._over = threading.Event()
        self._stopped_by: ArenaError | None = None
        self._confined: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(PlatformError):
            self._engine.remove_labelled(self._label)

    def log(self) -> str:
        return self._output.text()

    def run(self, context: Iterator[bytes]) -> str:
        """Build the tar `context`, and give the image's id."""
        watching = in_thread(self._watch)
        try:
            with self._engine.calling("build an image", slow=True) as api:
                api.timeout += self._settings.build_seconds
                with _post(api, "build", params=self._parameters(), data=context, stream=True) as response:
                    image = self._follow(response)
        finally:
            self._over.set()
            watching.result()
        if self._stopped_by:
            raise self._stopped_by
        if image is None:
            raise DockerUnavailableError("The Docker engine stopped answering during a build.")
        return image

    def _parameters(self) -> dict[str, Any]:
        memory, disk = self._settings.build_memory_mb * MB, self._settings.build_disk_mb * MB
        return {
            "version": 1,
            "nocache": 1,
            "rm": 1,
            "forcerm": 1,
            "memory": memory,
            "memswap": memory,
            **{name.lower(): value for name, value in cpu_quota(self._settings.build_cpus).items()},
            "networkmode": "default" if self._settings.build_network else "none",
            "ulimits": json.dumps(
                [{"Name": "fsize", "Soft": disk, "Hard": disk}, {"Name": "core", "Soft": 0, "Hard": 0}]
            ),
        }

    def _follow(self, response: Response) -> str | None:
        image, finished, printed = None, False, 0
        for line in filter(None, response.iter_lines(chunk_size=None)):
            if self._stopped_by:
                break
            message = json.loads(line)
            text = message.get("stream", "")
            self._output.add(text.encode(errors="replace"))
            printed += len(line)
            if printed > _MOST_OUTPUT_MB * MB:
                raise SubmissionError(f"The build printed more than {_MOST_OUTPUT_MB} MB.")
            if text.startswith(" ---> Running in "):
                self._limit_processes()
            if "errorDetail" in message:
                raise self._explain(message["errorDetail"])
            image = message.get("aux", {}).get("ID", image)
            finished = text.startswith("Successfully built")
        return image if finished else None

    def _limit_processes(self) -> None:
        """The builder has no such limit, so it is set on each step's container as soon as that exists."""
        with self._engine.calling("confine a build") as api:
            for step in api.containers(all=True, quiet=True, filters={"label": self._label}):
                if step["Id"] not in self._confined:
                    self._confined.add(step["Id"])
                    with suppress(OSError):  # The step may be over already.
                        _post(api, f"containers/{step['Id']}/update", json={"PidsLimit": _PROCESSES})

    def _explain(self, detail: dict[str, Any]) -> ArenaError:
        message, status = detail.get("message", ""), detail.get("code")
        # This also raises if the engine killed the step as it shut down.
        with self._engine.calling("describe itself") as api:
            root = api.info()["DockerRootDir"]
        with suppress(OSError):
            if shutil.disk_usage(root).free < 16 * MB:
                return PlatformError("Docker could not build an image: its disk is full.")
        if status is None and tells_of_full_disk(message.rpartition(": ")[2]):
            return PlatformError("Docker could not build an image: its disk is full.")
        if status == _KILLED:
            memory = self._settings.build_memory_mb
            return SubmissionError(f"A step was killed, most likely at the limit of {memory:,} MB of memory.")
        hint = " Steps have no network here." if status and not self._settings.build_network else ""
        return SubmissionError(f"The Dockerfile failed: {message[:500].rstrip('.')}.{hint}")

    def _watch(self) -> None:
        deadline = time.monotonic() + self._settings.build_seconds
        while not self._over.wait(_POLL_SECONDS):
            with suppress(PlatformError):  # The main thread meets the same trouble, if it lasts.
                if self._stopped_by is None and time.monotonic() > deadline:
                    self._stopped_by = SubmissionError(f"The build took more than {self._settings.build_seconds:,} s.")
                if self._stopped_by is None and self._written() > self._settings.build_disk_mb * MB:
                    self._stopped_by = SubmissionError(
                        f"The build wrote more than {self._settings.build_disk_mb:,} MB."
                    )
                if self._stopped_by:
                    self._engine.remove_labelled(self._label)

    def _written(self) -> int:
        """The bytes in the layers so far, and in the running step."""
        with self._engine.calling("measure a build") as api:
            images = api.images(all=True, filters={"label": self._label})
            steps = api.containers(size=True, filters={"label": self._label})
        sizes = {image["Id"]: image["Size"] for image in images}
        # A stage's first image only adds the labels, so a parent that is not listed is as large.
        layers = sum(image["Size"] - sizes.get(image["ParentId"], image["Size"]) for image in images)
        return int(layers + sum(step.get("SizeRw", 0) for step in steps))


def _post(api: APIClient, path: str, **options: Any) -> Response:
    response = api.post(f"{api.base_url}/v{api.api_version}/{path}", timeout=api.timeout, **options)
    try:
        response.raise_for_status()
    except HTTPError as error:
        if path == "build" and "parse error" in response.text:
            raise SubmissionError(f"The Dockerfile is not valid: {response.json()['message']}.") from error
        create_api_error_from_http_exception(error)
    return response
