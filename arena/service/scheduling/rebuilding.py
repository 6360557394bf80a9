"""Works out a ladder's ratings again from its results, while play goes on.

A change that outdates them raises `Ladder.rebuilds_due` in its own transaction. The results are then gone through
outside the write lock, and one short transaction takes in the newest and stores the ratings.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import fields
from itertools import groupby
from typing import Any

from filelock import BaseFileLock, FileLock
from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from arena.service.home import Home
from arena.service.scheduling.rater import Rater, Tally, Totals
from arena.service.views import ApiModel
from arena.store.base import LARGEST_ID
from arena.store.bots import Bot, Entry, Ladder, Version
from arena.store.finals import Final
from arena.store.matches import Match, Purpose, SeatResult

_MATCHES_AT_ONCE = 250
_FIGURES = [field.name for field in fields(Tally)]
_SEAT = (SeatResult.match_id == bindparam("match"), SeatResult.position == bindparam("seat"))


class Rebuilt(ApiModel):
    ladder: str
    matches: int
    changed: list[str]
    """The versions, as NAME@NUMBER, whose stored figures differed from those that the results give."""


def check_ladder(home: Home, ladder_id: int, progress: Callable[[str], None]) -> Rebuilt:
    """Changes nothing."""
    rerun = _Rerun(home, ladder_id)
    while True:
        with home.db.read() as session:
            if not rerun.is_current(session):
                rerun = _Rerun(home, ladder_id)
            elif not rerun.advance(session):
                return rerun.report(rerun.differences(session))
        rerun.corrections.clear()
        progress(rerun.progress)


def rebuild_ladder(home: Home, ladder_id: int, progress: Callable[[str], None]) -> Rebuilt:
    with _lock(home, ladder_id):
        return _rebuild(home, ladder_id, progress)


def finish_rebuilds(home: Home) -> None:
    """Carry out those that are due, and that nobody is at work on."""
    with home.db.read() as session:
        due = session.scalars(select(Ladder.id).where(Ladder.rebuilds_due > 0)).all()
    for ladder_id in due:
        try:
            with _lock(home, ladder_id).acquire(blocking=False):
                _rebuild(home, ladder_id, lambda _: None)
        except TimeoutError:
            continue


def _lock(home: Home, ladder_id: int) -> BaseFileLock:
    return FileLock(home.created() / f"ratings-{ladder_id}.lock")


def _rebuild(home: Home, ladder_id: int, progress: Callable[[str], None]) -> Rebuilt:
    rerun = _Rerun(home, ladder_id)
    while True:
        with home.db.read() as session:
            more = rerun.advance(session)
        with home.db.write() as session:
            if not rerun.is_current(session):
                rerun = _Rerun(home, ladder_id)
                continue
            if done := not more and not rerun.advance(session):
                rebuilt = rerun.store(session)
            if rerun.corrections:
                session.connection().execute(update(SeatResult).where(*_SEAT), rerun.corrections)
                rerun.corrections.clear()
        if done:
            return rebuilt
        progress(rerun.progress)


class _Rerun:
    """The figures that a ladder's matches give, up to some match."""

    def __init__(self, home: Home, ladder_id: int) -> None:
        with home.db.read() as session:
            self._ladder = session.get_one(Ladder, ladder_id)
        self._rater, self._totals = Rater(self._ladder), Totals()
        self._tallies: dict[int, Tally] = {}
        self._last_match = 0
        self.corrections: list[dict[str, Any]] = []
        """For the seats whose stored rating is not the one found."""

    @property
    def progress(self) -> str:
        done = self._totals.matches
        return f"Rating {self._ladder.name}: {done:,} of about {max(done, self._ladder.matches):,} matches"

    def is_current(self, session: Session) -> bool:
        return session.get_one(Ladder, self._ladder.id).rebuilds_due == self._ladder.rebuilds_due

    def advance(self, session: Session) -> bool:
        """Take in some more matches. Returns whether any may be left."""
        rated = (Match.ladder_id == self._ladder.id, Match.purpose == Purpose.LADDER, Match.id > self._last_match)
        ids = session.scalars(select(Match.id).where(*rated).order_by(Match.id).limit(_MATCHES_AT_ONCE)).all()
        more = len(ids) == _MATCHES_AT_ONCE
        joined = Entry.joined_after.between(self._last_match, ids[-1] if more else LARGEST_ID)
        entries = select(Entry.id, Entry.joined_after, Entry.predecessor_id).filter_by(ladder_id=self._ladder.id)
        found = session.execute(entries.where(joined).order_by(Entry.joined_after, Entry.id))
        joining = deque(entry for entry in found if entry.id not in self._tallies)

        def admit_until(match_id: int) -> None:
            while joining and joining[0].joined_after < match_id:
                entry = joining.popleft()
                before = self._tallies[entry.predecessor_id].mu if entry.predecessor_id else None
                rating = self._rater.system.initial(before)
                self._tallies[entry.id] = Tally(rating.mu, rating.sigma, rating.score)

        rows = session.execute(
            select(*SeatResult.__table__.columns, Match.deals, Match.leg_deals, Match.mirror, Match.annulled)
            .join_from(Match, SeatResult)
            .where(Match.id.in_(ids), SeatResult.entry_id.is_not(None))
            .order_by(Match.id, SeatResult.position)
        ).all()
        final = session.get(Final, self._ladder.id)
        for match_id, seats in groupby(rows, key=lambda row: row.match_id):
            admit_until(match_id)
            self._apply(list(seats), in_season=final is None or match_id <= final.after_match)
        admit_until(LARGEST_ID + 1)
        self._last_match = ids[-1] if ids else self._last_match
        return more

    def differences(self, session: Session) -> dict[int, str]:
        """The entries whose stored figures are not those found, with their names."""
        rows = session.execute(
            select(Entry.id, Bot.name, Version.number, *(getattr(Entry, name) for name in _FIGURES))
            .join(Entry.bot)
            .join(Entry.version)
            .where(Entry.ladder_id == self._ladder.id, Entry.joined_after.is_not(None))
            .order_by(Entry.joined_after, Entry.id)
        )
        return {
            entry_id: f"{name}@{number}"
            for entry_id, name, number, *figures in rows
            if Tally(*figures) != self._tallies[entry_id]
        }

    def report(self, changed: dict[int, str]) -> Rebuilt:
        return Rebuilt(ladder=self._ladder.name, matches=self._totals.matches, changed=list(changed.values()))

    def store(self, session: Session) -> Rebuilt:
        if changed := self.differences(session):
            session.execute(update(Entry), [{"id": each, **vars(self._tallies[each])} for each in changed])
        session.execute(update(Ladder).filter_by(id=self._ladder.id).values(rebuilds_due=0, **vars(self._totals)))
        return self.report(changed)

    def _apply(self, seats: list[Any], in_season: bool) -> None:
        tallies = [self._tallies[seat.entry_id] for seat in seats]
        if is_rated := in_season and not seats[0].annulled:
            self._rater.apply(self._totals, tallies, seats, seats[0])
        elif not seats[0].annulled:
            self._totals.matches += 1
        for seat, tally in zip(seats, tallies, strict=True):
            mu, sigma = (tally.mu, tally.sigma) if is_rated else (None, None)
            if (mu, sigma) != (seat.mu, seat.sigma):
                self.corrections.append({"match": seat.match_id, "seat": seat.position, "mu": mu, "sigma": sigma})
