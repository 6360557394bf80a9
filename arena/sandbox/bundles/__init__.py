"""Normalises whatever an author hands in to one deterministic file. None of it is run.

A bundle is a zip of plain files with no links, or for an image archive a tar that `image_archive` wrote.
"""

import hashlib
import os
import re
import tempfile
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from arena.records.errors import SubmissionError
from arena.sandbox.bundles import cautions, image_archive, notebooks
from arena.sandbox.bundles.layout import select_files
from arena.sandbox.bundles.manifest import MANIFEST
from arena.sandbox.bundles.plan import Direct, package_name, read_plan
from arena.sandbox.bundles.sources import TarSource, UploadedFile, open_source
from arena.sandbox.bundles.writing import put_in_folder, write_bundle
from arena.sandbox.host_failures import host_failures
from arena.sandbox.settings import MB, SandboxSettings

__all__ = ["Bundle", "file_digest", "pack"]

_SUFFIXES = re.compile(r"(\.(py|ipynb|zip|tar|gz|tgz|bz2|xz|exe))+$", re.IGNORECASE)


@dataclass(frozen=True)
class Bundle:
    digest: str
    size: int
    name: str
    """From bot.toml, or else the file's or folder's own. It is the author's text, and may be any."""
    warnings: tuple[str, ...]


def pack(source: Path, destination: Path, settings: SandboxSettings) -> Bundle:
    """Write the bundle for a file, folder or archive. Packing a bundle again gives the same digest.

    Raises `SubmissionError`, and then leaves nothing behind.
    """
    with host_failures("pack the bot"), tempfile.TemporaryDirectory(dir=destination.parent, prefix=".pack-") as scratch:
        draft = Path(scratch) / "bundle"
        name, warnings = _write(source, draft, settings)
        bundle = Bundle(file_digest(draft), draft.stat().st_size, name or _default_name(source), warnings)
        draft.replace(destination)
    return bundle


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(path: Path, draft: Path, settings: SandboxSettings) -> tuple[str | None, tuple[str, ...]]:
    """Write the bundle, and give the name in its bot.toml and any warnings."""
    with open_source(path, draft.parent, settings) as source:
        if isinstance(source, TarSource) and image_archive.is_image(source):
            image_archive.normalise(source, draft, settings)
            return None, ()
        if source.packed_size > settings.max_packed_mb * MB:
            raise SubmissionError(
                f"The upload is {source.packed_size / MB:,.1f} MB; the limit is {settings.max_packed_mb:,} MB packed."
            )
        files, folder = select_files(source, settings)
        write_bundle(source, files, draft, settings)
    if (notes := notebooks.convert_notebook(draft, plain := draft.with_suffix(".zip"))) is not None:
        try:
            with open_source(plain, draft.parent, settings) as source:
                write_bundle(source, select_files(source, settings)[0], draft, settings)
            name, warnings = _plan(path, draft, folder, {})
        except SubmissionError as error:
            raise SubmissionError("\n".join([*notes, str(error)])) from error
        return name, (*notes, *warnings)
    return _plan(path, draft, folder, files)


def _plan(
    path: Path, draft: Path, folder: str, files: Mapping[str, UploadedFile]
) -> tuple[str | None, tuple[str, ...]]:
    if package := package_name(draft, folder or _default_name(path)):
        put_in_folder(draft, package, at_the_top=[MANIFEST])
    plan, warnings = read_plan(draft), cautions.guessed_names(files) + cautions.left_behind(path)
    if isinstance(plan.direct, Direct) and not plan.use_dockerfile:
        warnings += [*cautions.stale_build(plan.direct.binaries, plan.manifest.build, files), *plan.direct.warnings]
    elif isinstance(plan.direct, Direct) and plan.manifest.build:
        stale = cautions.stale_build([path for path in files if path.endswith(".class")], plan.manifest.build, files)
        warnings += [f"For --sandbox none: {warning}" for warning in stale]
    return plan.manifest.name, tuple(warnings)


def _default_name(source: Path) -> str:
    source = Path(os.path.normpath(source.absolute()))
    name = source.name if source.is_dir() else _SUFFIXES.sub("", source.name)
    if source.name in ("bot.py", "main.py", "bot.ipynb", "main.ipynb"):
        name = source.parent.name
    return unicodedata.normalize("NFC", name) or "bot"
