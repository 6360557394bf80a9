"""`arena tournament`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.calling import call, page_url
from arena.cli.commands.tournament_play import entries_pool, follow, play_out, show_report
from arena.cli.commands.tournament_results import TournamentName, delete, export, marks, publish, release
from arena.cli.display.course import print_found, tell_found
from arena.cli.display.output import JsonFlag, activity, command, print_json, say, tell
from arena.cli.display.tournament_report import print_tournaments
from arena.cli.options import (
    LimitOption,
    SandboxOption,
    WorkersOption,
    changed_limits,
    require_writable,
)
from arena.cli.questions import YesFlag, ask_first
from arena.cli.reading import ladder_named
from arena.cli.rule_options import RulesOption, SetOption, resolve_rules
from arena.records.errors import ArenaError
from arena.records.program import DEFAULT_SANDBOX, SandboxKind
from arena.service.authoring.sources import local_source
from arena.service.bots.house import HOUSE_BOTS
from arena.service.course.unpacking import is_archive
from arena.service.settings import checked
from arena.service.tournaments import actions
from arena.service.tournaments.plan import FormatName, TournamentRequest
from arena.service.tournaments.views import TournamentView
from arena.workers.pool import Pool

app = typer.Typer(help="Run, resume and export tournaments.")

_Wait = Annotated[bool, typer.Option(help="Wait for the end, or leave it to `arena serve`.")]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show who was found, and who sent nothing.")]
SiteOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Whose download it is: canvas, moodle, gradescope, blackboard, brightspace, github or none.",
    ),
]
_CsvFile = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Also save the standings as CSV.")]


@app.command()
def run(
    entries: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="DOWNLOAD | BOT",
            help="One folder or zip of submissions, such as a course site's download, or bots: files, folders, "
            "examples or submitted ones. By default, the ladder's leaderboard.",
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The tournament's name. By default, that of the folder or the format.")
    ] = None,
    layout: Annotated[FormatName, typer.Option("--format", help="Who plays whom.")] = "round-robin",
    ladder: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use this ladder's rules, limits and ranking.")
    ] = None,
    top: Annotated[int | None, typer.Option(help="Enter only this many of the ladder's best.")] = None,
    all_bots: Annotated[
        bool, typer.Option("--all-bots", help="Enter all of an owner's bots from the ladder, and not just one.")
    ] = False,
    matches: Annotated[
        int | None,
        typer.Option(
            help="The number of matches: at least this many for each entry in a round robin, at most this many in a "
            "gauntlet, and this many at each table in a Swiss or a knockout."
        ),
    ] = None,
    rounds: Annotated[int | None, typer.Option(help="The number of rounds in a Swiss tournament.")] = None,
    precision: Annotated[
        float | None, typer.Option(help="Play a gauntlet until scores are known to within this many points a deal.")
    ] = None,
    reference: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="An opponent in a gauntlet. May be repeated.")
    ] = None,
    rules: RulesOption = None,
    settings: SetOption = None,
    deals: Annotated[int | None, typer.Option(help="Deals in each leg.")] = None,
    mirror: Annotated[
        bool | None, typer.Option(help="Play the deals from every seat, as is usual, or only once.")
    ] = None,
    limit: LimitOption = None,
    seed: Annotated[str | None, typer.Option(help="Secret text. The same seed deals the same cards.")] = None,
    mark: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=MARK", help="A rule of the marking scheme, such as `1.5=60`. May be repeated."),
    ] = None,
    hold: Annotated[bool, typer.Option("--hold", help="Keep the results back until they are presented.")] = False,
    site: SiteOption = None,
    dry_run: _DryRun = False,
    wait: _Wait = True,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    csv: _CsvFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Start a tournament and play it to the end. Broken entries are reported and left out."""
    require_writable(csv, "--csv")
    if csv and not wait:
        raise ArenaError("With --no-wait there are no standings yet for --csv. Export them later.")
    download = _download(entries or [])
    files, bots = ([], []) if download else files_and_names(entries or [])
    reference_files, references = files_and_names(reference or [], as_names=HOUSE_BOTS)
    base = ladder_named(ladder).rules if ladder or not entries else None
    wishes: dict[str, object] = {
        "name": name,
        "format": layout,
        "ladder": ladder,
        "bots": bots,
        "references": references,
    }
    field = {"top": top, "all_bots": all_bots}
    terms = {"rules": resolve_rules(rules, settings, base=base), "deals": deals, "mirror": mirror, "seed": seed}
    length = {"matches": matches, "rounds": rounds, "precision": precision, "marks": mark or [], "hold": hold}
    request = checked(
        TournamentRequest, {**wishes, **field, **terms, **length, "limits": changed_limits(limit), "site": site}
    )
    # The pool comes first, so that nothing is stored if nothing could play it.
    pool = entries_pool(sandbox, workers) if wait and not dry_run else None
    with activity("Reading the entries"):
        started = call(actions.start_tournament, request, files, reference_files, download, dry_run)
    tournament, found = started.tournament, started.found
    if not (entries or ladder):
        tell(f"The entries come from the ladder {tournament.ladder}. To take another's, give --ladder.")
    if dry_run:
        (print_json if as_json else print_found)(found)
        return
    if download:
        tell_found(found)
    _play_or_leave(wait, pool, tournament, sandbox, csv, as_json)


