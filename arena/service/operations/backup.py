"""Saves a live arena to one zip file: a manifest, each table as JSON lines, the stored files and the settings."""

import hashlib
import os
import re
from contextlib import closing
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import BaseModel

from arena.records.base import Digest
from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.actions import Progress, no_progress
from arena.service.bots.stored_files import files_of, removal_lock
from arena.service.home import Home
from arena.service.settings import settings_text
from arena.service.whole_file import whole_file
from arena.store import dump, schema
from arena.store.base import now
from arena.store.bots import Version

FORMAT = 1
MANIFEST = "manifest.json"
SETTINGS = "arena.toml"

# A restored copy that kept these would write to the original's database and take its workers.
_ADDRESS = re.compile(
    r"""\b(database_url|broker_url)(["']?\s*=\s*)(\"\"\".*?\"\"\"|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')""", re.DOTALL
)


class SavedTable(BaseModel):
    rows: int
    last_id: int


class BackupManifest(BaseModel):
    """Every later release must read this, so a change that older backups cannot meet needs a new `FORMAT`."""

    format: int
    release: str
    revision: str
    created_at: datetime
    tables: dict[str, SavedTable]
    files: list[Digest]
    lost_files: list[Digest]

    def rows(self, table: str) -> int:
        return self.tables[table].rows


def back_up(home: Home, destination: Path, progress: Progress = no_progress) -> BackupManifest:
    """The backup shows one moment. `destination` appears whole or not at all, and only its owner can read it."""
    require_arena(home)
    destination = require_place_for_backup(destination)
    with (
        whole_file(destination, ".arena-backup-") as file,
        removal_lock(home),
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as out,
    ):
        return _write(home, out, progress)


def require_place_for_backup(destination: Path) -> Path:
    """Raise unless it is new, empty or an earlier backup. Returns it resolved."""
    if destination.is_dir():
        raise ArenaError(f"{destination} is a folder. Name the file to write, such as {destination / 'arena.zip'}.")
    destination = destination.resolve()
    if destination.exists() and not (destination.is_file() and _is_empty_or_backup(destination)):
        raise ArenaError(f"{destination} is not an earlier backup, so it will not be replaced.")
    if not destination.parent.is_dir():
        raise ArenaError(f"There is no folder {destination.parent}.")
    if not os.access(destination.parent, os.W_OK):
        raise ArenaError(f"You may not write to the folder {destination.parent}.")
    return destination


def _is_empty_or_backup(file: Path) -> bool:
    try:
        with ZipFile(file) as archive:
            return {MANIFEST, "tables/bots.jsonl"} <= set(archive.namelist())
    except BadZipFile:
        return not file.stat().st_size


def require_arena(home: Home) -> None:
    """A scheduled backup that looks in the wrong place must fail, and not save a new, empty arena."""
    if home.database_url or (home.path / "arena.db").exists():
        with closing(home.connect()) as db, db.read() as session:
            if schema.revision_of(session.connection()):
                return
    place = "the database that the settings name" if home.database_url else f"{home.path}. Is ARENA_HOME set?"
    raise ArenaError(f"There is no arena in {place}")


def _write(home: Home, archive: ZipFile, progress: Progress) -> BackupManifest:
    tables, created_at = {}, now()
    with home.db.read() as session:
        connection = session.connection()
        for table in dump.own_tables(connection):
            progress(f"Saving the table {table.name}")
            with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as member:
                rows = dump.write_rows(connection, table, member)
            tables[table.name] = SavedTable(rows=rows, last_id=dump.last_id(connection, table))
        needed = files_of(session, Version.removed_at.is_(None))
    progress(f"Saving {counted(len(needed), 'file')}")
    saved = [digest for digest in sorted(needed) if _add_if_sound(archive, home.blobs.path(digest))]
    if settings := settings_text(home.path / SETTINGS):
        archive.writestr(SETTINGS, _ADDRESS.sub(r'\1\2""', settings))
    manifest = BackupManifest(
        format=FORMAT,
        release=version("president-arena"),
        revision=schema.revisions()[-1],
        created_at=created_at,
        tables=tables,
        files=saved,
        lost_files=sorted(needed.difference(saved)),
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return manifest


def _add_if_sound(archive: ZipFile, path: Path) -> bool:
    """One lost file must not stop all the rest from being saved."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != path.name:
            return False
    archive.write(path, f"files/{path.name}", ZIP_STORED)
    return True
