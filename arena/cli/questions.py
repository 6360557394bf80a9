"""Asks before a command does what cannot be undone, and for passwords."""

import getpass
import sys
from contextlib import suppress
from typing import Annotated

import typer

from arena.cli.display.output import tell
from arena.records.errors import ArenaError

YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]


def ask(what: str, *, secret: bool, advice: str) -> str:
    """The answer may be piped in. `advice` is for when there is none."""
    if secret and sys.stdin.isatty():
        with suppress(EOFError):
            return getpass.getpass(f"{what}: ", sys.stderr)
    elif sys.stdin.isatty():
        print(f"{what}: ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline().rstrip("\r\n")):
        raise ArenaError(f"No {what.lower()} was given. {advice}")
    return answer


def ask_first(question: str, yes: bool) -> None:
    """Raises unless the answer is yes."""
    if yes:
        return
    tell(f"{question} [y/N]", "bold")
    answer = sys.stdin.readline() if sys.stdin else ""
    if answer.strip().lower() not in ("y", "yes"):
        raise ArenaError("Nothing was changed." + ("" if answer else " To go ahead without being asked, add --yes."))
