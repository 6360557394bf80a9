"""The staff's pages for an assignment's class: its table, grading, release, and each student's own page."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Request, Response

from arena.records.text import counted
from arena.service.assignments import decisions, releasing, reports
from arena.service.assignments.views import StudentReport
from arena.service.ladders.time_zones import zone_label
from arena.service.reports.status import status
from arena.service.tournaments.actions import add_entries
from arena.service.tournaments.entering.doubts import credit
from arena.web.dependencies import CurrentActor, CurrentHome, may
from arena.web.downloads import download
from arena.web.filters import link
from arena.web.pages.assignments.plot import plot_of
from arena.web.pages.fields import Checkbox, Number, OptionalText, Text
from arena.web.pages.staff.file_forms import FileForm, file_form
from arena.web.rendering import redirect, render
from arena.web.tasks import start_task

router = APIRouter(prefix="/organiser/assignments/{name}", dependencies=[may(reports.show_student)])

_DownloadForm = Annotated[FileForm, file_form(add_entries)]


@router.get("")
def class_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    assignment = reports.show_assignment(home, actor, name)
    return render(
        request,
        "assignments/class.html",
        assignment=assignment,
        states=Counter(row.state for row in assignment.students),
        plot=plot_of(assignment),
        status=status(home, actor),
    )


@router.get("/marks.csv")
def marks_csv(home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    assignment = reports.show_assignment(home, actor, name)
    return download(reports.marks_csv(assignment), f"{assignment.name}-marks.csv", "text/csv")


@router.post("/grade")
def grade(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    releasing.grade(home, actor, name)
    return _to_class(request, name, "Grading has begun, and takes later hand-ins as they come.")


@router.post("/download")
def take_download(request: Request, home: CurrentHome, actor: CurrentActor, name: str, form: _DownloadForm) -> Response:
    who, site = form.fields.get("who"), form.fields.get("site")
    if "apply" in form.fields:
        return start_task(request, add_entries, name=name, file=form.file, who=who, site=site)
    found = add_entries(home, actor, name, form.file, who=who, site=site, dry_run=True)
    return render(request, "organiser/found.html", found=found, go="Grade this work")


@router.post("/place")
def place(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, entry: Text = "", who: Text = ""
) -> Response:
    people = credit(home, actor, entry, [who], name)
    return _to_class(request, name, f"It is the work of {' and '.join(each.name for each in people)}.")


@router.post("/release")
def release(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    anyway: Checkbox = False,
    show_matches: Checkbox = False,
) -> Response:
    releasing.release(home, actor, name, anyway, show_matches)
    return _to_class(request, name, "The marks are released.")


@router.post("/withdraw")
def withdraw(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    releasing.withdraw(home, actor, name)
    return _to_class(request, name, "The marks are drafts again.")


@router.get("/students/{who}")
def student_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str, who: str) -> Response:
    assignment = reports.terms_of(home, actor, name)
    return render(
        request,
        "assignments/student.html",
        assignment=assignment,
        own=reports.show_student(home, actor, name, who),
        zone=zone_label(assignment.time_zone or "UTC"),
    )


@router.post("/students/{who}/mark")
def set_mark(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, who: str, mark: Text = "", reason: Text = ""
) -> Response:
    return _to_student(request, name, decisions.set_mark(home, actor, name, who, mark, reason), "The mark is set.")


@router.post("/students/{who}/excuse")
def excuse(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, who: str, reason: Text = ""
) -> Response:
    return _to_student(request, name, decisions.excuse(home, actor, name, who, reason), "They are excused.")


@router.post("/students/{who}/unmark")
def clear_mark(request: Request, home: CurrentHome, actor: CurrentActor, name: str, who: str) -> Response:
    return _to_student(request, name, decisions.clear_mark(home, actor, name, who), "The marking scheme decides again.")


@router.post("/students/{who}/extend")
def extend(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    who: str,
    until: OptionalText = None,
    time_zone: OptionalText = None,
    clear: Checkbox = False,
) -> Response:
    students = decisions.extend(home, actor, name, who, None if clear else until, time_zone)
    return _to_student(request, name, students, "The extension is taken away." if clear else "The extension is given.")


@router.post("/students/{who}/late")
def set_days_late(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, who: str, days: Number = 0
) -> Response:
    student = decisions.set_days_late(home, actor, name, who, days)[0]
    return _to_class(
        request, name, f"{student.name}'s work was {counted(days, 'day') + ' late' if days else 'on time'}."
    )


@router.post("/students/{who}/comment")
def comment(request: Request, home: CurrentHome, actor: CurrentActor, name: str, who: str, text: Text = "") -> Response:
    return _to_student(request, name, decisions.comment(home, actor, name, who, text), "Your words are saved.")


def _to_class(request: Request, name: str, notice: str) -> Response:
    return redirect(request, link("organiser", "assignments", name), notice)


def _to_student(request: Request, name: str, students: list[StudentReport], notice: str) -> Response:
    return redirect(request, link("organiser", "assignments", name, "students", students[0].person), notice)
