"""A ladder's standings."""

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from arena.ranking.calibration import calibration_for
from arena.ranking.rank_ranges import rank_ranges
from arena.ranking.rating import Rating, is_placed
from arena.service.access import ORGANISER
from arena.service.bots.versions import find_bot
from arena.service.home import Home
from arena.service.ladders.entries import RANK_ORDER, RANKED, by_margins, rating_of
from arena.service.ladders.final import final_of
from arena.service.ladders.ladders import find_ladder
from arena.service.reports.final_standings import final_standings
from arena.service.views import Page, Provisional, Standing
from arena.store.bots import Entry, EntryState, Ladder


def leaderboard(
    home: Home, ladder: str | None = None, offset: int = 0, limit: int | None = None, season: bool = False
) -> Page[Standing]:
    """Best first: the final's standings once it has begun, unless `season` is asked for. The cursor is an offset."""
    with home.db.read() as session:
        found = find_ladder(session, ladder)
        if not season and (final := final_of(session, found)):
            standings = final_standings(session, final)
            items = standings[offset:][:limit]
            return Page(items=items, next=offset + len(items) if offset + len(items) < len(standings) else None)
        board = _Board(session, found)
        rows = range(len(board.entry_ids))[offset:][:limit]
        return Page(items=board.standings(rows), next=rows.stop if rows.stop < len(board.entry_ids) else None)


def standing(home: Home, bot: str, ladder: str | None = None) -> Standing | None:
    """One bot's row, if it is on the season's leaderboard."""
    with home.db.read() as session:
        found = find_ladder(session, ladder)
        listed = (Entry.bot_id == find_bot(session, bot, ORGANISER).id, Entry.ladder_id == found.id, RANKED)
        if (entry_id := session.scalar(select(Entry.id).where(*listed))) is None:
            return None
        board = _Board(session, found)
        row = board.entry_ids.index(entry_id)
        return board.standings(range(row, row + 1))[0]


class _Board:
    def __init__(self, session: Session, ladder: Ladder) -> None:
        self._session = session
        self._ladder = ladder
        listed = select(Entry.id, Entry.mu, Entry.sigma).where(Entry.ladder_id == ladder.id, RANKED)
        rows = session.connection().execute(listed.order_by(*RANK_ORDER)).all()
        self.entry_ids: list[int] = [row[0] for row in rows]
        self._ratings = [Rating(mu, sigma) for _, mu, sigma in rows]

    def standings(self, rows: range) -> list[Standing]:
        if not rows:
            return []
        whole = select(Entry).options(joinedload(Entry.bot), joinedload(Entry.version))
        wanted = self.entry_ids[rows.start : rows.stop]
        entries = {entry.id: entry for entry in self._session.scalars(whole.where(Entry.id.in_(wanted)))}
        holders = [entry.bot_id for entry in entries.values() if entry.state == EntryState.REPLACED]
        waiting = whole.where(Entry.bot_id.in_(holders), Entry.ladder_id == self._ladder.id)
        successors = {e.bot_id: e for e in self._session.scalars(waiting) if e.state == EntryState.ACTIVE}
        calibration = calibration_for(self._ladder.claimed, self._ladder.shown, by_margins=by_margins(self._ladder))
        ranges = rank_ranges(self._ratings, rows, calibration.doubt_among(self._ratings))
        return [
            _standing(row + 1, ranks, entries[entry_id], successors.get(entries[entry_id].bot_id))
            for row, entry_id, ranks in zip(rows, wanted, ranges, strict=True)
        ]


def _standing(rank: int, ranks: tuple[int, int], entry: Entry, successor: Entry | None) -> Standing:
    return Standing(
        rank=rank,
        best_rank=ranks[0],
        worst_rank=ranks[1],
        bot=entry.bot.name,
        owner=entry.bot.owner,
        version=entry.version.number,
        rating=entry.score,
        mu=entry.mu,
        sigma=entry.sigma,
        matches=entry.matches,
        points_per_deal=entry.points / entry.deals if entry.deals else None,
        president_rate=entry.presidents / entry.deals if entry.deals else None,
        scum_rate=entry.scums / entry.deals if entry.deals else None,
        faults=entry.faults,
        placed=is_placed(rating_of(entry), entry.matches),
        benched=entry.reason if entry.state == EntryState.BENCHED else None,
        provisional=None if successor is None else _provisional(successor),
    )


def _provisional(entry: Entry) -> Provisional:
    version = entry.version.number
    return Provisional(version=version, rating=entry.score, mu=entry.mu, sigma=entry.sigma, matches=entry.matches)
