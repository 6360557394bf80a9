"""The commands of `arena tournament` that decide what becomes of its results."""

from typing import Annotated

import typer

from arena.cli.display.output import JsonFlag, command, print_json, say
from arena.cli.questions import YesFlag, ask_first
from arena.service.home import Home
from arena.service.tournaments.publishing import publish_tournament, release_deals
from arena.service.tournaments.reports import tournament_progress

TournamentName = Annotated[str, typer.Argument(metavar="NAME", help="The tournament's name.")]


def publish(
    name: TournamentName,
    undo: Annotated[bool, typer.Option("--undo", help="Make it private again.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a private tournament's names, scores and matches on the site. Marks and student ids stay private."""
    tournament = publish_tournament(Home.default(), name, not undo)
    if as_json:
        print_json(tournament)
        return
    say(f"{tournament.name} is {'private: each entrant sees only their own row' if undo else 'published'}.")
    if tournament.secret_deals and not undo:
        say(f"Its replays stay secret until: {command('tournament', 'release', tournament.name)}")


def release(name: TournamentName, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Let entrants see a gauntlet's replays and their bots' output, which give its deals away."""
    home = Home.default()
    name = tournament_progress(home, name).name
    ask_first(f"Release the deals of {name}? A late entry could then be written for them.", yes)
    tournament = release_deals(home, name)
    if as_json:
        print_json(tournament)
    else:
        say(f"The deals of {tournament.name} are released.")
