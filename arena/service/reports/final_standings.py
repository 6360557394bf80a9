"""The standings of a season's final, as far as it has been played."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload

from arena.ranking.final import chances_of_being_best, too_close
from arena.ranking.rank_ranges import rank_ranges
from arena.ranking.rating import is_placed
from arena.service.ladders.final import FinalSoFar
from arena.service.views import Standing
from arena.store.bots import Entry
from arena.store.matches import Match, SeatResult


def final_standings(session: Session, final: FinalSoFar) -> list[Standing]:
    ranked = final.ranked
    contending = [rating for contestant, rating in ranked if final.can_win(contestant)]
    chances, ranges = (chances_of_being_best(contending), rank_ranges(contending)) if contending else ([], [])
    whole = select(Entry).options(joinedload(Entry.bot), joinedload(Entry.version))
    wanted = Entry.id.in_([contestant.entry_id for contestant, _ in ranked])
    entries = {entry.id: entry for entry in session.scalars(whole.where(wanted))}
    rates = _rates(session, final)
    standings = []
    for row, (contestant, rating) in enumerate(ranked):
        entry, contends = entries[contestant.entry_id], row < len(contending)
        best_rank, worst_rank = ranges[row] if contends else (len(contending) + 1, len(ranked))
        points, presidents, scums = rates.get(entry.version_id, (None, None, None))
        standings.append(
            Standing(
                rank=row + 1,
                best_rank=best_rank,
                worst_rank=worst_rank,
                bot=entry.bot.name,
                owner=entry.bot.owner,
                version=entry.version.number,
                rating=rating.mu,
                mu=rating.mu,
                sigma=rating.sigma,
                matches=contestant.matches,
                points_per_deal=points,
                president_rate=presidents,
                scum_rate=scums,
                faults=contestant.faults,
                placed=is_placed(rating, contestant.matches),
                benched=entry.reason if contestant.benched else None,
                provisional=None,
                chance_best=round(chances[row], 4) if contends else 0.0,
                too_close_to_next=row + 1 < len(contending) and too_close(rating, contending[row + 1]),
            )
        )
    return standings


def _rates(session: Session, final: FinalSoFar) -> dict[int, tuple[float, float, float]]:
    """For each version, its points a deal and how often it was President and Scum."""
    totals = select(
        SeatResult.version_id,
        func.sum(Match.deals),
        func.sum(SeatResult.points),
        func.sum(SeatResult.presidents),
        func.sum(SeatResult.scums),
    ).join_from(Match, SeatResult)
    rows = session.execute(totals.where(final.counted, ~Match.faulted).group_by(SeatResult.version_id))
    return {version: (points / deals, top / deals, bottom / deals) for version, deals, points, top, bottom in rows}
