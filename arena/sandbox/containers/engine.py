"""The connection to the Docker engine, and its failures in our own terms."""

import errno
import http.client
import re
import tarfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import requests
import urllib3
from docker.constants import MINIMUM_DOCKER_API_VERSION
from docker.errors import APIError, DockerException, NotFound

from arena.records.errors import DockerError, DockerUnavailableError, PlatformError
from arena.sandbox.bundles.executables import Platform
from arena.sandbox.containers.connection import PIPE_ERRORS, EngineConnection

OWNER_LABEL = "president-arena.owner"

_ANSWER_SECONDS = 15
_CALL_SECONDS = 120
_SLOW_CALL_SECONDS = 1800
_REMOVAL_POLLS, _REMOVAL_POLL_SECONDS = 600, 0.05
_CONFLICT = 409
_PODMAN_NOT_UNPACKED = re.compile(r"unpacking failed \((.*)\)")
_LOADED = re.compile(r"^Loaded image(?: ID)?: (\S+)$", re.MULTILINE)
_NOT_UNPACKED = re.compile(r"^Error unpacking image \S+ (.*)", re.MULTILINE)
_LOST: tuple[type[Exception], ...] = (
    DockerException,
    requests.RequestException,
    urllib3.exceptions.HTTPError,
    http.client.HTTPException,
    ConnectionError,
    *PIPE_ERRORS,
)
_ABSENT: tuple[type[Exception], ...] = (OSError, ValueError, *_LOST)


class ImageRefusedError(PlatformError):
    """The engine works, but could not unpack this image."""


