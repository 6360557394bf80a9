"""`arena tournament`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.commands.tournament_results import TournamentName, publish, release
from arena.cli.display.output import JsonFlag, activity, command, print_json, progress_bar, say, show_warnings, tell
from arena.cli.display.tournament_report import print_report, print_tournaments, stage
from arena.cli.options import (
    LimitOption,
    SandboxOption,
    WorkersOption,
    changed_limits,
    naming_the_sandbox_flag,
    require_writable,
)
from arena.cli.rule_options import RulesOption, SetOption, resolve_rules
from arena.records.errors import ArenaError, PlatformError
from arena.records.program import DEFAULT_SANDBOX, SandboxKind
from arena.sandbox import sandbox_class
from arena.service.authoring.sources import local_source
from arena.service.bots.house import HOUSE_BOTS
from arena.service.cluster.pool_choice import open_pool
from arena.service.home import Home
from arena.service.ladders.ladders import get_ladder
from arena.service.scheduling.scheduler import Scheduler
from arena.service.settings import checked
from arena.service.tournaments import reports
from arena.service.tournaments.agenda import TournamentPlay, cancel_tournament, retry_tournament
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import FormatName, TournamentRequest
from arena.service.tournaments.submissions import in_folder
from arena.service.tournaments.views import TournamentView
from arena.workers.pool import Pool

app = typer.Typer(help="Run, resume and export tournaments.")

_CsvFile = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Also save the standings as CSV.")]


@app.command()
def run(
    entries: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FOLDER | BOT",
            help="One folder of submissions, or bots: files, folders, examples or submitted ones. "
            "By default, the ladder's leaderboard.",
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
    wait: Annotated[bool, typer.Option(help="Play it now, or leave it to `arena serve`.")] = True,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    csv: _CsvFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Start a tournament and play it to the end. Broken entries are reported and left out."""
    home = Home.default()
    require_writable(csv, "--csv")
    if csv and not wait:
        raise ArenaError("With --no-wait there are no standings yet for --csv. Export them later.")
    folder = _folder(entries or [])
    files, bots = (in_folder(folder), []) if folder else _files_and_names(entries or [])
    reference_files, references = _files_and_names(reference or [], as_names=HOUSE_BOTS)
    base = get_ladder(home, ladder).rules if ladder or not entries else None
    wishes = {"name": name, "format": layout, "ladder": ladder, "bots": bots, "top": top, "references": references}
    terms = {"rules": resolve_rules(rules, settings, base=base), "deals": deals, "mirror": mirror, "seed": seed}
    length = {"matches": matches, "rounds": rounds, "precision": precision}
    request = checked(TournamentRequest, {**wishes, **terms, **length, "limits": changed_limits(limit)})
    # The pool comes first, so that nothing is stored if nothing could play it.
    pool = _open_pool(home, sandbox, workers) if wait else None
    with activity("Reading the entries"):
        tournament = create_tournament(home, request, files, reference_files, folder.resolve().name if folder else None)
    if pool:
        _play(home, pool, tournament, sandbox, csv, as_json)
    elif as_json:
        print_json(reports.tournament_report(home, tournament.name))
    else:
        say(f"{tournament.name} waits for `arena serve`, or: {command('tournament', 'resume', tournament.name)}")


