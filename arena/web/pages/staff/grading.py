"""The staff's pages for grading a class: its download, its marks, late entries and the filled sheet."""

from typing import Annotated, Any

from fastapi import APIRouter, Request, Response

from arena.records.text import counted
from arena.service.assignments.reports import list_assignments
from arena.service.operations.tasks import Task
from arena.service.presenting.choosing import chosen_deals
from arena.service.settings import checked
from arena.service.tournaments import actions, marking
from arena.service.tournaments.feedback import reports_zip
from arena.service.tournaments.plan import TournamentRequest
from arena.web.dependencies import CurrentActor, CurrentHome, actor_of, home_of, may
from arena.web.downloads import download
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, Text
from arena.web.pages.staff.file_forms import FileForm, file_form
from arena.web.rendering import redirect, render
from arena.web.tasks import ends, start_task

router = APIRouter(prefix="/organiser")

_DownloadForm = Annotated[FileForm, file_form(actions.start_tournament)]
_EntriesForm = Annotated[FileForm, file_form(actions.add_entries)]


@router.post("/downloads")
def take_download(request: Request, home: CurrentHome, actor: CurrentActor, form: _DownloadForm) -> Response:
    asked: dict[str, object] = {"format": "gauntlet", "references": form.fields.get("references", "").splitlines()}
    asked |= {
        key: form.fields[key]
        for key in ("name", "format", "ladder", "matches", "precision", "site")
        if key in form.fields
    }
    wanted = checked(TournamentRequest, asked)
    if "apply" in form.fields:
        return start_task(request, actions.start_tournament, tournament=wanted, download=form.file)
    found = actions.start_tournament(home, actor, wanted, download=form.file, dry_run=True).found
    return render(request, "organiser/found.html", found=found, go="Start the tournament")


@ends(actions.start_tournament)
def _started(request: Request, task: Task) -> Response:
    name = task.result.tournament.name
    return redirect(request, link("tournaments", name), "The field is fixed, and its matches go first.")


@router.get("/tournaments/{name}", dependencies=[may(actions.marking_scheme)])
def manage_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    return render(
        request,
        "organiser/tournament.html",
        report=actions.show_tournament(home, actor, name),
        scheme=actions.marking_scheme(home, actor, name),
        chosen_deals=chosen_deals(home, name),
        sent_nothing=marking.sent_nothing(home, name),
    )


@router.post("/tournaments/{name}/marks")
def set_marks(request: Request, home: CurrentHome, actor: CurrentActor, name: str, scheme: Text = "") -> Response:
    actions.set_marks(home, actor, name, [scheme])
    return redirect(request, link("organiser", "tournaments", name), "The marking scheme is saved.")


@router.post("/tournaments/{name}/late")
def set_late(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, entry: Text = "", late: Checkbox = False
) -> Response:
    actions.set_late(home, actor, name, entry, late)
    return redirect(request, link("organiser", "tournaments", name), f"It counts as {'late' if late else 'on time'}.")


@router.post("/tournaments/{name}/entries")
def add_late_entries(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, form: _EntriesForm
) -> Response:
    fields = form.fields
    asked: dict[str, Any] = {key: fields.get(key) for key in ("bot", "who", "site")}
    asked |= {"name": name, "file": form.sent, "late": "late" in fields}
    if "apply" in fields:
        return start_task(request, actions.add_entries, **asked)
    found = actions.add_entries(home, actor, **asked, dry_run=True)
    return render(request, "organiser/found.html", found=found, go="Grade on the same deals")


@ends(actions.add_entries)
def _added(request: Request, task: Task) -> Response:
    name, changed = task.result.tournament, sum(each.action != "keep" for each in task.result.entries)
    if any(each.name == name for each in list_assignments(home_of(request), actor_of(request))):
        return redirect(request, link("organiser", "assignments", name), f"Grading {counted(changed, 'bot')}.")
    notice = f"{counted(changed, 'entry', 'entries')} will play the same deals."
    return redirect(request, link("tournaments", name), notice)


@router.get("/tournaments/{name}/reports.zip")
def all_reports(home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    return download(reports_zip(actions.list_reports(home, actor, name)), f"{name}-reports.zip", "application/zip")
