"""`arena archive`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.output import JsonFlag, activity, print_json, say, tell
from arena.records.text import counted
from arena.service.tournaments.actions import list_tournaments
from arena.web.archive.action import make_archive
from arena.web.archive.folder import earlier_files, unpack


def archive(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    replays: Annotated[
        int, typer.Option(min=0, max=1_000_000, metavar="N", help="The most replays to include. Finals come first.")
    ] = 200,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier archive in the folder.")] = False,
    members_only: Annotated[
        bool, typer.Option("--members-only", help="On a site for members, include what all of them can see.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write what is public as a site that needs no server. The arena may keep running."""
    folder = folder.expanduser()
    earlier_files(folder, overwrite)
    with activity("Saving") as progress, TemporaryDirectory() as scratch:
        written = call(make_archive, zipped := Path(scratch, "archive.zip"), replays, members_only, progress)
        unpack(zipped, folder, overwrite)
    hidden = [each for each in call(list_tournaments) if each.held or not each.published]
    if names := ", ".join(f"{each.name} ({'held' if each.published else 'private'})" for each in hidden):
        tell(f"What is not public of these tournaments is left out: {names}", "yellow")
    if written.damaged:
        tell(
            f"These matches' replays cannot be read, and are left out: {', '.join(map(str, written.damaged))}", "yellow"
        )
    if as_json:
        counts = {"pages": written.pages, "bytes": written.bytes, "more_replays": written.more_replays}
        print_json({"folder": str(folder), **counts, "replays": written.replays})
        return
    contents = f"{counted(written.pages, 'page')} with {counted(len(written.replays), 'replay')}"
    say(f"Wrote {contents} ({written.bytes / 2**20:,.1f} MB). Open {(folder / 'index.html').absolute().as_uri()}")
    if written.more_replays:
        say(f"The arena has more replays. To include them, give --replays a number above {replays:,}.", "dim")
