"""Unpacks a download, and turns what one student sent into one bot."""

import errno
import hashlib
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.clutter import is_clutter, without_clutter
from arena.sandbox.bundles.paths import clean_path
from arena.sandbox.bundles.sources import DAMAGE, SENT_FOLDER, Source, UploadedFile, open_source
from arena.sandbox.settings import MB, SandboxSettings

ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tar.xz")
REPORTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx")
SCRIPTS = (".py", ".ipynb")
_CODE = (*SCRIPTS, "bot.toml", "dockerfile")
_HIDDEN = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")
_MOST_FILES = 100_000
# In bytes. File systems take 255.
_LONGEST_NAME = 255
_FULL_DISK = (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class Gathered:
    source: Path
    files: list[str]
    set_aside: list[str]


def contents(folder: Path) -> list[Path]:
    """All but what is hidden."""
    return [path for path in listed(folder) if path.name[0] != "."]


def listed(folder: Path) -> list[Path]:
    """All but what tools and operating systems leave."""
    return sorted(path for path in folder.iterdir() if not is_clutter(path.name) and path.name.lower() not in _HIDDEN)


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVES) and path.is_file() and not path.is_symlink()


def was_a_folder(archive: Path) -> bool:
    with archive.open("rb") as file:
        file.seek(max(0, archive.stat().st_size - len(SENT_FOLDER)))
        return file.read() == SENT_FOLDER


def is_folder(path: Path) -> bool:
    """A link is never followed: a student could point it at a file of the server's."""
    return path.is_dir() and not path.is_symlink()


