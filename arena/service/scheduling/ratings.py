"""Applies results to ratings: one at a time as they come in, or all again from the start."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Protocol

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.ranking.calibration import calibration_for
from arena.ranking.luck import match_scale
from arena.ranking.rating import OrderSystem, Rating, RatingSystemName
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.service.bots.versions import find_bot
from arena.service.home import Home
from arena.service.ladders.entries import bench_if_due, by_margins, system_of, take_place_if_due
from arena.service.ladders.ladders import find_ladder
from arena.service.settings import LadderSettings
from arena.service.views import ApiModel
from arena.store.base import LARGEST_ID
from arena.store.bots import Entry, Ladder, LadderState
from arena.store.matches import Match, Purpose, SeatResult
from arena_sdk.president import Rules


class Rebuilt(ApiModel):
    ladder: str
    matches: int
    changed: list[str]
    """The versions, as NAME@NUMBER, whose stored figures differed from those that the results give."""


class Annulment(ApiModel):
    matches: int
    ladders: list[Rebuilt]


class _Length(Protocol):
    id: int
    deals: int
    leg_deals: int
    mirror: bool


class _Result(Protocol):
    points: int
    presidents: int
    scums: int
    verdict: str | None


@dataclass
class _Tally:
    """An entry's figures, under the names of its columns."""

    mu: float
    sigma: float
    score: float
    matches: int = 0
    faults: int = 0
    deals: int = 0
    points: int = 0
    presidents: int = 0
    scums: int = 0


@dataclass
class _Totals:
    """A ladder's figures, under the names of its columns."""

    matches: int = 0
    claimed: float = 0.0
    shown: float = 0.0


def rate_match(session: Session, match: Match, settings: LadderSettings) -> None:
    ladder = session.get_one(Ladder, match.ladder_id)
    seats = [seat for seat in match.seats if seat.entry_id is not None]
    entries = [session.get_one(Entry, seat.entry_id) for seat in seats]
    _Rater(ladder).apply(ladder, entries, seats, match)
    for seat, entry in zip(seats, entries, strict=True):
        seat.mu, seat.sigma = entry.mu, entry.sigma
        if seat.verdict:
            bench_if_due(session, entry, settings)
        take_place_if_due(session, entry)


def rebuild_ratings(home: Home, ladder: str | None = None, *, check: bool = False) -> list[Rebuilt]:
    """Work out one ladder's ratings, or all, from the results. With `check`, compare and change nothing."""
    with home.db.read() if check else home.db.write() as session:
        ladders = (
            [find_ladder(session, ladder)] if ladder else session.scalars(select(Ladder).order_by(Ladder.id)).all()
        )
        if not check:
            for each in ladders:
                _adopt(each, home.settings.ladder)
        return [_rebuild(session, each, store=not check) for each in ladders]


def adopt_rating_system(home: Home) -> None:
    """Rate the running ladders again if the settings name another system, but for those that chose their own."""
    with home.db.write() as session:
        for ladder in session.scalars(select(Ladder)).all():
            if _adopt(ladder, home.settings.ladder):
                _rebuild(session, ladder, store=True)


def switch_rating_system(home: Home, name: str, system: RatingSystemName) -> Rebuilt:
    """Give a ladder its own system, and rate all of its matches again."""
    with home.db.write() as session:
        ladder = find_ladder(session, name)
        if ladder.state == LadderState.CLOSED:
            raise NotAllowedError(f"The ladder {ladder.name!r} is closed, and can no longer be changed.")
        ladder.rating_system, ladder.own_rating_system = system, True
        return _rebuild(session, ladder, store=True)


def annul(
    home: Home, bot: str | None = None, match_ids: Sequence[int] = (), ladder: str | None = None, *, undo: bool = False
) -> Annulment:
    """Strike a bot's ladder matches, or the given ones, from the ratings. The results themselves are kept."""
    if (bot is None) == (not match_ids):
        raise ArenaError("Name either a bot or some matches.")
    with home.db.write() as session:
        chosen = [Match.purpose == Purpose.LADDER]
        if ladder is not None:
            chosen.append(Match.ladder_id == find_ladder(session, ladder).id)
        if bot is not None:
            bot_id = find_bot(session, bot).id
            chosen.append(Match.id.in_(select(SeatResult.match_id).where(SeatResult.bot_id == bot_id)))
            here = [] if ladder is None else [Entry.ladder_id == find_ladder(session, ladder).id]
            session.execute(update(Entry).where(Entry.bot_id == bot_id, *here).values(annulled=not undo))
        else:
            chosen.append(Match.id.in_([match_id for match_id in match_ids if 0 < match_id <= LARGEST_ID]))
            if missing := set(match_ids) - set(session.scalars(select(Match.id).where(*chosen))):
                raise NotFoundError(f"There is no ladder match {min(missing)}{f' on {ladder!r}' if ladder else ''}.")
        change = update(Match).where(*chosen, Match.annulled == undo).values(annulled=not undo)
        ladder_ids = session.scalars(change.returning(Match.ladder_id)).all()
        ladders = session.scalars(select(Ladder).where(Ladder.id.in_(set(ladder_ids))).order_by(Ladder.id)).all()
        return Annulment(matches=len(ladder_ids), ladders=[_rebuild(session, each, store=True) for each in ladders])


