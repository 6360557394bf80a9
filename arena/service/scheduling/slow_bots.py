"""Tells which bots make a match take far longer than the others do, so that they cannot take over the workers."""

import math
from collections import Counter
from itertools import compress

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from arena.records.replay import Replay
from arena.service.ladders.entries import PLAYING
from arena.service.ladders.pace import rated_deals
from arena.service.scheduling.shares import half_the_workers
from arena.store.base import now
from arena.store.bots import Bot, Entry, Ladder, Version
from arena.store.jobs import Job, JobState
from arena.store.matches import Purpose

# A slow bot costs this many times as much as its ladder's median bot, and at least this long in a match.
_TIMES_THE_MEDIAN = 3
_LEAST_MATCH_SECONDS = 20
# Time that nobody spent thinking, as on a slow start, has no known owner. Each at the table is blamed for so much more
# of it in each deal, and is cleared by its next quick match.
_MORE_BLAME_SECONDS = 0.1


def note_speeds(session: Session, job: Job, replay: Replay) -> None:
    deals = [deal for leg in replay.legs for deal in leg.deals]
    if replay.faults or not deals:
        return
    thought_ms = Counter[int]()
    for deal in deals:
        for move, think_ms in compress(zip(deal.moves, deal.think_ms, strict=True), deal.think_ms):
            thought_ms[deal.players[int(move[0])]] += think_ms
    unowned = 0.0
    # A validation is mostly the making of an image, which is done only once.
    if job.started_at and job.listed_as != Purpose.VALIDATION:
        unowned = max(0.0, (now() - job.started_at).total_seconds() - thought_ms.total() / 1_000) / len(deals)
    for seat, (version_id, _) in enumerate(job.seats):
        version, own = session.get_one(Version, version_id), thought_ms[seat] / 1_000 / len(deals)
        version.deal_seconds = max(own, min(own + unowned, version.deal_seconds + _MORE_BLAME_SECONDS))


class SlowBots:
    """Those of one ladder, as they are in this transaction."""

    def __init__(self, session: Session, ladder: Ladder) -> None:
        self._session = session
        self._above = math.inf
        self.entry_ids: list[int] = []
        self.share = 0.0
        """Of the ladder's time: what their matches would take if they were as quick as the rest, and half at most."""
        size = ladder.rules["players"]
        least = _LEAST_MATCH_SECONDS / (rated_deals(ladder) * (size if ladder.mirror else 1))
        if not session.scalar(select(exists().where(Version.deal_seconds > least))):
            return
        playing = (Entry.ladder_id == ladder.id, PLAYING, ~Bot.house)
        field = select(Entry.id).join(Entry.version).join(Entry.bot).where(*playing)
        count = session.scalar(field.with_only_columns(func.count(Entry.id))) or 0
        speeds = field.with_only_columns(Version.deal_seconds).order_by(Version.deal_seconds)
        median = session.scalar(speeds.offset(max(0, count - 1) // 2).limit(1)) or 0.0
        self._above = max(least, _TIMES_THE_MEDIAN * median)
        slow = list(session.scalars(field.where(Version.deal_seconds > self._above)))
        # Otherwise the quick ones would play house bots instead, which says less about their ranks.
        if slow and count - len(slow) >= size:
            self.entry_ids, self.share = slow, min(0.5, size * len(slow) / count)

    def are_in(self, job: Job) -> bool:
        if self._above == math.inf:
            return False
        seated = Version.id.in_([version_id for version_id, _ in job.seats])
        return bool(self._session.scalar(select(exists().where(seated, Version.deal_seconds > self._above))))

    def must_wait(self) -> bool:
        """Whether slow bots' challenges and ladder matches hold half of the workers already."""
        running = select(Job).where(Job.state == JobState.RUNNING, Job.purpose.in_((Purpose.LADDER, Purpose.CHALLENGE)))
        return sum(map(self.are_in, self._session.scalars(running).all())) >= half_the_workers(self._session)
