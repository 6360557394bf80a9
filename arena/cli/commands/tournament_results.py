"""The commands of `arena tournament` that decide what becomes of its results."""

from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.commands.tournament_play import show_report
from arena.cli.display.output import JsonFlag, command, print_json, say, tell
from arena.cli.display.sheet_report import HeadingOption
from arena.cli.display.tournament_report import print_held
from arena.cli.exporting import AcceptOption, ColumnOption, CsvOption, Export, ReportsOption, SheetOption
from arena.cli.questions import YesFlag, ask_first
from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.operations.actions import delete_tournament
from arena.service.operations.removal import left_in_words
from arena.service.tournaments import actions
from arena.service.tournaments.reports import standings_csv

TournamentName = Annotated[str, typer.Argument(metavar="NAME", help="The tournament's name.")]


def marks(
    name: TournamentName,
    rules: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=MARK]...", help="The whole scheme, such as `0=40 1.5=60 thrifty=80 late=-10%`."),
    ] = None,
    late: Annotated[list[str] | None, typer.Option(metavar="ENTRY", help="Count this entry as late.")] = None,
    on_time: Annotated[list[str] | None, typer.Option(metavar="ENTRY", help="Count this entry as on time.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the scheme away.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Set how scores become marks, and show the marks. They are drafts until they are released."""
    if rules and clear:
        raise ArenaError("Give either a scheme or --clear.")
    if rules or clear:
        call(actions.set_marks, name, rules or [])
    for who in [*(late or ()), *(on_time or ())]:
        call(actions.set_late, name, who, who in (late or ()))
    show_report(name, None, as_json)
    if not as_json:
        say(f"Marking scheme: {' '.join(call(actions.marking_scheme, name)) or 'none'}", "dim")


def export(
    name: TournamentName,
    csv: CsvOption = None,
    sheet: SheetOption = None,
    column: ColumnOption = None,
    accept: AcceptOption = None,
    heading: HeadingOption = None,
    reports: ReportsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the standings as CSV, fill the marks into a course site's sheet, or save each entrant's report."""
    wanted = Export(csv, sheet, column, accept, heading, reports, as_json)
    report = call(actions.show_tournament, name)
    if report.state != "finished":
        tell(f"{report.name} is {report.state}, so these standings are not final.", "yellow")
    wanted.write(name, "standings", report.standings, standings_csv(report.standings))


def publish(
    name: TournamentName,
    undo: Annotated[bool, typer.Option("--undo", help="Make it private again.")] = False,
    hold: Annotated[
        bool | None,
        typer.Option(help="Show each result only once it is presented. Otherwise, publishing ends a hold."),
    ] = None,
    names: Annotated[
        bool | None, typer.Option(help="Show the students' names from a course site's files, in place of numbers.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a private or held tournament's scores and matches on the site. Marks and student ids stay private."""
    tournament = call(actions.publish_tournament, name, not undo, hold if undo else bool(hold), names)
    if as_json:
        print_json(tournament)
        return
    say(f"{tournament.name} is {'private: each entrant sees only their own row' if undo else 'published'}.")
    if tournament.held:
        print_held(tournament)
    if tournament.secret_deals and not undo:
        say(f"Its replays stay secret until: {command('tournament', 'release', tournament.name)}")


def release(name: TournamentName, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Let entrants see a gauntlet's replays and their bots' output, which give its deals away, and their marks."""
    name = call(actions.show_tournament, name).name
    ask_first(f"Release the deals of {name}? A late entry could then be written for them.", yes)
    tournament = call(actions.release_deals, name)
    if as_json:
        print_json(tournament)
    else:
        say(f"The deals of {tournament.name} are released.")


def delete(name: TournamentName, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Remove a tournament for good, with its matches, its marks and the files that were handed in to it."""
    tournament = call(actions.show_tournament, name)
    entries = counted(tournament.entries, "entry", "entries")
    ask_first(f"Delete {tournament.name}, with its {entries} and all of its matches? This cannot be undone.", yes)
    left = call(delete_tournament, name)
    if as_json:
        print_json(tournament)
    else:
        say(f"{tournament.name} is deleted.{left_in_words(left)}")
