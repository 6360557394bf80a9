"""Fills an empty arena from a backup of this or any earlier release, on either database."""

import errno
import hashlib
import json
import shutil
import zlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from sqlalchemy import Connection, text
from sqlalchemy.exc import StatementError

from arena.records.errors import ArenaError
from arena.service.home import Home
from arena.service.operations.backup import FORMAT, MANIFEST, SETTINGS, BackupManifest
from arena.store import dump, schema

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, StatementError),
    *(KeyError, TypeError, ValueError, OverflowError, RecursionError),
)
# Room for the digests of 200,000 files.
_LONGEST_MANIFEST = 16 * 1024 * 1024
_LONGEST_SETTINGS = 1024 * 1024
_MOST_TABLES_AND_LISTS = 1_000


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
                _check_packing(archive, backup)
                manifest = _manifest(archive)
                settings = _read(archive, SETTINGS, _LONGEST_SETTINGS) if SETTINGS in archive.namelist() else None
                with closing(home.connect()) as db, db.write() as session:
                    _clear_unused_arena(session.connection())
                    _load_tables(session.connection(), archive, manifest)
                    for digest in manifest.files:
                        _load_file(home, archive, digest)
        except (OSError, *_DAMAGE) as error:
            if isinstance(error, OSError) and error.errno != errno.EINVAL:  # How a seek to a false offset fails.
                raise
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise ArenaError(f"{backup} is not a backup of an arena, or is damaged ({cause[:200]}).") from error
    return Restored(manifest, _place_settings(home, settings) if settings else None)


def _check_packing(archive: ZipFile, backup: Path) -> None:
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise ArenaError(f"{backup} has a password. Unpack it, and zip its files again without one.")
        # Python unpacks the other kinds with no limit on memory.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError("it is compressed in another way than Deflate")


def _read(archive: ZipFile, name: str, longest: int) -> bytes:
    with archive.open(name) as member:
        data = member.read(longest + 1)
    if len(data) > longest:
        raise ValueError(f"{name} is too long")
    return data


def _manifest(archive: ZipFile) -> BackupManifest:
    data = _read(archive, MANIFEST, _LONGEST_MANIFEST)
    if data.count(b"[") + data.count(b"{") > _MOST_TABLES_AND_LISTS or data.count(b",") > _LONGEST_MANIFEST // 64:
        raise ValueError(f"{MANIFEST} holds more than any arena could")
    values = json.loads(data)
    if values["format"] > FORMAT or values["revision"] not in schema.revisions():
        release = str(values["release"])[:40]
        raise ArenaError(f"This backup was made by a newer President Arena ({release}). Please upgrade.")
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
