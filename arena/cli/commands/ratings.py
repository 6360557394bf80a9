"""`arena ratings`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.output import JsonFlag, activity, print_json, say, tell
from arena.records.text import counted
from arena.service.scheduling import actions
from arena.service.scheduling.rebuilding import Rebuilt

app = typer.Typer(help="Rebuild ratings and annul matches.")

OneLadder = Annotated[
    str | None, typer.Option("--ladder", metavar="NAME", help="Use only this ladder. By default, all.")
]


@app.command()
def rebuild(
    ladder: OneLadder = None,
    check: Annotated[bool, typer.Option("--check", help="Change nothing, and fail if a rating differs.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Work out the ratings again from the results, in their recorded order."""
    with activity("Rating every match") as progress:
        rebuilt = call(actions.rebuild_ratings, ladder, check, progress)
    if as_json:
        print_json(rebuilt)
    else:
        _print(rebuilt, "differed" if check else "changed")
    if check and any(each.changed for each in rebuilt):
        tell("Error: the stored ratings are not the ones that the results give.")
        raise typer.Exit(1)


@app.command()
def annul(
    bot: Annotated[str | None, typer.Argument(help="Annul every ladder match of this bot.")] = None,
    match: Annotated[list[int] | None, typer.Option(metavar="ID", help="Annul this match. May be repeated.")] = None,
    ladder: OneLadder = None,
    undo: Annotated[bool, typer.Option("--undo", help="Count the annulled matches again.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Take matches out of the ratings, and work the ratings out again. The results and replays are kept."""
    with activity("Rating every match") as progress:
        annulment = call(actions.annul, bot, tuple(match or ()), ladder, undo, progress)
    if as_json:
        print_json(annulment)
    else:
        say(f"{'Restored' if undo else 'Annulled'} {counted(annulment.matches, 'match', 'matches')}.")
        _print(annulment.ladders, "changed")


def _print(rebuilt: Sequence[Rebuilt], verb: str) -> None:
    for each in rebuilt:
        result = f"{counted(len(each.changed), 'rating')} {verb}" if each.changed else "the stored ratings are the same"
        say(f"{each.ladder}: rated {counted(each.matches, 'match', 'matches')}; {result}.")
