"""Asking for a review of a match, waiting for one, and going through it in the viewer."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import JSONResponse

from arena.records.errors import NotFoundError
from arena.records.replay_file import decode
from arena.records.review import CAVEAT, REVIEWED_TOGETHER
from arena.records.text import counted
from arena.review.totals import totals
from arena.service.access import Actor
from arena.service.home import Home
from arena.service.reports.matches import replay_notes, why_no_replay
from arena.service.reviews import reports
from arena.service.reviews.requests import request_match_review, request_reviews_together, retry_review
from arena.web.dependencies import CurrentHome, SignedIn
from arena.web.filters import link
from arena.web.pages.matches import Chosen
from arena.web.rendering import redirect, render
from arena.web.viewer.review import ReviewedTimeline

router = APIRouter()

_ROWS = 30
_WORST = 10


@router.post("/matches/{match_id}/reviews")
def ask_for_review(
    request: Request, home: CurrentHome, member: SignedIn, match_id: int, position: Annotated[int, Form()]
) -> Response:
    return redirect(request, link("reviews", request_match_review(home, member, match_id, position)))


@router.get("/reviews")
def reviews_page(request: Request, home: CurrentHome, member: SignedIn, before: int | None = None) -> Response:
    found = reports.list_reviews(home, member, before, _ROWS)
    return render(request, "reviews/list.html", reviews=found, before=before)


@router.post("/reviews/together")
def ask_for_reviews(request: Request, home: CurrentHome, member: SignedIn, chosen: Chosen) -> Response:
    ids, refusals = request_reviews_together(home, member, chosen)
    notice = f"This leaves out {counted(len(refusals), 'match', 'matches')}. {refusals[0]}" if refusals else None
    return redirect(request, f"/reviews/together?{urlencode({'id': ids}, doseq=True)}", notice)


@router.get("/reviews/together")
def together_page(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    ids: Annotated[list[int], Query(alias="id", max_length=REVIEWED_TOGETHER)],
) -> Response:
    found = [reports.get_review(home, member, each) for each in dict.fromkeys(ids)]
    made = [each.review for each in found if each.review]
    mistakes = [(each, mistake) for each in found if each.review for mistake in each.review.mistakes]
    worst = sorted(mistakes, key=lambda pair: -pair[1].loss)[:_WORST]
    return render(request, "reviews/together.html", reports=found, worst=worst, totals=totals(made), caveat=CAVEAT)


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
