"""Reviews of your bots' play."""

from fastapi import APIRouter
from pydantic import Field, StrictInt

from arena.records.base import Record
from arena.service.actions import DEFAULT_LIMIT, Cursor, Limit
from arena.service.reviews import reports
from arena.service.reviews.requests import request_match_review
from arena.service.reviews.views import ReviewReport, ReviewView
from arena.service.views import Page
from arena.web.api.conventions import NEEDS_TOKEN
from arena.web.dependencies import CurrentHome, SignedIn

router = APIRouter(prefix="/reviews", tags=["Reviews"], dependencies=NEEDS_TOKEN)


class ReviewRequest(Record):
    match: int
    bot: str | StrictInt = Field(description="Your bot's name, or its index in the match's bots")


@router.post("", status_code=202)
def create_review(home: CurrentHome, member: SignedIn, asked: ReviewRequest) -> ReviewReport:
    """Queue a review of your bot's play in a match, unless there is one. Follow it at `/reviews/{review_id}`."""
    return reports.get_review(home, member, request_match_review(home, member, asked.match, asked.bot))


@router.get("")
def list_reviews(
    home: CurrentHome, member: SignedIn, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[ReviewView]:
    """The reviews of your bots and games, newest first."""
    return reports.list_reviews(home, member, cursor, limit)


@router.get("/{review_id}")
def get_review(home: CurrentHome, member: SignedIn, review_id: int) -> ReviewReport:
    """Where a review stands, and once it has finished what it found. Each loss is an estimate."""
    return reports.get_review(home, member, review_id)
