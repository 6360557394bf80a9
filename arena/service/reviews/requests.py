"""Asks for a review. Asking again for the same one costs nothing, and tries once more if it had failed."""

import math
import re
from datetime import timedelta

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from arena.records import replay_file
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError, PlatformError
from arena.records.jobs import ReviewTask
from arena.records.replay import Replay
from arena.records.review import REVIEWED_TOGETHER
from arena.records.text import counted
from arena.service.access import Actor
from arena.service.bots.jobs import queue_review
from arena.service.bots.owners import user_named
from arena.service.bots.versions import bot_named
from arena.service.home import Home
from arena.service.names import name_key
from arena.service.reports.matches import list_matches, replay_data
from arena.service.reviews.reports import find_review, reviewed_replay
from arena.service.views import MatchFilter
from arena.store.base import now
from arena.store.jobs import PENDING, Job
from arena.store.matches import SeatResult
from arena.store.reviews import StoredReview

_DAY = timedelta(days=1)


def request_match_review(home: Home, actor: Actor, match_id: int, bot: str | int) -> int:
    """`bot` is a name, or an index in the match's bots. Returns the review's id."""
    # This refuses all who may not see the match or its cards.
    data = replay_data(home, match_id, actor)
    replay = _nameless(replay_file.decode(data))
    with home.db.write() as session:
        seats = session.scalars(select(SeatResult).where(SeatResult.match_id == match_id).order_by(SeatResult.position))
        for seat in seats.all():
            if seat.position == bot or (isinstance(bot, str) and seat.bot.key == name_key(bot)):
                actor.require_reading(seat.version, "have a bot's play reviewed")
                same = select(StoredReview).filter_by(match_id=match_id, position=seat.position)
                review = session.scalar(same) or StoredReview(match_id=match_id, position=seat.position)
                return _queued(home, session, actor, review, replay)
    raise NotFoundError(f"Match {match_id} has no bot {bot!r}.")


def request_reviews_together(home: Home, actor: Actor, chosen: MatchFilter) -> tuple[list[int], list[str]]:
    """Of the filter's bot in the latest matches that fit. Returns the reviews' ids, and why each other was refused."""
    if chosen.bot is None:
        raise ArenaError("To review matches together, say which bot they are about.")
    ids, refusals = [], []
    for match in list_matches(home, chosen, limit=REVIEWED_TOGETHER, actor=actor).items:
        try:
            ids.append(request_match_review(home, actor, match.id, chosen.bot))
        except PlatformError:
            raise
        except ArenaError as refusal:
            refusals.append(refusal)
    if not ids:
        raise refusals[0] if refusals else NotFoundError("No finished match fits.")
    return ids, list(map(str, refusals))


def request_game_review(home: Home, actor: Actor, game_id: str, game: Replay, person: int) -> int:
    """For a game in the browser that is over. The review keeps the game, which is otherwise only in memory."""
    replay = _nameless(game)
    with home.db.write() as session:
        if (user := user_named(session, actor.name or "")) is None:
            raise NotAllowedError("Only someone with an account can have a game reviewed.")
        review = session.scalar(select(StoredReview).filter_by(user_id=user.id, game_id=game_id)) or StoredReview(
            user_id=user.id,
            game_id=game_id,
            position=person,
            replay=replay,
            bot_ids=[_bot_id(session, name, digest) for name, digest in zip(game.bots, game.digests, strict=True)],
        )
        return _queued(home, session, actor, review, replay)


def retry_review(home: Home, actor: Actor, review_id: int) -> int:
    """It works for a game that is no longer in memory too."""
    replay = _nameless(replay_file.decode(reviewed_replay(home, actor, review_id)))
    with home.db.write() as session:
        return _queued(home, session, actor, find_review(session, actor, review_id), replay)


def _nameless(replay: Replay) -> bytes:
    """So that there is no name in a job or a review, to be missed when someone is erased."""
    if not any(deal.moves for leg in replay.legs for deal in leg.deals):
        raise ArenaError("This match ended before anyone had moved, so there is nothing to review.")
    return replay_file.encode(replay.model_copy(update={"bots": ("",) * len(replay.bots)}))


def _bot_id(session: Session, name: str, digest: str | None) -> int | None:
    """A bot that sits twice at a table has a number after its name. One that was renamed meanwhile is not found."""
    for each in (name, re.sub(r" \([0-9]+\)$", "", name)):
        if (bot := bot_named(session, each)) and any(version.digest == digest for version in bot.versions):
            return bot.id
    return None


def _queued(home: Home, session: Session, actor: Actor, review: StoredReview, replay: bytes) -> int:
    if review.id is not None:
        if review.data is not None or session.scalar(select(exists().where(Job.id == review.job_id, PENDING))):
            return review.id
        session.execute(delete(Job).where(Job.id == review.job_id))
    site = home.site
    _require_quota(session, actor, site.reviews_per_day, review.id or 0)
    task = ReviewTask(replay=replay, bot=review.position, most_deals=site.review_deals)
    review.job_id = queue_review(session, task, actor.owner.key).id
    review.requested_by, review.asked_at, review.failure = actor.owner.key, now(), None
    session.add(review)
    session.flush()
    return review.id


def _require_quota(session: Session, actor: Actor, most: int, but_for_id: int) -> None:
    if most == 0:
        raise NotAllowedError("The organiser has turned off reviews on this site.")
    if actor.organiser:
        return
    own = (StoredReview.requested_by == actor.owner.key, StoredReview.id != but_for_id)
    lately = select(StoredReview.asked_at).where(*own, StoredReview.asked_at > now() - _DAY)
    if oldest := session.scalar(lately.order_by(StoredReview.asked_at.desc()).offset(most - 1).limit(1)):
        hours = math.ceil((oldest + _DAY - now()) / timedelta(hours=1))
        raise NotAllowedError(
            f"You may ask for {counted(most, 'review')} a day. Try again in {counted(hours, 'hour')}."
        )
