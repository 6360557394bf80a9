"""Tells what was filled into a sheet, and what was not."""

from typing import Annotated

import typer

from arena.cli.display.output import tell
from arena.records.text import counted
from arena.service.course.filling import HeldCell
from arena.service.tournaments.marks.gradebook import SheetReport

HeadingOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FACT=HEADING", help="Say which column holds a fact, as in `name=Nimi`. May be repeated."),
]


def tell_sheet(report: SheetReport) -> None:
    tell(f"Filled in {counted(report.filled, 'mark')} under {report.column!r}.")
    for heading, names in report.lists():
        tell(f"{heading}: {', '.join(names)}", "yellow")
    _tell_cells("These marks cannot be written", report.refused, "red")
    _tell_cells("These cells need your decision, and are as they were", report.undecided, "yellow")
    if report.undecided:
        tell("To write one, run this again with --accept and its row's number. For all of them, use --accept all.")
    if report.rejections:
        tell(f"{report.site} will not take this sheet. {' '.join(report.rejections)}", "red")
    for line in report.advice:
        tell(line)


def _tell_cells(heading: str, cells: list[HeldCell], style: str) -> None:
    if cells:
        tell(f"{heading}:", style)
    for cell in cells:
        tell(f"  Row {cell.row}, {cell.student}: {cell.old or 'empty'} to {cell.new or 'empty'}, but {cell.reason}.")
