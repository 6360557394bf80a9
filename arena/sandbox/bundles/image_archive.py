"""Rewrites an archive from `docker save` so that it is safe to load.

The result has no tags, so it can replace no image, and of the image's settings only those in `_Kept`.
"""

import hashlib
import io
import json
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.paths import Tree, clean_path
from arena.sandbox.bundles.sources import TarSource, UploadedFile
from arena.sandbox.bundles.tar_reading import BoundedTarInfo, decompressed
from arena.sandbox.settings import MB, SandboxSettings

_INDEX = "manifest.json"
_CONFIG = "config.json"
_MOST_LAYERS = 120
_MOST_FILES = 500_000


_Word = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=32_768)]
_Variable = Annotated[str, Field(pattern=r"^[^=\x00]+=[^\x00]*$", max_length=32_768)]


class _Listing(BaseModel):
    config: str = Field(alias="Config")
    layers: list[str] = Field(alias="Layers")


class _Kept(BaseModel):
    """The settings that survive. The user, volumes, health check, labels and stop signal do not."""

    entrypoint: list[_Word] | None = Field(default=None, alias="Entrypoint")
    cmd: list[_Word] | None = Field(default=None, alias="Cmd")
    env: list[_Variable] | None = Field(default=None, alias="Env")
    working_dir: _Word | None = Field(default=None, alias="WorkingDir")


class _Config(BaseModel):
    architecture: str
    os: str
    config: _Kept | None = None


@dataclass(frozen=True)
class ImageFacts:
    system: str
    architecture: str
    command: tuple[str, ...]


def is_image(source: TarSource) -> bool:
    if "oci-layout" in source.entries and _INDEX not in source.entries:
        raise SubmissionError("This is an OCI archive with no manifest.json. Make it with `docker save`.")
    entry = source.entries.get(_INDEX)
    return entry is not None and entry.link is None and b'"Layers"' in _read(source, entry)


def is_image_bundle(bundle: Path) -> bool:
    """Whether a file that `pack` wrote is an image archive. Any other is a zip."""
    with bundle.open("rb") as file:
        return file.read(2) != b"PK"


def normalise(source: TarSource, destination: Path, settings: SandboxSettings) -> None:
    tree = Tree(source.entries, {path: entry.link for path, entry in source.entries.items() if entry.link is not None})

    def find(name: str) -> UploadedFile:
        if entry := source.entries.get(tree.resolve(clean_path(name))):
            return entry
        raise SubmissionError(f"The image archive lacks {name[:200]}. Make it again with `docker save`.")

    try:
        listings = TypeAdapter(list[_Listing]).validate_json(_read(source, source.entries[_INDEX]))
        if len(listings) != 1:
            raise SubmissionError(f"The archive holds {len(listings)} images. Save only the bot's own.")
        config = _Config.model_validate_json(_read(source, find(listings[0].config)))
    except ValidationError as error:
        raise SubmissionError(
            "The image archive's description is damaged. Make it again with `docker save`."
        ) from error
    if not 0 < len(listings[0].layers) <= _MOST_LAYERS:
        raise SubmissionError(f"An image must have from 1 to {_MOST_LAYERS} layers.")

    layers = [find(name) for name in listings[0].layers]
    with tarfile.open(destination, "w", format=tarfile.GNU_FORMAT, copybufsize=MB) as archive:  # type: ignore[call-overload]
        digests = _add_layers(source, layers, archive, settings)
        described = {
            "architecture": config.architecture,
            "os": config.os,
            "config": (config.config or _Kept()).model_dump(by_alias=True, exclude_none=True),
            # Hashed here: the engine would take a false hash as a claim to a layer that it already has.
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}" for digest in digests]},
        }
        _add_json(archive, _CONFIG, described)
        _add_json(archive, _INDEX, [{"Config": _CONFIG, "Layers": [f"{digest}.tar" for digest in digests]}])


def read_facts(bundle: Path) -> ImageFacts:
    """What a normalised archive runs, and on what."""
    with tarfile.open(bundle) as archive:
        file = archive.extractfile(_CONFIG)
        assert file is not None
        config = _Config.model_validate_json(file.read())
    kept = config.config or _Kept()
    return ImageFacts(config.os, config.architecture, (*(kept.entrypoint or ()), *(kept.cmd or ())))


def _add_layers(
    source: TarSource, layers: list[UploadedFile], archive: tarfile.TarFile, settings: SandboxSettings
) -> list[str]:
    """Add each layer uncompressed, and give their hashes."""
    source.prepare(layers)
    plain = source.scratch / "layer"
    digests: list[str] = []
    size = files = 0
    for layer in layers:
        digest = hashlib.sha256()
        with source.open(layer) as packed, plain.open("wb") as file:
            stream = _decompressed(packed)
            while chunk := stream.read(MB):
                size += len(chunk)
                if size > settings.max_image_mb * MB:
                    raise SubmissionError(f"The image's files are over the limit of {settings.max_image_mb:,} MB.")
                digest.update(chunk)
                file.write(chunk)
        files += _count_files(plain, _MOST_FILES - files)
        if digest.hexdigest() not in digests:
            with plain.open("rb") as file:
                _add(archive, f"{digest.hexdigest()}.tar", plain.stat().st_size, file)
        digests.append(digest.hexdigest())
    return digests


def _decompressed(packed: IO[bytes]) -> Any:
    head = packed.read(8)
    packed.seek(0)
    if head.startswith(b"\x28\xb5\x2f\xfd"):
        raise SubmissionError("The image has Zstandard layers. Build it again with gzip compression, the default.")
    return decompressed(packed)


def _count_files(layer: Path, most: int) -> int:
    """Reading a layer through also refuses what would unpack to more than its size: sparse files, nested gzip."""
    count = 0
    with tarfile.open(layer, "r:", tarinfo=BoundedTarInfo) as archive:
        while member := archive.next():
            if ".." in member.name.split("/") or (member.islnk() and ".." in member.linkname.split("/")):
                raise SubmissionError(f"The path {member.name[:200]!r} in one of its layers leaves the image.")
            archive.members.clear()  # type: ignore[attr-defined]
            count += 1
            if count > most:
                raise SubmissionError(f"The image has more than {_MOST_FILES:,} files.")
    return count


def _read(source: TarSource, entry: UploadedFile) -> bytes:
    with source.open(entry) as file:
        return file.read(MB)


def _add_json(archive: tarfile.TarFile, name: str, value: object) -> None:
    data = json.dumps(value, sort_keys=True).encode()
    _add(archive, name, len(data), io.BytesIO(data))


def _add(archive: tarfile.TarFile, name: str, size: int, content: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size = size
    archive.addfile(member, content)