def extract(archive: Path, folder: Path, settings: SandboxSettings, most_mb: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with open_source(archive, folder.parent, settings) as source:
        entries = [source.entries[path] for path in without_clutter(source.entries)]
        for path, problem in _copy_out(source, entries, folder, most_mb).items():
            raise SubmissionError(f"{path.name} cannot be unpacked: {problem}.")


def extract_download(archive: Path, folder: Path, settings: SandboxSettings) -> dict[Path, str]:
    """One file never stops the others. Gives why each failed, and leaves an empty file in its place if it can."""
    folder.mkdir(parents=True)
    room = shutil.disk_usage(folder).free // (4 * MB)
    roomy = settings.model_copy(update={"max_unpacked_mb": room, "max_image_mb": room, "max_files": _MOST_FILES})
    problems, seen = dict[Path, str](), set[str]()

    def place(name: str) -> str:
        parts = [_shortened(part) for part in re.split(r"[/\\]", name) if part not in ("", ".")]
        try:
            path = clean_path("/".join(parts))
        except SubmissionError:
            # Its first folders still say whose it is.
            path = clean_path("/".join(re.sub(r"^\.\.$|:", "_", part) for part in parts[:3]))
            path += "/unreadable" * (len(parts) > 3)
            problems[folder / path] = "its path is too long, or leads out of its folder"
        if path in seen and not name.endswith(("/", "\\")) and archive.suffix.lower() == ".zip":
            problems[folder / path] = "two files have this name"
        seen.add(path)
        return path

    with open_source(archive, folder.parent, roomy, place) as source:
        entries = [entry for path, entry in source.entries.items() if not is_clutter(path)]
        return problems | _copy_out(source, entries, folder, room)


def gather(sent: Mapping[str, Path], folder: Path, settings: SandboxSettings) -> Gathered:
    """`sent` holds files and folders by their own names. They are copied into the new `folder` if need be."""
    reports = [name for name in sent if name.lower().endswith(REPORTS)]
    kept = {name: path for name, path in sent.items() if name not in reports}
    set_aside = [f"{name} (a report)" for name in reports]
    shown = [name for name in kept if name[0] != "."]
    if not shown:
        raise SubmissionError(f"There is no bot in it{', only ' + ', '.join(reports) if reports else ''}.")
    if len(shown) == 1 and is_archive(kept[shown[0]]):
        return Gathered(kept[shown[0]], shown, set_aside + [f"{name} (hidden)" for name in kept if name not in shown])
    folder.mkdir(parents=True)
    # An archive without code is the bot's data, such as its weights, and stays as it is.
    opened = [name for name, path in kept.items() if is_archive(path) and _holds_code(path, folder, settings)]
    if len(opened) > 1:
        raise SubmissionError(f"It holds more than one archive with code ({', '.join(opened)}). Enter the right one.")
    for name in opened:
        _open_into(kept.pop(name), folder, settings)
    for name, path in kept.items():
        _copy(path, folder / name, settings)
    return Gathered(folder, [name for name in sent if name not in reports], set_aside)


def has_loose_code(folder: Path) -> bool:
    return any(is_folder(path) or path.name.lower().endswith(_CODE) for path in contents(folder))


def _holds_code(archive: Path, scratch: Path, settings: SandboxSettings) -> bool:
    with open_source(archive, scratch, settings) as source:
        return any(path.lower().endswith(_CODE) for path in without_clutter(source.entries))


def _open_into(archive: Path, folder: Path, settings: SandboxSettings) -> None:
    """Without its enclosing folders, so that the loose files land beside its own."""
    inside = folder.with_name(f"{folder.name}.opened")
    extract(archive, inside, settings, settings.max_unpacked_mb)
    while len(found := contents(inside)) == 1 and is_folder(found[0]):
        inside = found[0]
    for path in list(inside.iterdir()):
        path.rename(folder / path.name)


def _copy(path: Path, target: Path, settings: SandboxSettings) -> None:
    """A loose file takes the place of its namesake from the archive."""
    if is_folder(target):
        shutil.rmtree(target)
    target.unlink(missing_ok=True)
    if is_folder(path):
        extract(path, target, settings, settings.max_unpacked_mb)
    else:
        shutil.copyfile(path, target, follow_symlinks=False)


def _shortened(name: str) -> str:
    """Its start says whose it is, and its end what it is."""
    if len(data := name.encode(errors="replace")) <= _LONGEST_NAME:
        return name
    start, end = (part.decode(errors="ignore") for part in (data[:160], data[-60:]))
    return f"{start}~{hashlib.sha256(data).hexdigest()[:8]}~{end}"


def _copy_out(source: Source, entries: Sequence[UploadedFile], folder: Path, most_mb: int) -> dict[Path, str]:
    """Gives the files that failed, and why."""
    files = [entry for entry in entries if entry.link is None]
    if (size := sum(entry.size for entry in files)) > most_mb * MB:
        raise SubmissionError(f"It unpacks to {size / MB:,.1f} MB, and there is room for {most_mb:,} MB.")
    source.prepare(files)
    failed = {}
    # The folders come first and the links last, so that nothing is ever written through a link.
    steps = [(entry, False) for entry in entries] + [
        (entry, True) for entry in sorted(entries, key=lambda each: each.link is not None)
    ]
    for entry, has_its_folder in steps:
        path = folder / entry.path
        try:
            if not has_its_folder:
                path.parent.mkdir(parents=True, exist_ok=True)
            elif entry.link is None:
                with path.open("wb") as copy, source.open(entry) as original:
                    shutil.copyfileobj(original, copy)
            else:
                path.symlink_to(entry.link)
        except (OSError, *DAMAGE) as error:
            if isinstance(error, OSError) and error.errno in _FULL_DISK:
                raise
            failed[path] = _cause(error, entry)
            if has_its_folder and entry.link is not None and not os.path.lexists(path) and is_folder(path.parent):
                path.touch()
    return failed


def _cause(error: Exception, entry: UploadedFile) -> str:
    if isinstance(error, FileExistsError | IsADirectoryError | NotADirectoryError):
        return "it is both a file and a folder"
    if entry.link is not None:
        return "it is a link that cannot be made"
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else "it is damaged"
