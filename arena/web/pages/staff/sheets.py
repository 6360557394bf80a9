"""The staff's page that fills marks into a course site's sheet, and its questions about a table's columns."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, Request, Response

from arena.service.course.headings import FACTS, ColumnQuestionError
from arena.service.course.tables import MOST_BYTES
from arena.service.tournaments.marks.gradebook import fill_sheet_file
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.pages.staff.file_forms import FileForm, data_link, file_form
from arena.web.rendering import render, render_secret

router = APIRouter(prefix="/organiser")

_NO_COLUMN = "-"
_SheetForm = Annotated[FileForm, file_form(fill_sheet_file, MOST_BYTES)]


@router.post("/tournaments/{name}/sheet")
def fill(request: Request, home: CurrentHome, actor: CurrentActor, name: str, form: _SheetForm) -> Response:
    accept = [key.removeprefix("accept-") for key in form.fields if key.startswith("accept-")]
    try:
        filled = fill_sheet_file(
            home, actor, name, form.file, form.fields.get("column"), accept, headings_in(form.fields)
        )
    except ColumnQuestionError as question:
        return ask_about_columns(request, question, form.fields)
    return render_secret(
        request,
        "organiser/sheet.html",
        report=filled.report,
        file=data_link(filled.data),
        name=f"{form.file.stem}-marked.csv",
        answers=answers_in(form.fields),
    )


def headings_in(fields: Mapping[str, str]) -> list[str]:
    chosen = {fact: fields[f"heading-{fact}"] for fact in FACTS if f"heading-{fact}" in fields}
    return [f"{fact}={'' if heading == _NO_COLUMN else heading}" for fact, heading in chosen.items()]


def answers_in(fields: Mapping[str, str]) -> dict[str, str]:
    """What was answered in a preview, which the next preview must carry on."""
    return {key: value for key, value in fields.items() if key == "column" or key.startswith(("heading-", "accept-"))}


def ask_about_columns(request: Request, question: ColumnQuestionError, fields: Mapping[str, str]) -> Response:
    values = {"question": question, "facts": FACTS, "no_column": _NO_COLUMN, "answers": answers_in(fields)}
    return render(request, "organiser/columns.html", **values)
