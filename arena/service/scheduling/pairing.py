"""Gathers a ladder's contenders for the matchmaker, and queues the table that it picks."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from random import Random
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from arena.ranking.matchmaking import Contender, neediest, pick_table, recent_window
from arena.ranking.rating import Rating, is_placed
from arena.service.bots.house import house_entries
from arena.service.bots.jobs import ladder_spec, queue_match
from arena.service.ladders.entries import rating_of
from arena.service.settings import Settings
from arena.store.base import now
from arena.store.bots import Bot, Entry, EntryState, Ladder, LadderState, Version
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Match, Purpose, SeatResult

# In a larger field the matchmaker sees a shortlist, so that its time does not grow with the field.
_WHOLE_FIELD = 200
_LEAST_PLAYED = 60
_NEIGHBOURS_EACH_WAY = 60

# An entry whose matches keep being given up rests for a while, or it would always be the neediest and stop the ladder.
_REST = timedelta(minutes=10)
_REST_AFTER = 2


def queue_ladder_match(
    session: Session, settings: Settings, ladder: Ladder, rng: Random, since: datetime
) -> Job | None:
    """None if nobody is waiting to play. Matches that were given up before `since` are not held against anyone."""
    size = ladder.rules["players"]
    field = _Field(session, ladder, since)
    closing = ladder.state == LadderState.CLOSING
    everyone = field.least_played(_WHOLE_FIELD + 1)
    whole = len(everyone) <= _WHOLE_FIELD
    contenders = field.contenders(everyone if whole else everyone[:_LEAST_PLAYED])
    due = [c for c in contenders if not closing or c.matches + c.playing < ladder.min_matches]
    if not due:
        return None
    first = neediest(due, size, rng) if closing or not whole else None
    if first and not whole:
        contenders = field.contenders(field.around(first.rating.mu))
    if len(contenders) < size:
        house = house_entries(session, ladder)
        contenders += [Contender(entry.id, None, rating_of(entry), entry.matches, house=True) for entry in house]
    entries = [session.get_one(Entry, seated.key) for seated in pick_table(contenders, size, rng, first)]
    # A house bot may sit twice, but only one of its seats is rated.
    players: list[Entry | Version] = [e.version if e in entries[:seat] else e for seat, e in enumerate(entries)]
    spec = ladder_spec(settings, ladder, [entry.version for entry in entries])
    return queue_match(session, Purpose.LADDER, spec, players, ladder_id=ladder.id)


class _Field:
    def __init__(self, session: Session, ladder: Ladder, since: datetime) -> None:
        self._session = session
        self._ladder = ladder
        self._playing = self._seatings(PENDING)
        failing = self._seatings(Job.state == JobState.ABANDONED, Job.started_at > max(since, now() - _REST))
        resting = [entry_id for entry_id, count in failing.items() if count >= _REST_AFTER]
        self._active = (
            select(Entry.id, Entry.bot_id, Entry.mu, Entry.sigma, Entry.matches, Entry.listed, Bot.owner)
            .join(Entry.bot)
            .where(Entry.state == EntryState.ACTIVE, Entry.ladder_id == ladder.id, ~Bot.house, Entry.id.not_in(resting))
        )

    def least_played(self, count: int) -> Sequence[Any]:
        return self._session.execute(self._active.order_by(Entry.matches).limit(count)).all()

    def around(self, mu: float) -> Sequence[Any]:
        above = self._active.where(Entry.mu >= mu).order_by(Entry.mu).limit(_NEIGHBOURS_EACH_WAY)
        below = self._active.where(Entry.mu < mu).order_by(Entry.mu.desc()).limit(_NEIGHBOURS_EACH_WAY)
        return [*self._session.execute(above), *self._session.execute(below)]

    def contenders(self, rows: Sequence[Any]) -> list[Contender]:
        recent = self._recent_matches(recent_window(len(rows))) if rows else {}
        return [
            Contender(
                key=entry_id,
                owner=owner,
                rating=Rating(mu, sigma),
                matches=matches,
                recent=recent.get(bot_id, 0) + self._playing[entry_id],
                playing=self._playing[entry_id],
                placed=listed and is_placed(Rating(mu, sigma), matches),
            )
            for entry_id, bot_id, mu, sigma, matches, listed, owner in rows
        ]

    def _seatings(self, *conditions: ColumnElement[bool]) -> Counter[int]:
        jobs = select(Job.seats).where(*conditions, Job.purpose == Purpose.LADDER, Job.ladder_id == self._ladder.id)
        return Counter(entry_id for seats in self._session.scalars(jobs) for _, entry_id in seats if entry_id)

    def _recent_matches(self, window: int) -> dict[int, int]:
        latest = select(Match.id).where(Match.ladder_id == self._ladder.id).order_by(Match.id.desc()).limit(window)
        counts = select(SeatResult.bot_id, func.count()).where(
            SeatResult.match_id.in_(latest), SeatResult.entry_id.is_not(None)
        )
        return dict(self._session.execute(counts.group_by(SeatResult.bot_id)).all())
