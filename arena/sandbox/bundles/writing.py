"""Writes zips whose bytes depend only on their files' names and contents."""

import codecs
import shutil
import stat
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO

from arena.records.errors import SubmissionError
from arena.records.saved_text import decode
from arena.sandbox.bundles.executables import is_runnable
from arena.sandbox.bundles.paths import clean_path
from arena.sandbox.bundles.sources import Source, UploadedFile
from arena.sandbox.settings import MB, SandboxSettings

_UNIX = 3


def write_bundle(
    source: Source, files: Mapping[str, UploadedFile], destination: Path, settings: SandboxSettings
) -> None:
    source.prepare(files.values())
    with destination.open("wb") as written, zipfile.ZipFile(written, "w") as bundle:
        for path, entry in sorted(files.items()):
            with source.open(entry) as file:
                head = file.read(MB)
                add_file(bundle, path, _repaired(path, head) if len(head) < MB else head, file)
            if not source.packed_size and written.tell() > settings.max_packed_mb * MB:
                raise SubmissionError(
                    f"The bot is over the limit of {settings.max_packed_mb:,} MB packed. Its largest file is "
                    f"{max(files, key=lambda path: files[path].size)}. `exclude` in bot.toml leaves files out."
                )


def put_in_folder(bundle: Path, folder: str, at_the_top: Collection[str]) -> None:
    """Move the bundle's files into `folder`, all but those that must stay `at_the_top`."""
    flat = bundle.rename(bundle.with_suffix(".flat"))
    with zipfile.ZipFile(flat) as source, zipfile.ZipFile(bundle, "w") as nested:
        places = {path if path in at_the_top else f"{folder}/{path}": path for path in source.namelist()}
        for place, path in sorted(places.items()):
            with source.open(path) as file:
                add_file(nested, clean_path(place), file.read(MB), file)
    flat.unlink()


def add_file(archive: zipfile.ZipFile, path: str, head: bytes, rest: IO[bytes]) -> None:
    """Add a file. Its run bit comes from its content, since zips and Windows lose the real one."""
    info = zipfile.ZipInfo(path)
    info.create_system = _UNIX
    info.external_attr = (stat.S_IFREG | (0o755 if is_runnable(head) else 0o644)) << 16
    info.compress_type = zipfile.ZIP_DEFLATED
    info._compresslevel = 1  # type: ignore[attr-defined]  # It has a public name only from Python 3.13.
    with archive.open(info, "w", force_zip64=len(head) >= MB) as member:
        member.write(head)
        shutil.copyfileobj(rest, member, MB)


def is_executable(member: zipfile.ZipInfo) -> bool:
    return bool(member.external_attr >> 16 & 0o100)


def _repaired(path: str, content: bytes) -> bytes:
    """Undo what Windows does to scripts, where Linux could not run the result."""
    if path.endswith((".py", ".sh")) and (saved := decode(content)).encoding in ("utf_16", "utf_32"):
        content = saved.text.encode()
    script = content.removeprefix(codecs.BOM_UTF8)
    if (path.endswith(".sh") or script.startswith(b"#!")) and b"\0" not in script:
        return script.replace(b"\r\n", b"\n")
    return content