@app.command()
def add(
    name: TournamentName,
    entry: Annotated[str, typer.Argument(help="A bot's file or folder, a submitted bot, or a newer download.")],
    who: Annotated[
        str | None, typer.Option("--for", metavar="NAME", help="The student, team or entry that this bot is for.")
    ] = None,
    late: Annotated[bool, typer.Option("--late", help="Count it as late.")] = False,
    site: SiteOption = None,
    dry_run: _DryRun = False,
    yes: YesFlag = False,
    wait: _Wait = True,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Grade late or corrected entries on the deals of a finished gauntlet. No other result changes."""
    files, bots = files_and_names([entry])
    file, bot = (files[0], None) if files else (None, bots[0])
    with activity("Reading the entries"):
        found = call(actions.add_entries, name, file, bot, who, site=site, late=late, dry_run=True)
    if not as_json:
        print_found(found)
    if dry_run:
        if as_json:
            print_json(found)
        return
    if replaced := [each.bot for each in found.entries if each.action == "replace"]:
        ask_first(f"Replace the {'results' if replaced[1:] else 'result'} of {', '.join(replaced)}?", yes)
    pool = entries_pool(sandbox, workers) if wait else None
    call(actions.add_entries, name, file, bot, who, site=site, late=late)
    _play_or_leave(wait, pool, call(actions.show_tournament, name), sandbox, None, as_json)


@app.command()
def resume(
    name: TournamentName,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    csv: _CsvFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Play a stopped or stalled tournament on, or give a gauntlet's borderline entries more matches."""
    require_writable(csv, "--csv")
    tournament = call(actions.resume_tournament, name)
    if tournament.ended_at:
        show_report(name, csv, as_json, spoil=False)
        tell(f"{tournament.name} has no more matches to play.")
    else:
        play_out(entries_pool(sandbox, workers), tournament, sandbox, csv, as_json)


@app.command("list")
def list_tournaments(as_json: JsonFlag = False) -> None:
    """List the tournaments, newest first."""
    tournaments = call(actions.list_tournaments)
    if as_json:
        print_json(tournaments)
    elif tournaments:
        print_tournaments(tournaments)
    else:
        say(f"There are no tournaments yet. Start one with: {command('tournament', 'run', 'FOLDER')}")


@app.command()
def show(
    name: TournamentName,
    wait: Annotated[bool, typer.Option("--follow", help="First wait until it is over.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a tournament's standings and tables, as they stand."""
    if wait:
        follow(name)
    show_report(name, None, as_json)


app.command()(export)


@app.command()
def cancel(name: TournamentName, as_json: JsonFlag = False) -> None:
    """End a tournament for good. Its results so far are kept."""
    tournament = call(actions.cancel_tournament, name)
    if as_json:
        print_json(tournament)
    else:
        say(f"{tournament.name} is cancelled.")


app.command()(marks)
app.command()(publish)
app.command()(release)
app.command()(delete)


def _play_or_leave(
    wait: bool, pool: Pool | None, tournament: TournamentView, sandbox: SandboxKind, csv: Path | None, as_json: bool
) -> None:
    if wait:
        play_out(pool, tournament, sandbox, csv, as_json)
    elif as_json:
        print_json(call(actions.show_tournament, tournament.name))
    elif url := page_url("tournaments", tournament.name):
        say(f"The server plays {tournament.name}. Follow it at {url}")
    elif not tournament.ended_at:
        say(f"{tournament.name} waits for `arena serve`, or: {command('tournament', 'resume', tournament.name)}")


def _download(entries: Sequence[str]) -> Path | None:
    path = Path(entries[0]).expanduser() if len(entries) == 1 and entries[0] else None
    return path if path and (path.is_dir() or is_archive(path.resolve())) else None


def files_and_names(bots: Sequence[str], as_names: Sequence[str] = ()) -> tuple[list[Path], list[str]]:
    files, names = [], []
    for bot in bots:
        if (source := local_source(bot)) and (bot not in as_names or Path(bot).exists()):
            files.append(source)
        elif any(mark in bot for mark in "/\\"):
            raise ArenaError(f"There is no file or folder {bot}.")
        else:
            names.append(bot)
    return files, names
