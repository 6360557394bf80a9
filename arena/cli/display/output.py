"""How commands speak. Nothing here reads Rich markup, so users' text stays text."""

import json
import logging
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic_core import to_jsonable_python
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from arena.records.text import printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]

_WIDTH_WHEN_PIPED = 200


def _console(*, stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _WIDTH_WHEN_PIPED
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def say(text: str = "", style: str = "") -> None:
    """Print part of a command's report."""
    _console().print(Text(printable(text), style=style), soft_wrap=True)


def tell(text: str, style: str = "") -> None:
    """Print a remark, a warning or an error on standard error, which `--json` leaves free."""
    _console(stderr=True).print(Text(printable(text), style=style), soft_wrap=True)


def print_json(value: Any) -> None:
    """Print records, dataclasses and plain values as JSON."""
    print(json.dumps(to_jsonable_python(value), indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a table. A column whose heading starts with `>` is aligned to the right."""
    if title:  # Rich would wrap a title of its own to the width of a narrow table.
        say(title, "bold")
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in columns:
        table.add_column(column.lstrip(">"), justify="right" if column.startswith(">") else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    _console().print(table)


def print_filled_columns(columns: Sequence[str], rows: Sequence[Sequence[object]], title: str = "") -> None:
    """Print a table without the columns that are empty in every row."""
    kept = [index for index in range(len(columns)) if any(row[index] not in (None, "") for row in rows)]
    print_table([columns[index] for index in kept], ([row[index] for index in kept] for row in rows), title)


def _can_redraw(console: Console) -> bool:
    """A notebook's `!arena` seems to have a terminal, but its cell cannot erase a line."""
    return console.is_terminal and "JPY_PARENT_PID" not in os.environ


def progress_bar() -> Progress:
    """A bar on standard error, with the time left. It shows only in a terminal."""
    console = _console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not _can_redraw(console),
        speed_estimate_period=300,
    )


@contextmanager
def activity(text: str) -> Iterator[Callable[[str], None]]:
    """A spinner on standard error, in a terminal. The block is given a function that changes its text."""
    console = _console(stderr=True)
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True, disable=not _can_redraw(console)) as spinner:
        task = spinner.add_task(printable(text))
        yield lambda new: spinner.update(task, description=printable(new))


def command(*words: object) -> str:
    """An `arena` command for the user to copy: quoted, and with a path if `arena` is not on theirs."""
    program = ["arena"]
    script = Path(sys.executable).with_name("arena.exe" if os.name == "nt" else "arena")
    found = shutil.which("arena")
    if not (found and (not script.exists() or script.samefile(found))):
        near = script.relative_to(Path.cwd()) if script.parent.is_relative_to(Path.cwd() / ".venv") else script
        program = [str(near)] if script.exists() else [sys.executable, "-m", "arena"]
    line = [*program, *map(str, words)]
    return subprocess.list2cmdline(line) if os.name == "nt" else shlex.join(line)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(self.format(record), "yellow")


def show_warnings() -> None:
    """Print what the service logs as a warning, such as a pause in play, on standard error."""
    logger = logging.getLogger("arena")
    if not logger.handlers:
        logger.addHandler(_Warnings(logging.WARNING))
