"""Asking for a review of a match, waiting for one, and going through it in the viewer."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import JSONResponse

from arena.records.errors import NotFoundError
from arena.records.replay_file import decode
from arena.review.totals import totals
from arena.service.access import Actor
from arena.service.home import Home
from arena.service.reports.matches import replay_notes, why_no_replay
from arena.service.reviews import reports
from arena.service.reviews.requests import request_match_review, retry_review
from arena.web.dependencies import CurrentHome, SignedIn
from arena.web.filters import link
from arena.web.rendering import redirect, render
from arena.web.viewer.review import ReviewedTimeline

router = APIRouter()

_ROWS = 30


@router.post("/matches/{match_id}/reviews")
def ask_for_review(
    request: Request, home: CurrentHome, member: SignedIn, match_id: int, position: Annotated[int, Form()]
) -> Response:
    return redirect(request, link("reviews", request_match_review(home, member, match_id, position)))


@router.get("/reviews")
def reviews_page(request: Request, home: CurrentHome, member: SignedIn, before: int | None = None) -> Response:
    found = reports.list_reviews(home, member, before, _ROWS)
    return render(request, "reviews/list.html", reviews=found, before=before)


@router.get("/reviews/{review_id}")
def review_page(request: Request, home: CurrentHome, member: SignedIn, review_id: int) -> Response:
    report = reports.get_review(home, member, review_id)
    if report.review is None:
        return redirect(request, link("reviews", review_id, "progress"))
    no_replay = None if report.match is None else why_no_replay(home, report.match, member)
    return render(request, "reviews/review.html", report=report, totals=totals([report.review]), no_replay=no_replay)


@router.get("/reviews/{review_id}/progress")
def progress_page(request: Request, home: CurrentHome, member: SignedIn, review_id: int) -> Response:
    report = reports.get_review(home, member, review_id)
    if report.review is not None:
        return redirect(request, link("reviews", review_id))
    return render(request, "reviews/progress.html", report=report)


@router.post("/reviews/{review_id}/retry")
def retry(request: Request, home: CurrentHome, member: SignedIn, review_id: int) -> Response:
    return redirect(request, link("reviews", retry_review(home, member, review_id)))


@router.get("/reviews/{review_id}/viewer")
def review_outline(home: CurrentHome, member: SignedIn, review_id: int) -> Response:
    return JSONResponse(_timeline(home, member, review_id).outline())


@router.get("/reviews/{review_id}/viewer/{index}")
def review_deal(home: CurrentHome, member: SignedIn, review_id: int, index: int) -> Response:
    return JSONResponse(_timeline(home, member, review_id).deal(index))


def _timeline(home: Home, actor: Actor, review_id: int) -> ReviewedTimeline:
    report = reports.get_review(home, actor, review_id)
    if report.review is None:
        raise NotFoundError("This review has not been made yet.")
    notes = {} if report.match is None else replay_notes(home, report.match, actor)
    return ReviewedTimeline(decode(reports.reviewed_replay(home, actor, review_id)), notes, [report.review])
