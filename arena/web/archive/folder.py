"""An archive's folder. What is in it changes only once a whole new archive is ready, and others' files stay."""

import json
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

from arena.records.errors import ArenaError

_LIST = "archive.json"
_KEY = "president_arena_files"
_DRAFT = ".unfinished-archive"
_OWN_NAME = re.compile(r"([a-z0-9-]+/)*[a-z0-9_-]+\.[a-z]+")


@contextmanager
def drafting(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Gives a folder to write to, whose files are put in place if the block ends well.

    The draft is inside `folder`, which may be a mounted volume or a Git checkout, and so cannot be swapped whole.
    """
    earlier, is_new, draft = earlier_files(folder, overwrite), not folder.exists(), folder / _DRAFT
    folder.mkdir(parents=True, exist_ok=True)
    if draft.exists():
        shutil.rmtree(draft)
    draft.mkdir()
    try:
        yield draft
        _put_in_place(draft, folder, earlier)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def unpack(zipped: Path, folder: Path, overwrite: bool) -> None:
    """Only files with names that an archive could have are taken, as the zip may be a server's."""
    with drafting(folder, overwrite) as draft, ZipFile(zipped) as archive:
        archive.extractall(draft, [name for name in archive.namelist() if _OWN_NAME.fullmatch(name) and name != _LIST])


def earlier_files(folder: Path, overwrite: bool) -> set[str]:
    """Raises unless an archive may be written there."""
    if not folder.exists():
        return set()
    if not folder.is_dir():
        raise ArenaError(f"{folder} is a file. Name a folder to write the archive to.")
    if all(entry.name.startswith(".") for entry in folder.iterdir()):
        return set()
    try:
        names = json.loads((folder / _LIST).read_bytes())[_KEY]
        files = {name for name in names if _OWN_NAME.fullmatch(name)}
    except (FileNotFoundError, ValueError, LookupError, TypeError, RecursionError):
        raise ArenaError(f"{folder} has files in it, and is not an archive. Name a new or empty folder.") from None
    if not overwrite:
        raise ArenaError(f"{folder} holds an earlier archive. Choose another folder, or add --overwrite.")
    return files


def _put_in_place(draft: Path, folder: Path, earlier: set[str]) -> None:
    names = {file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file()}
    if taken := sorted(name for name in names - earlier if (folder / name).exists()):
        raise ArenaError(f"{folder / taken[0]} is not the earlier archive's, so it will not be replaced. Move it away.")
    # If this is cut short, the next run still knows every file that is an archive's.
    _write_list(draft, folder, names | earlier)
    for name in sorted(names, key=lambda name: name == "index.html"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(folder / name)
    for name in earlier - names:
        (folder / name).unlink(missing_ok=True)
    _write_list(draft, folder, names)


def _write_list(draft: Path, folder: Path, names: Collection[str]) -> None:
    (draft / _LIST).write_text(json.dumps({_KEY: sorted(names)}, indent=0), encoding="utf-8")
    (draft / _LIST).replace(folder / _LIST)
