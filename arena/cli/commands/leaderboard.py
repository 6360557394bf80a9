"""`arena leaderboard`."""

import sys
from typing import Annotated

import typer

from arena.cli.display.output import JsonFlag, command, print_json, say
from arena.cli.display.reports import print_standings
from arena.cli.options import LadderOption
from arena.cli.reading import ladder_named, standings_of
from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.reports.standings_csv import standings_csv
from arena.service.views import LadderView


def leaderboard(
    ladder: LadderOption = None,
    season: Annotated[bool, typer.Option("--season", help="Show the season's leaderboard, not its final.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a ladder's standings, best first."""
    if as_csv and as_json:
        raise ArenaError("Choose either --csv or --json.")
    found = ladder_named(ladder)
    standings = standings_of(found.name, season)
    if as_json:
        print_json(standings)
    elif as_csv:
        sys.stdout.buffer.write(standings_csv(standings).encode())
    elif standings:
        print_standings(standings, ladder_title(found, season))
    else:
        say(f"No bot is on {found.name} yet. Add one with: {command('submit', 'BOT', '--ladder', found.name)}")
    for each in [] if as_json or as_csv else found.disqualified:
        say(f"{each.bot} is disqualified: {each.reason}", "yellow")


def ladder_title(ladder: LadderView, season: bool = False) -> str:
    if (final := ladder.final) and final.begun:
        if season:
            return f"{ladder.name}: the season before its final"
        if ladder.state == "closed":
            return f"{ladder.name}: the final, {counted(final.played, 'match', 'matches')}"
        return f"{ladder.name}: the final, {final.played:,} of at most {final.most_matches:,} matches"
    state = {"open": "", "closing": ", closing", "closed": ", final"}[ladder.state]
    return f"{ladder.name}: {counted(ladder.matches, 'match', 'matches')}{state}"
