"""Options that several commands share."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.records.errors import ArenaError, DockerUnavailableError
from arena.records.limits import Limits
from arena.records.program import SandboxKind
from arena.service.settings import checked

SandboxOption = Annotated[
    SandboxKind,
    typer.Option("--sandbox", help="Where bots run. `none` does not confine them, so use it only for your own bots."),
]
LadderOption = Annotated[
    str | None, typer.Option("--ladder", metavar="NAME", help="The ladder to use, if not the default one.")
]
LimitOption = Annotated[
    list[str] | None,
    typer.Option("--limit", metavar="KEY=VALUE", help=f"Change a limit: {', '.join(Limits.model_fields)}."),
]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", min=1, max=1_024, help="Matches at once. By default, as many as fit.")
]


def changed_limits(settings: Sequence[str] | None) -> dict[str, Any]:
    """The limits that `--limit` names."""
    values = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise ArenaError(f"Write --limit as KEY=VALUE, such as move_ms=500, not {setting!r}.")
        values[key.strip().replace("-", "_")] = value.strip()
    return checked(Limits, values).model_dump(exclude_unset=True)


def require_writable(path: Path | None, flag: str) -> None:
    """Found out now, and not after hours of play."""
    if path and (path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK)):
        raise ArenaError(f"{flag} needs a file that can be written, in a folder that exists, and {path} is not one.")


@contextmanager
def naming_the_sandbox_flag() -> Iterator[None]:
    """For a command that has `--sandbox`."""
    try:
        yield
    except DockerUnavailableError as error:
        raise DockerUnavailableError(
            f"{error}\nBots that you trust, such as your own, can run without Docker: add --sandbox none."
        ) from error
