"""Turns what one student sent into one bot: reports are set aside, and an inner archive is opened."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.clutter import without_clutter
from arena.sandbox.bundles.sources import Source, open_source
from arena.sandbox.settings import MB, SandboxSettings

ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tar.xz")
REPORTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx")
_CODE = (".py", "bot.toml", "dockerfile")
_HIDDEN = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Gathered:
    source: Path
    files: list[str]
    set_aside: list[str]


def contents(folder: Path) -> list[Path]:
    """All but what is hidden."""
    return sorted(path for path in folder.iterdir() if path.name[0] != "." and path.name.lower() not in _HIDDEN)


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVES) and path.is_file() and not path.is_symlink()


def is_folder(path: Path) -> bool:
    """A link is never followed: a student could point it at a file of the server's."""
    return path.is_dir() and not path.is_symlink()


def extract(archive: Path, folder: Path, settings: SandboxSettings, most_mb: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with open_source(archive, folder.parent, settings) as source:
        _copy_out(source, folder, most_mb)


def gather(sent: Mapping[str, Path], folder: Path, settings: SandboxSettings) -> Gathered:
    """`sent` holds files and folders by their own names. They are copied into the new `folder` if need be."""
    set_aside = [name for name in sent if name.lower().endswith(REPORTS)]
    kept = {name: path for name, path in sent.items() if name not in set_aside}
    shown = [name for name in kept if name[0] != "."]
    if not shown:
        raise SubmissionError(f"There is no bot in it{', only ' + ', '.join(set_aside) if set_aside else ''}.")
    if len(shown) == 1 and is_archive(kept[shown[0]]):
        return Gathered(kept[shown[0]], shown, set_aside)
    folder.mkdir(parents=True)
    # An archive without code is the bot's data, such as its weights, and stays as it is.
    opened = [name for name, path in kept.items() if is_archive(path) and _holds_code(path, folder, settings)]
    if len(opened) > 1:
        raise SubmissionError(f"It holds more than one archive with code ({', '.join(opened)}). Enter the right one.")
    for name in opened:
        _open_into(kept.pop(name), folder, settings)
    for name, path in kept.items():
        _copy(path, folder / name, settings)
    return Gathered(folder, shown, set_aside)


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


def _copy_out(source: Source, folder: Path, most_mb: int) -> None:
    entries = [source.entries[path] for path in without_clutter(source.entries)]
    files = [entry for entry in entries if entry.link is None]
    if (size := sum(entry.size for entry in files)) > most_mb * MB:
        raise SubmissionError(f"It unpacks to {size / MB:,.1f} MB, and there is room for {most_mb:,} MB.")
    source.prepare(files)
    try:
        # The folders come first and the links last, so that nothing is ever written through a link.
        for entry in entries:
            (folder / entry.path).parent.mkdir(parents=True, exist_ok=True)
        for entry in files:
            with source.open(entry) as original, (folder / entry.path).open("wb") as copy:
                shutil.copyfileobj(original, copy)
        for entry in entries:
            if entry.link:
                (folder / entry.path).symlink_to(entry.link)
    except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        raise SubmissionError(f"{entry.path} is both a file and a folder.") from error
