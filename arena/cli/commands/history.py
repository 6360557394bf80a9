"""`arena history`."""

from itertools import islice
from typing import Annotated

import typer

from arena.cli.calling import every
from arena.cli.display.output import JsonFlag, print_json, print_table, say
from arena.service.history import EventView, list_history

_ROWS_IN_A_TABLE = 30


def history(
    search: Annotated[str, typer.Argument(help="Show only rows with this in their actor, action or subject.")] = "",
    last: Annotated[
        int | None,
        typer.Option(min=1, help=f"Show only the latest N. By default, {_ROWS_IN_A_TABLE}, or all with --json."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show who did what, when and to whom, with the old and new values. The oldest comes first."""
    events = every(list_history, search)
    if as_json:
        print_json(list(islice(events, last))[::-1])
    elif found := list(islice(events, last or _ROWS_IN_A_TABLE)):
        print_table(["When", "Who", "Action", "Subject", "Change"], map(_cells, reversed(found)))
        if next(events, None):
            say(f"These are the latest {len(found)}. For more, use --last.", "dim")
    else:
        say("Nothing in the history fits." if search else "Nothing has been done yet.")


def _cells(event: EventView) -> list[object]:
    when = f"{event.at.astimezone():%Y-%m-%d %H:%M}"
    return [when, event.actor or "(at the server)", event.action, event.subject, "\n".join(event.changes)]
