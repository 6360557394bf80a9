"""Fills an empty arena from a backup of this or any earlier release, on either database."""

import hashlib
import json
import shutil
import zlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from sqlalchemy import Connection, text
from sqlalchemy.exc import StatementError

from arena.records.errors import ArenaError
from arena.service.home import Home
from arena.service.operations.backup import FORMAT, MANIFEST, SETTINGS, BackupManifest
from arena.store import dump, schema

_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, NotImplementedError, StatementError)


@dataclass(frozen=True)
class Restored:
    manifest: BackupManifest
    settings: Path | None
    """Where the backup's settings were put, unless the home already had the same."""


def restore(home: Home, backup: Path) -> Restored:
    """The database is filled in one transaction, so a restore that fails can simply be run again."""
    with backup.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                manifest = _manifest(archive)
                settings = archive.read(SETTINGS) if SETTINGS in archive.namelist() else None
                with closing(home.connect()) as db, db.write() as session:
                    _clear_unused_arena(session.connection())
                    _load_tables(session.connection(), archive, manifest)
                    for digest in manifest.files:
                        _load_file(home, archive, digest)
        except _DAMAGE as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise ArenaError(f"{backup} is not a backup of an arena, or is damaged ({cause}).") from error
    return Restored(manifest, _place_settings(home, settings) if settings else None)


def _manifest(archive: ZipFile) -> BackupManifest:
    values = json.loads(archive.read(MANIFEST))
    if values["format"] > FORMAT or values["revision"] not in schema.revisions():
        raise ArenaError(f"This backup was made by a newer President Arena ({values['release']}). Please upgrade.")
    return BackupManifest.model_validate(values)


def _clear_unused_arena(connection: Connection) -> None:
    """Any command makes the tables and the first ladder, so those alone do not count as use."""
    if schema.revision_of(connection) is None:
        return
    schema.is_current(connection)
    tables = dump.own_tables(connection)
    if used := [table.name for table in tables if dump.row_count(connection, table) > (table.name == "ladders")]:
        raise ArenaError(
            f"This arena is in use (it has {', '.join(sorted(used)[:3])}), and a restore never overwrites. "
            "Point ARENA_HOME at a new folder, or database_url at an empty database."
        )
    for table in reversed(tables):
        table.drop(connection)
    connection.execute(text("DROP TABLE alembic_version"))


def _load_tables(connection: Connection, archive: ZipFile, manifest: BackupManifest) -> None:
    schema.upgrade(connection, manifest.revision)
    tables = [table for table in dump.stored_tables(connection) if table.name in manifest.tables]
    if len(tables) < len(manifest.tables):
        raise ValueError("it has a table that its schema does not")
    for table in tables:
        saved = manifest.tables[table.name]
        with archive.open(f"tables/{table.name}.jsonl") as member:
            if dump.read_rows(connection, table, member) != saved.rows:
                raise ValueError(f"rows of {table.name} are missing")
        dump.continue_ids(connection, table, saved.last_id)
    schema.upgrade(connection)
    # The query planner would otherwise take the full tables for empty ones.
    if connection.dialect.name == "postgresql":
        connection.execute(text("ANALYZE"))


def _load_file(home: Home, archive: ZipFile, digest: str) -> None:
    with home.blobs.scratch() as scratch:
        with archive.open(f"files/{digest}") as member, (scratch / digest).open("w+b") as copy:
            shutil.copyfileobj(member, copy)
            copy.seek(0)
            if hashlib.file_digest(copy, "sha256").hexdigest() != digest:
                raise ValueError(f"the file {digest[:12]} has changed")
        home.blobs.keep(scratch / digest, digest)


def _place_settings(home: Home, settings: bytes) -> Path | None:
    path = home.path / SETTINGS
    if path.exists():
        if path.read_bytes() == settings:
            return None
        path = path.with_name("arena.restored.toml")
    path.write_bytes(settings)
    return path
