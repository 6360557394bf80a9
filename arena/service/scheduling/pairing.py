"""Gathers a ladder's contenders for the matchmaker, and queues the table that it picks."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from itertools import cycle, groupby, islice
from operator import itemgetter
from random import Random
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from arena.ranking.matchmaking import Contender, Meetings, count_meetings, neediest, pick_table, recent_window
from arena.ranking.rating import Rating, is_placed
from arena.records.limits import MAX_BANK_MS
from arena.records.match import MatchSpec
from arena.service.bots.house import house_entries
from arena.service.bots.jobs import ladder_spec, queue_match
from arena.service.ladders.entries import PLAYING, by_margins, rating_of
from arena.service.ladders.final import final_of
from arena.service.ladders.pace import may_rest, rated_deals, unsettled
from arena.service.settings import Settings
from arena.store.base import now
from arena.store.bots import OWNER_KEY, Bot, Entry, Ladder, LadderState, Version
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Match, Purpose, SeatResult

# In a larger field the matchmaker sees a shortlist, so that its time does not grow with the field.
_WHOLE_FIELD = 200
_LEAST_PLAYED = 60
_NEIGHBOURS_EACH_WAY = 60

# An entry whose matches keep being given up sits out a while, or it would always be the neediest and stop the ladder.
_SIT_OUT = timedelta(minutes=10)
_SIT_OUT_AFTER = 2


def queue_ladder_match(
    session: Session,
    settings: Settings,
    ladder: Ladder,
    rng: Random,
    since: datetime,
    *,
    rest: bool = False,
    without: Collection[int] = (),
    among: Collection[int] = (),
) -> Job | None:
    """None if nobody is waiting to play. Matches that were given up before `since` are not held against anyone.

    With `rest`, tables are built only round the entries that are not settled, if the settings allow that.
    The table seats none of the entries in `without`, and is built round one of those in `among`, if there are any.
    A final picks its own tables, whatever these say, so that a slow bot gets the same chance as the others.
    """
    if ladder.state == LadderState.CLOSING:
        return _queue_final_match(session, settings, ladder, rng, since)
    rest = rest and may_rest(settings, ladder)
    size = ladder.rules["players"]
    field = _Field(session, ladder, since, without)
    everyone = field.least_played(_WHOLE_FIELD + 1)
    whole = len(everyone) <= _WHOLE_FIELD
    contenders = field.contenders(everyone if whole else everyone[:_LEAST_PLAYED])
    due = contenders
    if wanted := [*([unsettled()] if rest else []), *([Entry.id.in_(among)] if among else [])]:
        due = field.contenders(field.least_played(_WHOLE_FIELD if whole else _LEAST_PLAYED, *wanted))
    if not due:
        return None
    first = neediest(due, size, rng) if wanted or not whole else None
    if first and not whole:
        contenders = field.contenders(field.around(first.rating.mu))
    if len(contenders) < size:
        house = house_entries(session, ladder)
        contenders += [Contender(entry.id, None, rating_of(entry), entry.matches, house=True) for entry in house]
    meetings = field.meetings(recent_window(len(contenders))) if by_margins(ladder) else None
    entries = [session.get_one(Entry, seated.key) for seated in pick_table(contenders, size, rng, first, meetings)]
    return _queue_table(session, settings, ladder, entries)


def _queue_final_match(
    session: Session, settings: Settings, ladder: Ladder, rng: Random, since: datetime
) -> Job | None:
    final = final_of(session, ladder)
    if final is None or not (table := final.next_table(rng, _sitting_out(session, ladder, since))):
        return None
    entries = [session.get_one(Entry, entry_id) for entry_id in table]
    if empty_seats := ladder.rules["players"] - len(entries):
        house = house_entries(session, ladder)
        entries += islice(cycle(rng.sample(house, len(house))), empty_seats)
    return _queue_table(session, settings, ladder, rng.sample(entries, len(entries)))


def _queue_table(session: Session, settings: Settings, ladder: Ladder, entries: Sequence[Entry]) -> Job:
    # A house bot may sit twice, but only one of its seats is rated.
    players: list[Entry | Version] = [e.version if e in entries[:seat] else e for seat, e in enumerate(entries)]
    spec = ladder_spec(settings, ladder, [entry.version for entry in entries])
    return queue_match(session, Purpose.LADDER, _lengthened(spec, rated_deals(ladder)), players, ladder_id=ladder.id)


def _lengthened(spec: MatchSpec, deals: int) -> MatchSpec:
    """The bank is for a whole leg, so it grows too. A bot then has as much spare time for each deal as before."""
    bank_ms = min(MAX_BANK_MS, spec.limits.bank_ms * deals // spec.deals)
    return spec.model_copy(update={"deals": deals, "limits": spec.limits.model_copy(update={"bank_ms": bank_ms})})


def _sitting_out(session: Session, ladder: Ladder, since: datetime) -> list[int]:
    failing = _seatings(session, ladder, Job.state == JobState.ABANDONED, Job.started_at > max(since, now() - _SIT_OUT))
    return [entry_id for entry_id, count in failing.items() if count >= _SIT_OUT_AFTER]


def _seatings(session: Session, ladder: Ladder, *conditions: ColumnElement[bool]) -> Counter[int]:
    return Counter(entry_id for table in _tables(session, ladder, *conditions) for entry_id in table)


def _tables(session: Session, ladder: Ladder, *conditions: ColumnElement[bool]) -> list[list[int]]:
    jobs = select(Job.seats).where(*conditions, Job.purpose == Purpose.LADDER, Job.ladder_id == ladder.id)
    return [[entry_id for _, entry_id in seats if entry_id] for seats in session.scalars(jobs)]


class _Field:
    def __init__(self, session: Session, ladder: Ladder, since: datetime, without: Collection[int]) -> None:
        self._session = session
        self._ladder = ladder
        self._playing = _seatings(session, ladder, PENDING)
        out = [*without, *_sitting_out(session, ladder, since)]
        self._active = (
            select(Entry.id, Entry.bot_id, Entry.mu, Entry.sigma, Entry.matches, Entry.listed, OWNER_KEY)
            .join(Entry.bot)
            .where(PLAYING, Entry.ladder_id == ladder.id, ~Bot.house, Entry.id.not_in(out))
        )

    def least_played(self, count: int, *conditions: ColumnElement[bool]) -> Sequence[Any]:
        return self._session.execute(self._active.where(*conditions).order_by(Entry.matches).limit(count)).all()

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

    def meetings(self, window: int) -> Meetings:
        seats = select(SeatResult.match_id, SeatResult.entry_id).where(SeatResult.match_id.in_(self._latest(window)))
        played = groupby(self._session.execute(seats.order_by(SeatResult.match_id)), key=itemgetter(0))
        return count_meetings(
            [*([seat[1] for seat in table] for _, table in played), *_tables(self._session, self._ladder, PENDING)]
        )

    def _latest(self, window: int) -> Select[Any]:
        return select(Match.id).where(Match.ladder_id == self._ladder.id).order_by(Match.id.desc()).limit(window)

    def _recent_matches(self, window: int) -> dict[int, int]:
        counts = select(SeatResult.bot_id, func.count()).where(
            SeatResult.match_id.in_(self._latest(window)), SeatResult.entry_id.is_not(None)
        )
        return dict(self._session.execute(counts.group_by(SeatResult.bot_id)).all())
