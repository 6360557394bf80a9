"""`arena ladder run` and `arena ladder close`: the commands that play."""

from collections.abc import Sequence
from typing import Annotated

import typer

from arena.cli.calling import call, local_home, only_here, server
from arena.cli.commands.leaderboard import ladder_title
from arena.cli.display.output import JsonFlag, activity, command, print_json, progress_bar, say, show_warnings, tell
from arena.cli.display.reports import print_standings
from arena.cli.options import SandboxOption, WorkersOption, naming_the_sandbox_flag
from arena.cli.reading import ladder_named, standings_of
from arena.cli.waiting import watched
from arena.records.errors import ArenaError, PlatformError
from arena.records.program import DEFAULT_SANDBOX, SandboxKind
from arena.records.text import counted
from arena.sandbox import sandbox_class
from arena.service.access import ORGANISER
from arena.service.cluster.pool_choice import open_pool
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.ladders.final_text import time_left_text
from arena.service.reports.actions import show_status
from arena.service.reports.leaderboard import leaderboard
from arena.service.scheduling.agendas import Agenda, Challenges, Forever, LadderPlay, Requests
from arena.service.scheduling.scheduler import Scheduler
from arena.service.views import LadderView
from arena.workers.pool import Pool


def run(
    matches: Annotated[int | None, typer.Option(min=1, help="Stop after this many matches. By default, never.")] = None,
    ladder: Annotated[
        str | None, typer.Option(metavar="NAME", help="Play only this ladder. By default, all in turn.")
    ] = None,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Validate what is waiting, and play rated matches. Stop it at any time: nothing is lost."""
    home = only_here("ladder", "run", instead="A server plays its ladders by itself.")
    chosen = [ladders.get_ladder(home, ladder)] if ladder else ladders.list_ladders(home, ORGANISER)
    if all(each.state == "closed" for each in chosen):
        raise ArenaError(f"The ladder {chosen[0].name!r} is closed." if len(chosen) == 1 else "All ladders are closed.")
    pool = _open_pool(home, sandbox, workers)
    play = LadderPlay(home.settings, chosen[0].name if ladder else None, matches)
    if matches is None:
        tell(f"Playing up to {counted(pool.capacity, 'match', 'matches')} at once. Press Ctrl-C to stop.")
    agendas = [Requests(), Challenges(), play, *([] if matches else [Forever()])]
    try:
        play_with_progress(home, pool, play, matches, agendas)
    except KeyboardInterrupt:
        tell(f"Stopped after {counted(play.played, 'match', 'matches')}. Unfinished ones will be played next time.")
        raise
    if as_json:
        print_json({"matches": play.played})
    else:
        for before in chosen:
            if (after := ladders.get_ladder(home, before.name)).matches > before.matches:
                print_standings(leaderboard(home, after.name).items, ladder_title(after))
    if matches and play.played < matches:
        _require_none_abandoned(play)
    if not play.played:
        raise ArenaError(f"No bot is waiting to play. Add one with: {command('submit', 'BOT')}")
    if matches and play.played < matches:
        tell(f"Stopped after {counted(play.played, 'match', 'matches')}, as no bot is left to play.", "yellow")


def close(
    name: Annotated[str, typer.Argument(help="The ladder's name.")],
    min_matches: Annotated[
        int, typer.Option(help="Matches that each finalist must play. With 0 there is no final.")
    ] = ladders.DEFAULT_MIN_MATCHES,
    wait: Annotated[bool, typer.Option(help="Play those matches now, or leave them to a running scheduler.")] = True,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """End a season: lock the entries, play a final among one bot of each owner, and freeze the standings."""
    ladder = call(ladders.close_ladder, name, min_matches)
    if ladder.state == "closing" and wait and not server():
        ladder = _play_closing(ladder, sandbox, workers)
    elif ladder.state == "closing":
        _announce(ladder, call(show_status).capacity)
        ladder = _watch_closing(name) if wait else ladder
    if as_json:
        print_json(ladder)
    elif ladder.state == "closed":
        print_standings(standings_of(name), ladder_title(ladder))
    else:
        follow = command("leaderboard", "--ladder", ladder.name)
        say(f"{ladder.name} closes as the arena's server plays on. Follow it with: {follow}")


def _announce(ladder: LadderView, workers: int) -> None:
    tell(f"The entries of {ladder.name} are locked.")
    if final := ladder.final:
        tell(
            f"Its final has {counted(final.bots, 'bot')}, one for each owner. Each plays at least "
            f"{counted(ladder.min_matches, 'match', 'matches')}, and there are at most {final.most_matches:,} in all. "
            f"That may take {time_left_text(final, workers)} with {counted(max(1, workers), 'worker')}."
        )
        if not final.begun:
            tell("It begins once the last uploads and matches are done.")


def _watch_closing(name: str) -> LadderView:
    def stage(now: LadderView) -> str | None:
        return ladder_title(now) if now.state == "closing" else None

    return watched(lambda: ladder_named(name), stage, f"{name} will close even if you stop waiting.")


def _play_closing(ladder: LadderView, sandbox: SandboxKind, workers: int | None) -> LadderView:
    home, name = local_home(), ladder.name
    pool, play = _open_pool(home, sandbox, workers), LadderPlay(home.settings, name)
    _announce(ladder, pool.capacity)
    most = ladder.final.most_matches - ladder.final.played if ladder.final else None
    play_with_progress(home, pool, play, most, [Requests(), play])
    if (ladder := ladder_named(name)).state == "closing":
        _require_none_abandoned(play)
    return ladder


def play_with_progress(home: Home, pool: Pool, play: LadderPlay, total: int | None, agendas: Sequence[Agenda]) -> None:
    show_warnings()
    with progress_bar() as bar:
        task = bar.add_task("Matches", total=total)

        def show() -> None:
            bar.update(task, completed=play.played, total=total and max(total, play.played))

        Scheduler(home, pool, agendas).run(on_step=show)


def _open_pool(home: Home, sandbox: SandboxKind, workers: int | None) -> Pool:
    if not sandbox_class(sandbox).isolates:
        tell("With --sandbox none, every submitted bot runs with all your rights and no limit on memory.", "yellow")
    with naming_the_sandbox_flag(), activity("Checking the sandbox"):
        return open_pool(home, sandbox, workers)


def _require_none_abandoned(play: LadderPlay) -> None:
    if play.abandoned:
        raise PlatformError(
            "Play stopped, as its matches kept being void. Put right the cause above, and run it again."
        )
