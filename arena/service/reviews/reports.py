"""Reads reviews. That of a bot is as private as the bot's output in that match; that of a game is its person's alone.

This is decided at every reading, so a review is hidden again if its match is. What is hidden does not seem to exist.
"""

import zlib
from collections import Counter
from typing import Any

from sqlalchemy import ColumnElement, Select, select, true
from sqlalchemy.orm import Session

from arena.records import replay_file
from arena.records.errors import NotFoundError
from arena.records.review import Review
from arena.records.text import counted
from arena.service.access import Actor
from arena.service.home import Home
from arena.service.play.setup import told_apart
from arena.service.reports.matches import replay_data
from arena.service.reviews.views import ReviewReport, ReviewView
from arena.service.scheduling.runners import live_runners
from arena.service.views import Page
from arena.service.visibility import versions_by, visible_cards
from arena.store.accounts import User
from arena.store.base import LARGEST_ID
from arena.store.bots import Bot
from arena.store.jobs import Job, JobState
from arena.store.matches import Match, Purpose, SeatResult
from arena.store.people import Person
from arena.store.reviews import StoredReview

_SEAT = (SeatResult.match_id == StoredReview.match_id) & (SeatResult.position == StoredReview.position)


def get_review(home: Home, actor: Actor, review_id: int) -> ReviewReport:
    with home.db.read() as session:
        stored = find_review(session, actor, review_id)
        return ReviewReport(**_fields(home, session, stored), review=_decoded(stored))


def list_reviews(home: Home, actor: Actor, before: int | None = None, limit: int = 50) -> Page[ReviewView]:
    """Those of the actor's own bots and games, and those that it asked for. Newest first; the cursor is `before`."""
    asked = StoredReview.requested_by == (actor.owner.key or "")
    own = SeatResult.version_id.in_(versions_by(actor)) | asked | _is_own_game(actor)
    older = true() if before is None else StoredReview.id < max(0, min(before, LARGEST_ID))
    with home.db.read() as session:
        found = session.scalars(_readable(actor, own, older).order_by(StoredReview.id.desc()).limit(limit + 1)).all()
        views = [ReviewView(**_fields(home, session, stored)) for stored in found[:limit]]
        return Page(items=views, next=views[-1].id if len(found) > limit else None)


def reviews_of_match(home: Home, actor: Actor, match_id: int) -> dict[int, int]:
    """The ids of the reviews that the actor may read, by their bots' indexes."""
    if not (actor.staff or actor.person_id):
        return {}
    with home.db.read() as session:
        return {each.position: each.id for each in session.scalars(_readable(actor, StoredReview.match_id == match_id))}


def reviewed_replay(home: Home, actor: Actor, review_id: int) -> bytes:
    """The replay's file, with the names that its players have today."""
    with home.db.read() as session:
        stored = find_review(session, actor, review_id)
        if stored.match_id is None:
            names = ["A bot" if each is None else session.get_one(Bot, each).name for each in stored.bot_ids or ()]
            names[stored.position] = _player(session, stored)
            return replay_file.with_names(stored.replay or b"", dict(enumerate(told_apart(names))))
    return replay_data(home, stored.match_id, actor)


def _readable(actor: Actor, *chosen: ColumnElement[bool]) -> Select[StoredReview]:
    authored = true() if actor.staff else SeatResult.version_id.in_(versions_by(actor))
    of_bot = Match.id.is_not(None) & visible_cards(actor) & authored
    return (
        select(StoredReview)
        .outerjoin(Match, Match.id == StoredReview.match_id)
        .outerjoin(SeatResult, _SEAT)
        .where(of_bot | _is_own_game(actor), *chosen)
    )


def _is_own_game(actor: Actor) -> ColumnElement[bool]:
    return StoredReview.user_id.in_(select(Person.user_id).where(Person.id == actor.person_id))


def find_review(session: Session, actor: Actor, review_id: int) -> StoredReview:
    if (stored := session.scalar(_readable(actor, StoredReview.id == max(0, min(review_id, LARGEST_ID))))) is None:
        raise NotFoundError(f"You have no review {review_id}. Reviews are private, and old ones are removed.")
    return stored


def _decoded(stored: StoredReview) -> Review | None:
    return None if stored.data is None else Review.model_validate_json(zlib.decompress(stored.data), extra="ignore")


def _player(session: Session, stored: StoredReview) -> str:
    if stored.match_id is None:
        return session.get_one(User, stored.user_id).name
    return session.get_one(SeatResult, (stored.match_id, stored.position)).bot.name


def _fields(home: Home, session: Session, stored: StoredReview) -> dict[str, Any]:
    review = _decoded(stored)
    state, remark = ("finished", None) if review else _progress(home, session, stored)
    return {
        "id": stored.id,
        "match": stored.match_id,
        "bot": _player(session, stored),
        "position": stored.position,
        "asked_at": stored.asked_at,
        "state": state,
        "remark": remark,
        "mistakes": len(review.mistakes) if review else None,
    }


def _progress(home: Home, session: Session, stored: StoredReview) -> tuple[str, str | None]:
    job = session.get(Job, stored.job_id)
    if job is None or job.state == JobState.ABANDONED:
        return "failed", stored.failure or "The arena failed to make this review. Please ask for it again."
    runners = live_runners(home, session)
    if job.state == JobState.RUNNING and job.runner_id in [runner.id for runner in runners]:
        return "running", None
    if not runners:
        return "queued", "No scheduler is running."
    if all(runner.paused_reason for runner in runners):
        return "queued", "Play is paused."
    waiting = select(Job.requested_by, Job.id).where(Job.purpose == Purpose.REVIEW, Job.state == JobState.QUEUED)
    # Users take turns, so only the order of one user's own is known.
    found = Counter((user == job.requested_by, number < job.id) for user, number in session.execute(waiting))
    ahead, others = found[True, True], found[False, True] + found[False, False]
    remarks = [
        "Reviews get a small share of the workers' time while there are matches to play.",
        f"This one comes after {counted(ahead, 'earlier review')} of yours." if ahead else "",
        f"It takes turns with {counted(others, 'review')} for other people." if others else "",
    ]
    return "queued", " ".join(filter(None, remarks))