def _adopt(ladder: Ladder, settings: LadderSettings) -> bool:
    if ladder.state == LadderState.CLOSED or ladder.own_rating_system:
        return False
    if settings.rating_system is None or settings.rating_system == ladder.rating_system:
        return False
    ladder.rating_system = settings.rating_system
    return True


class _Rater:
    def __init__(self, ladder: Ladder) -> None:
        self.system = system_of(ladder)
        self._by_margins = by_margins(ladder)
        self._rules = Rules.from_stored(ladder.rules)
        self._old_faults_until = ladder.old_faults_until

    def apply(
        self, totals: Ladder | _Totals, tallies: Sequence[Entry | _Tally], results: Sequence[_Result], match: _Length
    ) -> None:
        faulted = next((index for index, result in enumerate(results) if result.verdict), None)
        before = [Rating(tally.mu, tally.sigma) for tally in tallies]
        points = [result.points / max(1, match.deals) for result in results]
        scale = match_scale(self._rules, match.leg_deals, match.mirror)
        if faulted is not None and match.id <= self._old_faults_until and isinstance(self.system, OrderSystem):
            after = self.system.lose_to_each(before, faulted)
        else:
            after = self.system.update(before, points, faulted, scale)
        totals.matches += 1
        if faulted is None:
            calibration = calibration_for(totals.claimed, totals.shown, by_margins=self._by_margins)
            calibration = calibration.after(before, points, scale)
            totals.claimed, totals.shown = calibration.claimed, calibration.shown
        for tally, result, rating in zip(tallies, results, after, strict=True):
            tally.mu, tally.sigma, tally.score = rating.mu, rating.sigma, rating.score
            tally.matches += 1
            tally.faults += result.verdict is not None
            # A match that was cut short dealt the bots unequal cards.
            if faulted is None:
                tally.deals += match.deals
                tally.points += result.points
                tally.presidents += result.presidents
                tally.scums += result.scums


def _rebuild(session: Session, ladder: Ladder, store: bool) -> Rebuilt:
    joined = select(Entry).where(Entry.ladder_id == ladder.id, Entry.joined_after.is_not(None))
    entries = session.scalars(joined.order_by(Entry.joined_after, Entry.id)).all()
    tallies, totals, corrections = _replay_results(session, ladder, deque(entries))
    changed = [e for e in entries if any(getattr(e, name) != value for name, value in vars(tallies[e.id]).items())]
    if store:
        ladder.matches, ladder.claimed, ladder.shown = totals.matches, totals.claimed, totals.shown
        for entry in changed:
            for name, value in vars(tallies[entry.id]).items():
                setattr(entry, name, value)
        if corrections:
            session.execute(update(SeatResult), corrections)
    names = [f"{entry.bot.name}@{entry.version.number}" for entry in changed]
    return Rebuilt(ladder=ladder.name, matches=totals.matches, changed=names)


def _replay_results(
    session: Session, ladder: Ladder, joining: deque[Entry]
) -> tuple[dict[int, _Tally], _Totals, list[dict[str, Any]]]:
    """Each entry's figures, the ladder's, and the seats whose stored rating is not the one found."""
    rater, tallies, totals, corrections = _Rater(ladder), dict[int, _Tally](), _Totals(), []

    def admit_until(match_id: int) -> None:
        while joining and (joining[0].joined_after or 0) < match_id:
            entry = joining.popleft()
            rating = rater.system.initial(tallies[entry.predecessor_id].mu if entry.predecessor_id else None)
            tallies[entry.id] = _Tally(rating.mu, rating.sigma, rating.score)

    rows = session.execute(
        select(*SeatResult.__table__.columns, Match.id, Match.deals, Match.leg_deals, Match.mirror, Match.annulled)
        .join_from(Match, SeatResult)
        .where(Match.ladder_id == ladder.id, Match.purpose == Purpose.LADDER, SeatResult.entry_id.is_not(None))
        .order_by(Match.id, SeatResult.position)
        .execution_options(yield_per=4_000)
    )
    for match_id, group in groupby(rows, key=lambda row: row.match_id):
        seats: list[Any] = list(group)
        admit_until(match_id)
        if not seats[0].annulled:
            rater.apply(totals, [tallies[seat.entry_id] for seat in seats], seats, seats[0])
        for seat in seats:
            mu, sigma = (None, None) if seat.annulled else (tallies[seat.entry_id].mu, tallies[seat.entry_id].sigma)
            if (mu, sigma) != (seat.mu, seat.sigma):
                corrections.append({"match_id": match_id, "position": seat.position, "mu": mu, "sigma": sigma})
    admit_until(LARGEST_ID + 1)
    return tallies, totals, corrections
