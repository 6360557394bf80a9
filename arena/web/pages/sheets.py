"""The staff's page that fills marks into a course site's sheet, and its questions about a table's columns."""

from collections.abc import Mapping
from pathlib import Path

from fastapi import APIRouter, Request, Response

from arena.service.course.headings import FACTS, ColumnQuestionError
from arena.service.names import usable_name
from arena.service.tournaments.gradebook import fill_sheet_file
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.pages.file_forms import SheetForm, data_link
from arena.web.rendering import render

router = APIRouter(prefix="/organiser")

_NO_COLUMN = "-"


@router.post("/tournaments/{name}/sheet")
def fill(request: Request, home: CurrentHome, actor: CurrentActor, name: str, form: SheetForm) -> Response:
    accept = [key.removeprefix("accept-") for key in form.fields if key.startswith("accept-")]
    try:
        with home.blobs.scratch() as scratch:
            (path := scratch / "sheet").write_bytes(form.file.file.read())
            filled = fill_sheet_file(
                home, actor, name, path, form.fields.get("column"), accept, headings_in(form.fields)
            )
    except ColumnQuestionError as question:
        return ask_about_columns(request, question, form.fields)
    response = render(
        request,
        "organiser/sheet.html",
        report=filled.report,
        file=data_link(filled.data),
        name=f"{Path(usable_name(form.file.filename or name)).stem}-marked.csv",
        answers=answers_in(form.fields),
    )
    response.headers["Cache-Control"] = "no-store"
    return response


def headings_in(fields: Mapping[str, str]) -> list[str]:
    chosen = {fact: fields[f"heading-{fact}"] for fact in FACTS if f"heading-{fact}" in fields}
    return [f"{fact}={'' if heading == _NO_COLUMN else heading}" for fact, heading in chosen.items()]


def answers_in(fields: Mapping[str, str]) -> dict[str, str]:
    """What was answered in a preview, which the next preview must carry on."""
    return {key: value for key, value in fields.items() if key == "column" or key.startswith(("heading-", "accept-"))}


def ask_about_columns(request: Request, question: ColumnQuestionError, fields: Mapping[str, str]) -> Response:
    values = {"question": question, "facts": FACTS, "no_column": _NO_COLUMN, "answers": answers_in(fields)}
    return render(request, "organiser/columns.html", **values)
