"""`arena demo`."""

from typing import Annotated

import typer

from arena.cli.calling import only_here
from arena.cli.commands.ladder_run import play_with_progress
from arena.cli.commands.leaderboard import ladder_title
from arena.cli.display.output import JsonFlag, activity, command, print_json, say, tell
from arena.cli.display.reports import print_standings
from arena.cli.options import SandboxOption
from arena.records.errors import PlatformError
from arena.records.program import DEFAULT_SANDBOX, NO_SANDBOX, SandboxKind
from arena.records.text import counted
from arena.sandbox import sandbox_class
from arena.service.authoring.demo import DemoPlay, DemoSandboxError, demo_pool, enter_examples
from arena.service.home import Home
from arena.service.ladders.ladders import get_ladder
from arena.service.reports.leaderboard import leaderboard
from arena.service.reports.matches import list_matches
from arena.service.views import MatchFilter


def demo(
    matches: Annotated[int, typer.Option(min=1, help="How many matches to play.")] = 6,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Submit the example bots and play a short rated ladder among them."""
    home = only_here("demo")
    entered = enter_examples(home)
    play = DemoPlay(home, entered, matches)
    try:
        _play(home, sandbox, play, matches)
    except DemoSandboxError as error:
        tell(f"{error}\nThe example bots are our own, so the demo goes on with --sandbox none.", "yellow")
        _play(home, sandbox := NO_SANDBOX, play, matches)
    latest = list_matches(home, MatchFilter(ladder=entered.ladder, purpose="ladder"), limit=1).items
    if not play.played:
        raise PlatformError(f"No match could be played. See what is wrong with: {command('doctor')}")
    standings = leaderboard(home, entered.ladder).items
    if as_json:
        print_json({"ladder": entered.ladder, "sandbox": sandbox, "match": latest[0].id, "leaderboard": standings})
        return
    print_standings(standings, ladder_title(get_ladder(home, entered.ladder)))
    say(f"\nWatch a replay:   {command('replay', 'watch', latest[0].id)}")
    say(f"Write your own:   {command('new', 'mybot')}")
    say(f"Open the site:    {command('serve')}    (at http://127.0.0.1:8000)")


def _play(home: Home, sandbox: SandboxKind, play: DemoPlay, matches: int) -> None:
    with activity("Preparing the sandbox; the first time takes longest"):
        pool = demo_pool(home, sandbox)
    where = "each in its own container" if sandbox_class(sandbox).isolates else "as plain processes"
    tell(f"Validating the example bots, then playing {counted(matches, 'match', 'matches')}, {where}.")
    play_with_progress(home, pool, play, matches, [play])
