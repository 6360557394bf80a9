"""What the commands of `arena tournament` share: playing one to its end, and showing how it stands."""

from pathlib import Path

from arena.cli.calling import call, local_home, server
from arena.cli.display.output import activity, command, print_json, progress_bar, say, show_warnings, tell
from arena.cli.display.tournament_report import print_audience, print_broken, print_report, stage
from arena.cli.options import (
    naming_the_sandbox_flag,
)
from arena.cli.waiting import watched
from arena.records.errors import ArenaError, PlatformError
from arena.records.program import DEFAULT_SANDBOX, SandboxKind
from arena.records.text import counted
from arena.sandbox import sandbox_class
from arena.service.cluster.pool_choice import open_pool
from arena.service.home import Home
from arena.service.scheduling.scheduler import Scheduler
from arena.service.tournaments import actions, reports
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.views import TournamentView
from arena.workers.pool import Pool


def save_csv(path: Path, text: str) -> None:
    path.write_bytes(text.encode())
    tell(f"Saved the standings to {path}.")


def entries_pool(sandbox: SandboxKind, workers: int | None) -> Pool | None:
    """None after `arena login`, as a server plays its own tournaments."""
    if server():
        return None
    if not sandbox_class(sandbox).isolates:
        tell("With --sandbox none, every entry runs with all your rights and no limit on memory.", "yellow")
    with naming_the_sandbox_flag(), activity("Checking the sandbox"):
        return open_pool(local_home(), sandbox, workers)


def play_out(
    pool: Pool | None, tournament: TournamentView, sandbox: SandboxKind, csv: Path | None, as_json: bool
) -> None:
    """With no `pool`, it is only followed."""
    show_warnings()
    options = [*(["--sandbox", sandbox] if sandbox != DEFAULT_SANDBOX else []), *(["--csv", csv] if csv else [])]
    go_on = command("tournament", "resume", tournament.name, *options)
    try:
        if pool:
            _play(local_home(), pool, tournament)
        else:
            follow(tournament.name)
    except KeyboardInterrupt:
        tell(f"Stopped, and nothing is lost. Go on with: {go_on}" if pool else "The server plays on.")
        raise
    end = call(actions.show_tournament, tournament.name)
    if end.state == "stalled":
        raise PlatformError(f"{end.name} is stalled, and no entry is charged. {end.reason}\nTry again with: {go_on}")
    if end.state == "cancelled":
        raise ArenaError(f"{end.name} is cancelled. {end.reason}")
    show_report(end.name, csv, as_json, spoil=False)
    if end.broken == end.entries:
        raise ArenaError("Every entry is broken, so nothing was played.")


def follow(name: str) -> None:
    """Wait until a tournament that is played elsewhere has ended or stalled."""

    def still(now: TournamentView) -> str | None:
        played = f"{stage(now)}: {counted(now.matches_played, 'match', 'matches')} played"
        return None if now.ended_at or now.state == "stalled" else played

    watched(lambda: call(actions.show_tournament, name), still, f"{name} is played even if you stop waiting.")


def _play(home: Home, pool: Pool, tournament: TournamentView) -> None:
    with progress_bar() as bar:
        task = bar.add_task(stage(tournament), total=None)

        def show_progress() -> None:
            if not bar.disable:
                now = reports.tournament_progress(home, tournament.name)
                bar.update(task, description=stage(now), completed=now.matches_played, total=now.matches_planned)

        Scheduler(home, pool, [TournamentPlay(tournament.id)]).run(on_step=show_progress)


def show_report(name: str, csv: Path | None, as_json: bool, spoil: bool = True) -> None:
    """Without `spoil`, held results are kept off the terminal, which the room may be able to see."""
    report = call(actions.show_tournament, name)
    if as_json:
        print_json(report)
    elif report.held and not spoil:
        print_broken(report)
        print_audience(report)
        say(f"See them yourself with: {command('tournament', 'show', report.name)}", "dim")
    else:
        print_report(report)
    if csv:
        save_csv(csv, reports.standings_csv(report.standings))
