"""`arena backup` and `arena restore`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli.calling import call, only_here
from arena.cli.display.output import JsonFlag, activity, print_json, say, tell
from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.home import Home
from arena.service.operations.actions import back_up
from arena.service.operations.backup import BackupManifest, require_place_for_backup
from arena.service.operations.restore import restore as restore_from


def backup(
    file: Annotated[Path, typer.Argument(help="The zip file to write.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Save the database, the bots' files and the settings to one file. A server asks for your password again."""
    file = file.expanduser()
    if file.is_file() and not overwrite:
        raise ArenaError(f"{file} exists. Choose another name, or add --overwrite.")
    destination = require_place_for_backup(file)
    with activity("Saving") as progress:
        manifest = call(back_up, destination, progress)
    if as_json:
        print_json({"file": str(file), "bytes": file.stat().st_size, **_summary(manifest)})
    else:
        say(f"Saved {_contents(manifest)} to {file} ({file.stat().st_size / 2**20:,.1f} MB).")
    if manifest.lost_files:
        raise ArenaError(f"The backup is written, but {_losses(manifest)}")


def restore(
    file: Annotated[Path, typer.Argument(help="A file from `arena backup`, of this release or an earlier one.")],
    as_json: JsonFlag = False,
) -> None:
    """Fill a new arena from a backup. It goes into the database that the settings name, SQLite or PostgreSQL."""
    # The shared one would keep the settings from before the backup's were restored.
    home = Home(only_here("restore").path)
    with activity("Restoring"):
        restored = restore_from(home, file.expanduser())
    manifest, settings = restored.manifest, restored.settings
    if as_json:
        print_json({"settings": settings, **_summary(manifest)})
    else:
        say(f"Restored {_contents(manifest)}, as of {manifest.created_at:%Y-%m-%d %H:%M} UTC, to {home.path}.")
        if settings:
            unused = "" if settings.name == "arena.toml" else " They are not in use: copy what you need to arena.toml."
            say(f"The backup's settings are in {settings}.{unused}")
    if manifest.lost_files:
        tell(f"When this backup was made, {_losses(manifest)}", "yellow")


def _summary(manifest: BackupManifest) -> dict[str, Any]:
    return {
        "created_at": manifest.created_at,
        "release": manifest.release,
        "versions": manifest.rows("versions"),
        "matches": manifest.rows("matches"),
        "files": len(manifest.files),
        "lost_files": manifest.lost_files,
    }


def _contents(manifest: BackupManifest) -> str:
    versions, matches = manifest.rows("versions"), manifest.rows("matches")
    return f"{counted(versions, 'bot version')} and {counted(matches, 'match', 'matches')}"


def _losses(manifest: BackupManifest) -> str:
    lost = manifest.lost_files
    return f"the arena had {counted(len(lost), 'missing or damaged file')}, such as files/{lost[0][:2]}/{lost[0]}."
