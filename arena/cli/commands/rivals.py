"""`arena rivals`."""

from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.output import JsonFlag, command, print_json, print_table, say
from arena.cli.display.reports import MARGIN_HEADINGS, margin_cells
from arena.service.reports import history


def rivals(
    bot: Annotated[str, typer.Argument(metavar="NAME", help="A submitted bot.")],
    version: Annotated[int | None, typer.Option(min=1, help="By default, the one that played last.")] = None,
    ladder: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, the one on which it played last.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show who beats a bot: its margin against each opponent in its latest rated matches, the hardest first."""
    found = call(history.rivals, bot, ladder, version)
    if as_json:
        print_json(found)
    elif not found.rivals:
        which, where = f" v{version}" if version else "", f" on {ladder}" if ladder else ""
        say(f"{found.bot}{which} has played no rated match{where}.")
    else:
        say(f"The points a deal of {found.bot} v{found.version} on {found.ladder}, less each opponent's:", "bold")
        rows = [
            [each.opponent, f"{each.wins}-{each.draws}-{each.losses}", *margin_cells(each.margin, each.radius)]
            for each in found.rivals
        ]
        print_table(["Opponent", ">Won-drawn-lost", *MARGIN_HEADINGS], rows)
        if hardest := next((each.opponent for each in found.rivals if each.losses), None):
            chosen = ("--bot", found.bot, "--version", found.version, "--ladder", found.ladder, "--opponent", hardest)
            say(f"Find out why: {command('matches', *chosen, '--lost', '--review')}")
