"""What a student sees of assignments: what is due, their hand-ins and receipts, and their marks."""

import shlex
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response

from arena.records.limits import Limits
from arena.service.access import Actor
from arena.service.assignments import decisions, hand_ins, reports
from arena.service.home import Home
from arena.service.reports.status import status
from arena.web.dependencies import CurrentHome, SignedIn
from arena.web.downloads import download
from arena.web.filters import link
from arena.web.pages.fields import Text
from arena.web.receiving import AskedAt, most_upload_bytes
from arena.web.rendering import redirect, render
from arena_sdk.president import explain

router = APIRouter(prefix="/assignments")


def own_assignments(request: Request, home: Home, actor: Actor) -> Response:
    return render(request, "assignments/list.html", assignments=reports.list_assignments(home, actor))


@router.get("")
def list_page(request: Request, home: CurrentHome, member: SignedIn) -> Response:
    return redirect(request, "/organiser/assignments") if member.staff else own_assignments(request, home, member)


@router.get("/{name}")
def assignment_page(request: Request, home: CurrentHome, member: SignedIn, name: str) -> Response:
    assignment = reports.terms_of(home, member, name)
    return render(
        request,
        "assignments/assignment.html",
        assignment=assignment,
        own=next(iter(assignment.students), None),
        now=datetime.now(UTC),
        command=shlex.join(["arena", "submit", "mybot", "--assignment", assignment.name]),
        limit_fields=Limits.model_fields,
        sentences=explain(assignment.rules),
        most_bytes=most_upload_bytes(home, member, image=False),
        most_image_bytes=most_upload_bytes(home, member, image=True),
    )


@router.get("/{name}/handout")
def handout(home: CurrentHome, member: SignedIn, name: str) -> Response:
    return download(*reports.handout_of(home, member, name))


@router.get("/{name}/hand-ins/{number}")
def receipt_page(request: Request, home: CurrentHome, member: SignedIn, name: str, number: int) -> Response:
    receipt = hand_ins.show_hand_in(home, member, name, number)
    waiting = "waiting" in (receipt.check, receipt.practice)
    return render(
        request, "assignments/receipt.html", receipt=receipt, status=status(home, member) if waiting else None
    )


@router.post("/{name}/hand-ins/{number}/choose")
def choose(
    request: Request, home: CurrentHome, member: SignedIn, asked_at: AskedAt, name: str, number: int
) -> Response:
    chosen = hand_ins.choose(home, member, name, number, asked_at)
    pages = ("organiser", "assignments") if member.staff else ("assignments",)
    return redirect(request, link(*pages, chosen.assignment), f"Hand-in {number} is now the one that counts.")


@router.post("/{name}/regrade")
def ask_for_regrade(request: Request, home: CurrentHome, member: SignedIn, name: str, text: Text = "") -> Response:
    decisions.ask_for_regrade(home, member, name, text)
    return redirect(request, link("assignments", name), "Your request is sent. The answer will appear on this page.")
