"""The staff's pages for grading a class: its download, its marks, late entries and the filled sheet."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import APIRouter, Depends, Request, Response

from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.home import Home
from arena.service.names import usable_name
from arena.service.presenting.choosing import chosen_deals
from arena.service.settings import checked
from arena.service.tournaments import marking
from arena.service.tournaments.creation import start_tournament
from arena.service.tournaments.feedback import entrants_reports, reports_zip
from arena.service.tournaments.late_entries import add_entries
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report
from arena.web.dependencies import CurrentHome, Staff, require_organiser, require_staff
from arena.web.downloads import download
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, Text
from arena.web.pages.file_forms import DownloadForm, FileForm
from arena.web.rendering import redirect, render

router = APIRouter(prefix="/organiser", dependencies=[Depends(require_staff)])

# So many characters fit in a file's name, even at four bytes each.
_LONGEST_FILE_NAME = 60


@router.post("/downloads")
def take_download(request: Request, home: CurrentHome, form: DownloadForm) -> Response:
    asked: dict[str, object] = {"format": "gauntlet", "references": form.fields.get("references", "").splitlines()}
    asked |= {
        key: form.fields[key]
        for key in ("name", "format", "ladder", "matches", "precision", "site")
        if key in form.fields
    }
    apply = "apply" in form.fields
    with _saved(home, form) as path:
        tournament, found = start_tournament(home, checked(TournamentRequest, asked), download=path, dry_run=not apply)
    if apply:
        return redirect(request, link("tournaments", tournament.name), "The field is fixed, and its matches go first.")
    return render(request, "organiser/found.html", found=found, go="Start the tournament")


@router.get("/tournaments/{name}")
def manage_page(request: Request, home: CurrentHome, staff: Staff, name: str) -> Response:
    return render(
        request,
        "organiser/tournament.html",
        report=tournament_report(home, name, staff),
        scheme=marking.marking_scheme(home, name),
        chosen_deals=chosen_deals(home, name),
        sent_nothing=marking.sent_nothing(home, name),
    )


@router.post("/tournaments/{name}/marks", dependencies=[Depends(require_organiser)])
def set_marks(request: Request, home: CurrentHome, name: str, scheme: Text = "") -> Response:
    marking.set_marks(home, name, [scheme])
    return redirect(request, link("organiser", "tournaments", name), "The marking scheme is saved.")


@router.post("/tournaments/{name}/late", dependencies=[Depends(require_organiser)])
def set_late(request: Request, home: CurrentHome, name: str, entry: Text = "", late: Checkbox = False) -> Response:
    marking.set_late(home, name, entry, late)
    return redirect(request, link("organiser", "tournaments", name), f"It counts as {'late' if late else 'on time'}.")


@router.post("/tournaments/{name}/entries", dependencies=[Depends(require_organiser)])
def add_late_entries(request: Request, home: CurrentHome, name: str, form: DownloadForm) -> Response:
    fields, apply = form.fields, "apply" in form.fields
    if ("bot" in fields) == (form.sent is not None):
        raise ArenaError("Either choose a file or name a submitted bot.")
    if "bot" in fields:
        found = add_entries(home, name, fields["bot"], fields.get("who"), late="late" in fields, dry_run=not apply)
    else:
        with _saved(home, form) as path:
            found = add_entries(
                home, name, path, fields.get("who"), site=fields.get("site"), late="late" in fields, dry_run=not apply
            )
    if apply:
        changed = counted(sum(each.action != "keep" for each in found.entries), "entry", "entries")
        return redirect(request, link("tournaments", found.tournament), f"{changed} will play the same deals.")
    return render(request, "organiser/found.html", found=found, go="Grade on the same deals")


@router.get("/tournaments/{name}/reports.zip")
def all_reports(home: CurrentHome, staff: Staff, name: str) -> Response:
    return download(reports_zip(entrants_reports(home, name, staff)), f"{name}-reports.zip", "application/zip")


@contextmanager
def _saved(home: Home, form: FileForm) -> Iterator[Path]:
    with home.blobs.scratch() as scratch:
        path = scratch / usable_name((form.file.filename or "")[-_LONGEST_FILE_NAME:])
        with path.open("wb") as file:
            shutil.copyfileobj(form.file.file, file)
        yield path
