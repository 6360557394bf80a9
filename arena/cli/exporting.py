"""What the `export` of a tournament and of an assignment share."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel

from arena.cli.calling import call
from arena.cli.display.output import print_json, tell
from arena.cli.display.sheet_report import tell_sheet
from arena.cli.options import require_writable
from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.tournaments.actions import list_reports
from arena.service.tournaments.marks.gradebook import fill_sheet_file

CsvOption = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Save the CSV here.")]
SheetOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Export a copy of this course site's sheet, with the marks.")
]
ColumnOption = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet's column for the marks.")]
AcceptOption = Annotated[
    list[str] | None,
    typer.Option(metavar="ROW|all", help="Write this row of the sheet, which needed a decision. May be repeated."),
]
ReportsOption = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Save a short report for each entrant here.")
]


@dataclass(frozen=True)
class Export:
    csv: Path | None
    sheet: Path | None
    column: str | None
    accept: list[str] | None
    heading: list[str] | None
    reports: Path | None
    as_json: bool

    def __post_init__(self) -> None:
        require_writable(self.csv, "--csv")
        if (self.column or self.accept or self.heading) and not self.sheet:
            raise ArenaError("--column, --accept and --heading are about a --sheet. Give that too.")

    def write(self, name: str, what: str, rows: Sequence[BaseModel], as_csv: str) -> None:
        """The filled sheet if one was given, and otherwise `rows`, which `what` names."""
        filled = call(fill_sheet_file, name, self.sheet, self.column, self.accept, self.heading) if self.sheet else None
        if self.reports:
            _save_reports(name, self.reports)
        data = filled.data if filled else as_csv.encode()
        if self.csv:
            self.csv.write_bytes(data)
            tell(f"Saved the {'sheet' if filled else what} to {self.csv}.")
        if self.as_json:
            print_json(filled.report if filled else rows)
        elif not self.csv and (filled or not self.reports):
            sys.stdout.buffer.write(data)
        if filled:
            tell_sheet(filled.report)


def _save_reports(name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file_name, text in (texts := call(list_reports, name)).items():
        (folder / Path(file_name).name).write_text(text, encoding="utf-8")
    tell(f"Saved {counted(len(texts), 'report')} in {folder}.")
