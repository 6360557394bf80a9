"""An entry's life on a ladder: joining, holding the bot's place, and the bench. All of it runs in a transaction."""

import logging
from typing import cast

from sqlalchemy import Table, select
from sqlalchemy.orm import Session

from arena.ranking.rating import SUCCESSOR_PLACED_AFTER, Rating, RatingSystem, is_placed, rating_system
from arena.records.text import counted
from arena.service.settings import LadderSettings
from arena.store import dump
from arena.store.base import now
from arena.store.bots import Bot, Entry, EntryState, Ladder
from arena.store.matches import Match, SeatResult

SEATED = (EntryState.ACTIVE, EntryState.BENCHED, EntryState.DISABLED)
"""The states of a bot's current entry. It has at most one such on each ladder."""

PLAYING = (Entry.state == EntryState.ACTIVE) & Entry.disqualified.is_(None)
RANKED = Entry.listed.is_(True) & Entry.disqualified.is_(None)
RANK_ORDER = (Entry.matches == 0, (Entry.matches == 0) & Entry.annulled, Entry.score.desc(), Entry.id)
"""A bot with no rated match comes last, though a weak bot's score can be lower than a new one's."""

# Without this, an owner could keep a lucky rank for ever by uploading again before each version is placed.
_LONGEST_HOLD = 2 * SUCCESSOR_PLACED_AFTER

_log = logging.getLogger(__name__)


def system_of(ladder: Ladder) -> RatingSystem:
    return rating_system(ladder.rating_system)


def by_margins(ladder: Ladder) -> bool:
    return ladder.rating_system == "margins"


def rating_of(entry: Entry) -> Rating:
    return Rating(entry.mu, entry.sigma)


def set_rating(entry: Entry, rating: Rating) -> None:
    entry.mu, entry.sigma, entry.score = rating.mu, rating.sigma, rating.score


def set_state(entry: Entry, state: EntryState, reason: str | None = None) -> None:
    entry.state, entry.reason, entry.changed_at = state, reason, now()


def last_match_id(session: Session) -> int:
    """The highest that was ever given out or set aside, so it does not fall when matches are deleted."""
    session.flush()
    return dump.last_id(session.connection(), cast(Table, Match.__table__))


def disqualification(session: Session, bot: Bot, ladder: Ladder) -> str | None:
    """The reason, if the bot is disqualified there."""
    theirs = (Entry.bot_id == bot.id, Entry.ladder_id == ladder.id, Entry.disqualified.is_not(None))
    return session.scalar(select(Entry.disqualified).where(*theirs).limit(1))


def activate(session: Session, entry: Entry) -> None:
    """Let a validated entry take over from the bot's current one."""
    joined = [other for other in _runs(session, entry) if other.joined_after is not None]
    if joined and joined[-1].id > entry.id:
        set_state(entry, EntryState.REPLACED, "A later upload passed its validation first.")
        return
    predecessor = joined[-1] if joined else None
    for other in joined:
        if other.state in SEATED:
            set_state(other, EntryState.REPLACED)
    set_state(entry, EntryState.ACTIVE)
    set_rating(entry, system_of(entry.ladder).initial(predecessor.mu if predecessor else None))
    entry.joined_after, entry.predecessor_id = last_match_id(session), predecessor.id if predecessor else None
    take_place_if_due(session, entry)


def take_place_if_due(session: Session, entry: Entry) -> None:
    """Put an active entry on the leaderboard, unless an older version is to hold the bot's place a while longer."""
    if entry.listed or entry.state != EntryState.ACTIVE or entry.bot.house:
        return
    runs = _runs(session, entry)
    holder = next((other for other in runs if other.listed), None)
    if (
        holder is None
        or holder.matches == 0
        or is_placed(rating_of(entry), entry.matches, rating_of(holder))
        or entry.sigma <= holder.sigma
        or sum(other.matches for other in runs if other.id > holder.id) >= _LONGEST_HOLD
    ):
        take_place(session, entry)


def take_place(session: Session, entry: Entry) -> None:
    for other in _runs(session, entry):
        other.listed = other is entry


def leave_leaderboard(session: Session, entry: Entry) -> None:
    for other in _runs(session, entry):
        other.listed = False


def end_holds(session: Session, ladder: Ladder) -> None:
    """Final standings rank the versions that were entered last."""
    waiting = (Entry.ladder_id == ladder.id, Entry.state == EntryState.ACTIVE, Entry.listed.is_(False), ~Bot.house)
    for entry in session.scalars(select(Entry).join(Entry.bot).where(*waiting)).all():
        take_place(session, entry)


def bench_if_due(session: Session, entry: Entry, settings: LadderSettings) -> None:
    if entry.state != EntryState.ACTIVE:
        return
    latest = session.scalars(
        select(SeatResult)
        .join(SeatResult.match)
        .where(
            SeatResult.entry_id == entry.id, SeatResult.match_id > max(entry.forgiven_until, entry.joined_after or 0)
        )
        .where(~Match.annulled)
        .order_by(SeatResult.match_id.desc())
        .limit(max(settings.bench_window, settings.bench_faults))
    ).all()
    faults = [seat for seat in latest if seat.verdict]
    if len(faults) >= settings.bench_faults:
        set_state(
            entry,
            EntryState.BENCHED,
            f"{counted(len(faults), 'fault')} in its last {counted(len(latest), 'match', 'matches')}. "
            f"The latest, in match {faults[0].match_id}: {faults[0].verdict}: {faults[0].detail}",
        )
        _log.warning("%s is benched on %s: %s", entry.bot.name, entry.ladder.name, entry.reason)
        # Otherwise a version that crashes would freeze its predecessor's rank.
        take_place(session, entry)


def _runs(session: Session, entry: Entry) -> list[Entry]:
    """All of the bot's entries on this ladder, oldest first."""
    same = (Entry.bot_id == entry.bot_id, Entry.ladder_id == entry.ladder_id)
    return list(session.scalars(select(Entry).where(*same).order_by(Entry.id)))
