"""Asks before a command does what cannot be undone."""

import sys
from typing import Annotated

import typer

from arena.cli.display.output import tell
from arena.records.errors import ArenaError

YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]


def ask_first(question: str, yes: bool) -> None:
    """Raises unless the answer is yes."""
    if yes:
        return
    tell(f"{question} [y/N]", "bold")
    answer = sys.stdin.readline() if sys.stdin else ""
    if answer.strip().lower() not in ("y", "yes"):
        raise ArenaError("Nothing was changed." + ("" if answer else " To go ahead without being asked, add --yes."))