class Engine:
    """Any thread may use it. docker-py's clients are not thread safe, so each use makes its own.

    New connections matter too: an engine that is shutting down still serves old ones as it kills containers.
    """

    def __init__(self) -> None:
        try:
            self._connection = EngineConnection()
            with self._connection.client(MINIMUM_DOCKER_API_VERSION, _CALL_SECONDS) as api:
                # Only this need be quick. Podman asks the system's package manager for its versions.
                api.get(f"{api.base_url}/_ping", timeout=_ANSWER_SECONDS)
                version = api.version(api_version=False)
        except _ABSENT as error:
            raise DockerUnavailableError(f"No Docker engine answers: {_cause(error)}.") from error
        self.address, self._api_version = self._connection.address, version["ApiVersion"]
        self.platform = Platform("linux", version["Arch"])
        self.is_podman = any("Podman" in part["Name"] for part in version.get("Components") or ())
        if version["Os"] != "linux":
            raise DockerUnavailableError("The Docker engine runs Windows containers. Switch it to Linux containers.")

    @contextmanager
    def calling(self, doing: str, *, slow: bool = False, fresh: bool = False) -> Iterator[Any]:
        """A docker-py `APIClient`, whose errors become `PlatformError`. `doing` completes "Docker could not ...".

        A `slow` one waits long enough for gigabytes to be copied. A `fresh` one is sure to be a new connection.
        """
        timeout = _SLOW_CALL_SECONDS if slow else _CALL_SECONDS
        try:
            with self._connection.client(self._api_version, timeout, fresh=fresh) as api:
                yield api
        except APIError as error:
            raise DockerError(f"Docker could not {doing}: {error.explanation or error}") from error
        except _LOST as error:
            raise DockerUnavailableError(f"The Docker engine stopped answering: {_cause(error)}.") from error

    def info(self) -> dict[str, Any]:
        with self.calling("describe itself") as api:
            return dict(api.info())

    def find_image(self, name: str) -> dict[str, Any] | None:
        with self.calling("look for an image") as api:
            try:
                return dict(api.inspect_image(name))
            except NotFound:
                return None

    def pull(self, name: str, *, anonymously: bool = False) -> dict[str, Any]:
        with self.calling(f"pull {name}") as api:
            for message in api.pull(name, stream=True, decode=True, auth_config={} if anonymously else None):
                if error := error_in(message):
                    raise DockerError(f"Docker could not pull {name}: {error}")
            return dict(api.inspect_image(name))

    def look_up(self, name: str) -> None:
        """Raises `PlatformError` unless its registry gives the image to anyone."""
        if self.is_podman:  # It has no such call, but always asks the registry when it pulls.
            self.pull(name, anonymously=True)
        else:
            with self.calling(f"look up {name}") as api:
                api.inspect_distribution(name, auth_config={})

    def load(self, archive: Path) -> str:
        """Load a normalised image archive, and give the image's id."""
        with archive.open("rb") as file, self.calling("load an image", slow=True) as api:
            try:
                messages = list(api.load_image(file, quiet=True))
            except APIError as refusal:
                messages = [{"message": str(refusal.explanation)}]  # As docker-py gives a long refusal.
        if refused := "".join(message.get("message", "") for message in messages):
            if cause := _PODMAN_NOT_UNPACKED.search(refused):
                raise ImageRefusedError(f"Docker could not load an image: {cause[1]}")
            raise DockerError(f"Docker could not load an image: {refused}")
        if error := next(filter(None, map(error_in, messages)), None):
            self._remove_unnamed(archive)
            raise ImageRefusedError(f"Docker could not load an image: {error.removesuffix(': unknown')}")
        text = "".join(message.get("stream", "") for message in messages)
        if not (loaded := _LOADED.search(text)):
            raise DockerError(f"Docker did not say which image it loaded: {text.strip()[:200]!r}")
        # Later versions of the containerd store name the image that they keep, and mention the failure in passing.
        if failure := _NOT_UNPACKED.search(text):
            self.remove_image(loaded[1])
            raise ImageRefusedError(f"Docker could not load an image: {failure[1].removesuffix(': unknown')}")
        return loaded[1]

    def _remove_unnamed(self, archive: Path) -> None:
        """Docker 26's containerd store keeps an image that it could not unpack, so it is found by its layers."""
        with suppress(PlatformError, tarfile.TarError):
            with tarfile.open(archive) as files:
                layers = {f"sha256:{name.removesuffix('.tar')}" for name in files.getnames() if name.endswith(".tar")}
            with self.calling("list images") as api:
                untagged = api.images(quiet=True, filters={"dangling": True})
            for image in filter(None, map(self.find_image, untagged)):
                if set(image["RootFS"].get("Layers") or ()) == layers:
                    self.remove_image(image["Id"])

    def remove_image(self, name: str) -> None:
        """Remove a tag, or an untagged image. One that a container or another image uses stays."""
        with self.calling("remove an image") as api:
            try:
                api.remove_image(name)
            except APIError as error:
                if not isinstance(error, NotFound) and error.status_code != _CONFLICT:
                    raise

    def remove_container(self, container: str) -> None:
        with self.calling("remove a container") as api:
            for _ in range(_REMOVAL_POLLS):
                try:
                    api.remove_container(container, force=True, v=True)
                except NotFound:
                    return
                except APIError as error:
                    if error.status_code != _CONFLICT:  # Which means that someone else is removing it.
                        raise
                    time.sleep(_REMOVAL_POLL_SECONDS)
                else:
                    return
        raise DockerError(f"Docker could not remove the container {container[:12]}.")

    def remove_volume(self, name: str) -> None:
        with self.calling("remove a volume") as api, suppress(NotFound):
            api.remove_volume(name)

    def remove_owned(self, owner: str) -> None:
        label = f"{OWNER_LABEL}={owner}"
        self.remove_labelled(label)
        with self.calling("list volumes") as api:
            volumes = api.volumes(filters={"label": label})["Volumes"] or ()
        for volume in volumes:
            self.remove_volume(volume["Name"])

    def close(self) -> None:
        self._connection.close()

    def remove_labelled(self, label: str) -> None:
        """Remove the containers with this label, and the untagged images, which are what a build leaves."""
        with self.calling("list containers") as api:
            containers = api.containers(all=True, quiet=True, filters={"label": label})
        for container in containers:
            self.remove_container(container["Id"])
        with self.calling("list images") as api:
            images = api.images(quiet=True, filters={"label": label, "dangling": True})
        for image in images:
            self.remove_image(image)


def error_in(message: Mapping[str, Any]) -> str | None:
    """The error in one message of a stream. Old engines have only the key `error`, and new ones only `errorDetail`."""
    return (message.get("errorDetail") or {}).get("message") or message.get("error")


def _cause(error: BaseException) -> str:
    """The first cause in plain words. docker-py wraps it in several layers of others."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    if isinstance(error, FileNotFoundError) or getattr(error, "winerror", None) == errno.ENOENT:
        return "its socket does not exist, so Docker is not installed or not running"
    if isinstance(error, PermissionError):
        return "this user may not use its socket (on Linux, join the group `docker`)"
    return str(getattr(error, "strerror", None) or error).rstrip(".") or type(error).__name__