@app.command()
def resume(
    name: TournamentName,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    csv: _CsvFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Play a stopped or stalled tournament on from where it was."""
    home = Home.default()
    require_writable(csv, "--csv")
    tournament = retry_tournament(home, name)
    if tournament.ended_at:
        _report(home, name, csv, as_json)
    else:
        _play(home, _open_pool(home, sandbox, workers), tournament, sandbox, csv, as_json)


@app.command("list")
def list_tournaments(as_json: JsonFlag = False) -> None:
    """List the tournaments, newest first."""
    tournaments = reports.list_tournaments(Home.default())
    if as_json:
        print_json(tournaments)
    elif tournaments:
        print_tournaments(tournaments)
    else:
        say(f"There are no tournaments yet. Start one with: {command('tournament', 'run', 'FOLDER')}")


@app.command()
def show(name: TournamentName, as_json: JsonFlag = False) -> None:
    """Show a tournament's standings and tables, as they stand."""
    _report(Home.default(), name, None, as_json)


@app.command()
def export(
    name: TournamentName,
    csv: Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Save the CSV here.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the standings as CSV, with owner, version hash, score, interval and faults, and the broken entries."""
    require_writable(csv, "--csv")
    report = reports.tournament_report(Home.default(), name)
    if report.state != "finished":
        tell(f"{report.name} is {report.state}, so these standings are not final.", "yellow")
    if csv:
        _save_csv(csv, reports.standings_csv(report.standings))
    if as_json:
        print_json(report.standings)
    elif not csv:
        sys.stdout.buffer.write(reports.standings_csv(report.standings).encode())


@app.command()
def cancel(name: TournamentName, as_json: JsonFlag = False) -> None:
    """End a tournament for good. Its results so far are kept."""
    tournament = cancel_tournament(Home.default(), name)
    if as_json:
        print_json(tournament)
    else:
        say(f"{tournament.name} is cancelled.")


app.command()(publish)
app.command()(release)


def _folder(entries: Sequence[str]) -> Path | None:
    if len(entries) == 1 and entries[0] and (path := Path(entries[0]).expanduser()).is_dir():
        return path
    return None


def _files_and_names(bots: Sequence[str], as_names: Sequence[str] = ()) -> tuple[list[Path], list[str]]:
    files, names = [], []
    for bot in bots:
        if (source := local_source(bot)) and (bot not in as_names or Path(bot).exists()):
            files.append(source)
        elif any(mark in bot for mark in "/\\"):
            raise ArenaError(f"There is no file or folder {bot}.")
        else:
            names.append(bot)
    return files, names


def _save_csv(path: Path, text: str) -> None:
    path.write_bytes(text.encode())
    tell(f"Saved the standings to {path}.")


def _open_pool(home: Home, sandbox: SandboxKind, workers: int | None) -> Pool:
    if not sandbox_class(sandbox).isolates:
        tell("With --sandbox none, every entry runs with all your rights and no limit on memory.", "yellow")
    with naming_the_sandbox_flag(), activity("Checking the sandbox"):
        return open_pool(home, sandbox, workers)


def _play(
    home: Home, pool: Pool, tournament: TournamentView, sandbox: SandboxKind, csv: Path | None, as_json: bool
) -> None:
    show_warnings()
    options = [*(["--sandbox", sandbox] if sandbox != DEFAULT_SANDBOX else []), *(["--csv", csv] if csv else [])]
    go_on = command("tournament", "resume", tournament.name, *options)
    try:
        with progress_bar() as bar:
            task = bar.add_task(stage(tournament), total=None)

            def show_progress() -> None:
                if not bar.disable:
                    now = reports.tournament_progress(home, tournament.name)
                    bar.update(task, description=stage(now), completed=now.matches_played, total=now.matches_planned)

            Scheduler(home, pool, [TournamentPlay(tournament.id)]).run(on_step=show_progress)
    except KeyboardInterrupt:
        tell(f"Stopped, and nothing is lost. Go on with: {go_on}")
        raise
    end = reports.tournament_progress(home, tournament.name)
    if end.state == "stalled":
        raise PlatformError(f"{end.name} is stalled, and no entry is charged. {end.reason}\nTry again with: {go_on}")
    if end.state == "cancelled":
        raise ArenaError(f"{end.name} is cancelled. {end.reason}")
    _report(home, end.name, csv, as_json)
    if end.broken == end.entries:
        raise ArenaError("Every entry is broken, so nothing was played.")


def _report(home: Home, name: str, csv: Path | None, as_json: bool) -> None:
    report = reports.tournament_report(home, name)
    if as_json:
        print_json(report)
    else:
        print_report(report)
    if csv:
        _save_csv(csv, reports.standings_csv(report.standings))
