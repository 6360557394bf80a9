"""`arena matches`."""

from typing import Annotated, Literal

import typer

from arena.cli.display.output import JsonFlag, print_json, print_table, say
from arena.cli.reading import latest_matches
from arena.service.views import MatchFilter, MatchView

_ROWS_IN_A_TABLE = 30


def matches(
    ladder: Annotated[str | None, typer.Option(metavar="NAME", help="List only this ladder's matches.")] = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="List only this bot's matches.")] = None,
    purpose: Annotated[
        Literal["ladder", "tournament", "challenge", "validation"] | None,
        typer.Option(help="List only this kind of match. Validation matches are otherwise left out."),
    ] = None,
    faults: Annotated[bool, typer.Option("--faults", help="List only matches that ended in a fault.")] = False,
    last: Annotated[
        int | None,
        typer.Option(min=1, help=f"List only the latest N. By default, {_ROWS_IN_A_TABLE}, or all with --json."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List finished matches, oldest first."""
    chosen = MatchFilter(ladder=ladder, bot=bot, purpose=purpose, faulted=faults)
    if as_json:
        print_json(latest_matches(chosen, last))
        return
    rows = last or _ROWS_IN_A_TABLE
    found = latest_matches(chosen, rows + 1)
    if not found:
        say("No finished match fits." if chosen != MatchFilter() else "No match has finished yet.")
        return
    print_table([">Match", "Finished", "In", "Result"], map(_cells, found[-rows:]))
    if len(found) > rows:
        say(f"These are the latest {rows}. For more, use --last.", "dim")


def _cells(match: MatchView) -> list[object]:
    where = match.ladder if match.purpose == "ladder" else match.purpose
    result = _result(match) + (" (annulled)" if match.annulled else "")
    return [match.id, f"{match.finished_at.astimezone():%Y-%m-%d %H:%M}", where, result]


def _result(match: MatchView) -> str:
    for fault in match.faults:
        others = [name for index, name in enumerate(match.bots) if index != fault.bot]
        return f"{match.bots[fault.bot]} lost by {fault.verdict.replace('_', ' ')} to {', '.join(others)}"
    ranked = sorted(zip(match.bots, match.points, strict=True), key=lambda result: -result[1])
    return ", ".join(f"{name} {points}" for name, points in ranked)
