"""Makes the artifact of a bot that brings its own image, as an archive or as a Dockerfile."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from docker.auth import resolve_repository_name
from docker.errors import DockerException
from docker.utils import parse_repository_tag

from arena.records.errors import DockerUnavailableError, PlatformError, SubmissionError
from arena.records.program import Program
from arena.sandbox.architectures import docker_architecture
from arena.sandbox.bundles import file_digest, image_archive
from arena.sandbox.bundles.plan import DOCKERFILE, BuildPlan
from arena.sandbox.bundles.sources import TarSource, open_source
from arena.sandbox.containers.engine import Engine, ImageRefusedError
from arena.sandbox.containers.layers import Layer
from arena.sandbox.containers.own_images import dockerfile
from arena.sandbox.containers.own_images.confined_build import ConfinedBuild
from arena.sandbox.containers.runtimes import REPOSITORY, Runtimes, is_offline
from arena.sandbox.host_failures import tells_of_full_disk
from arena.sandbox.interface import Built
from arena.sandbox.owners import Owner
from arena.sandbox.settings import MB, SandboxSettings
from arena.sandbox.text_files import LONGEST_TEXT, decode_text

RUNTIME_ALIAS = "arena-python"

_BUILD_IT_YOURSELF = "Build it on your own machine, and send the executable or the archive from `docker save`."
_IMAGE_NAME = re.compile(r"[a-z0-9][\w.:/-]*(@sha256:[0-9a-f]{64})?", re.ASCII)
_NO_SUCH_IMAGE = re.compile(
    r"not found|manifest unknown|denied|unauthorized|no basic auth|no matching manifest|invalid reference"
)


class ImageBuilder:
    def __init__(
        self, engine: Engine, runtimes: Runtimes, owner: Owner, settings: SandboxSettings, start: Callable[[str], None]
    ) -> None:
        """`start` tries a bot's container from an image, without running the bot."""
        self._engine, self._runtimes, self._owner, self._settings = engine, runtimes, owner, settings
        self._start = start
        self._public: set[str] = set()

    def adopt(self, bundle: Path, destination: Path) -> Built:
        """An image archive is its own artifact, once we know that it can run here."""
        program = self._program(bundle, None)
        shutil.copyfile(bundle, destination)
        return Built(program, "")

    def build(self, bundle: Path, plan: BuildPlan, destination: Path) -> Built:
        self._owner.folder()
        with (
            tempfile.TemporaryDirectory(dir=destination.parent, prefix=".build-") as name,
            tempfile.TemporaryFile(dir=name) as file,
            ConfinedBuild(self._engine, self._owner.id, self._settings) as build,
        ):
            saved, draft, context = Path(name, "saved.tar"), Path(name, "artifact"), Layer(file)
            try:
                self._fill(context, bundle, plan.manifest.runtime, build.labels)
                self._save(build.run(context.chunks()), saved)
                with open_source(saved, Path(name), self._settings) as source:
                    assert isinstance(source, TarSource)
                    image_archive.normalise(source, draft, self._settings)
                program = self._program(draft, plan.manifest.command)
            except SubmissionError as error:
                # For a starter that was never compiled, the Dockerfile was only the second choice.
                first = f"\n{plan.direct}" if plan.manifest.command and not plan.manifest.dockerfile else ""
                raise SubmissionError(f"{error}{first}", build.log()) from error
            draft.replace(destination)
        return Built(program, build.log())

    def _fill(self, context: Layer, bundle: Path, runtime: str | None, labels: dict[str, str]) -> None:
        if not self._settings.build_dockerfiles:
            raise SubmissionError(f"This arena does not build Dockerfiles. {_BUILD_IT_YOURSELF}")
        with zipfile.ZipFile(bundle) as archive:
            with archive.open(DOCKERFILE) as file:
                text = decode_text(file.read(LONGEST_TEXT + 1), DOCKERFILE)
            rewritten = dockerfile.rewrite(text, lambda name: self._base_image(name, runtime), labels)
            context.add_bytes(DOCKERFILE, rewritten.encode())
            context.add_zip(archive, "")

    def _base_image(self, name: str, runtime: str | None) -> str:
        """The id of an image that a Dockerfile may use. Raises `ValueError` with the reason why not."""
        if name in (RUNTIME_ALIAS, f"{RUNTIME_ALIAS}:latest"):
            return self._runtimes.ensure(runtime)
        private = self._check_allowed(name)
        image = self._engine.find_image(name)
        if image and image["Id"].removeprefix("sha256:").startswith(name):
            raise ValueError(f"{name} is an image's id. Use a name.")
        if not image:
            with self._asking_registry(name):
                image = self._engine.pull(name, anonymously=not private)
        elif not private:
            self._require_public(name, image)
        if (image.get("Config") or {}).get("OnBuild"):
            raise ValueError(f"{name} has ONBUILD instructions, which are not supported.")
        return str(image["Id"])

    def _check_allowed(self, name: str) -> bool:
        """Returns whether it is allowed even if it is not public."""
        try:
            registry, path = resolve_repository_name(name)
        except DockerException:
            registry = path = ""
        if not path or ".." in name or not _IMAGE_NAME.fullmatch(name) or name.startswith("sha256:"):
            raise ValueError(f"`{name[:200]}` is not the name of an image.")
        full = f"{registry}/{path}" if "/" in path or registry != "docker.io" else f"docker.io/library/{path}"
        is_a_bot = path.startswith(f"{REPOSITORY}/")
        private = any(fnmatchcase(full, each) for each in self._settings.private_build_images)
        if is_a_bot or not (private or any(fnmatchcase(full, each) for each in self._settings.build_images)):
            allowed = [RUNTIME_ALIAS, "scratch", *self._settings.build_images, *self._settings.private_build_images]
            raise ValueError(f"this arena does not allow the image {name}. It allows: {', '.join(allowed)}.")
        return private

    def _require_public(self, name: str, image: dict[str, Any]) -> None:
        """One that is on this machine may have been built here, or pulled with a login. Its registry knows."""
        if image["Id"] in self._public:
            return
        pulled = [each for each in image.get("RepoDigests") or () if _repository(each) == _repository(name)]
        if not pulled:
            raise self._unavailable(name)
        with self._asking_registry(name):
            self._engine.look_up(pulled[0])
        self._public.add(image["Id"])

    @contextmanager
    def _asking_registry(self, name: str) -> Iterator[None]:
        if is_offline():
            raise self._unavailable(name)
        try:
            yield
        except PlatformError as error:
            if isinstance(error, DockerUnavailableError) or not _NO_SUCH_IMAGE.search(str(error)):
                raise
            raise self._unavailable(name) from error

    def _unavailable(self, name: str) -> ValueError:
        """It does not tell whether this machine has a private image of that name."""
        if is_offline():
            return ValueError(f"this arena is offline, and does not have the image {name}. {_BUILD_IT_YOURSELF}")
        return ValueError(f"there is no public image {name} for {self._engine.platform}.")

    def _save(self, image: str, destination: Path) -> None:
        with self._engine.calling("save an image", slow=True) as api, destination.open("wb") as file:
            for chunk in api.get_image(image):
                file.write(chunk)
                if file.tell() > self._settings.max_image_mb * MB:
                    raise SubmissionError(f"The built image is over the limit of {self._settings.max_image_mb:,} MB.")

    def _program(self, archive: Path, fallback: tuple[str, ...] | None) -> Program:
        facts, wanted = image_archive.read_facts(archive), self._engine.platform
        if (facts.system, docker_architecture(facts.architecture)) != (wanted.system, wanted.architecture):
            raise SubmissionError(
                f"The image was built for {facts.system[:20]}/{facts.architecture[:20]}, but bots here run on "
                f"linux/{wanted.architecture}. Build it again:\n"
                f"  docker build --platform linux/{wanted.architecture} -t my-bot . && docker save -o my-bot.tar my-bot"
            )
        command = facts.command or fallback
        if not command or not command[0]:
            raise SubmissionError("The image has no ENTRYPOINT or CMD, so there is nothing to run.")
        self._try(archive)
        return Program(kind="image", artifact=file_digest(archive), command=command)

    def _try(self, archive: Path) -> None:
        """Refuse now an image that the engine cannot start. In a match, that would look like our own failure."""
        try:
            image = self._engine.load(archive)
        except ImageRefusedError as error:
            if tells_of_full_disk(str(error).rpartition(": ")[2]):
                raise
            raise SubmissionError("Docker cannot unpack the image. Make it again with `docker save`.") from error
        try:
            if self._why_not_started(image):
                self._start(self._runtimes.ensure(None))  # If ours fails too, the trouble is the engine's.
                if reason := self._why_not_started(image):
                    raise SubmissionError(f"The image cannot be started: {reason}.")
        finally:
            if not (self._engine.find_image(image) or {}).get("RepoTags"):
                self._engine.remove_image(image)

    def _why_not_started(self, image: str) -> str | None:
        try:
            self._start(image)
        except DockerUnavailableError:
            raise
        except PlatformError as error:
            # The last clause is the cause. The others hold the host's paths.
            return str(error).removesuffix(": unknown").rpartition(": ")[2]
        return None


def _repository(name: str) -> tuple[str, str]:
    registry, path = resolve_repository_name(parse_repository_tag(name.partition("@")[0])[0])
    return registry, path.removeprefix("library/")
