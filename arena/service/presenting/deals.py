"""Finds the deals of a tournament that are worth showing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from arena.records.replay_file import decode
from arena.service.tournaments.schedule import VALIDATION_ROUND
from arena.store.matches import StoredReplay
from arena.store.tournaments import ScheduledMatch, Tournament


@dataclass(frozen=True)
class CountedDeal:
    """A deal of a match that counted."""

    scheduled: ScheduledMatch
    index: int
    leg: int
    number: int
    points: dict[int, int]
    """By the entries' positions. House bots are left out."""

    @property
    def address(self) -> list[int | None]:
        """Its match's id, and its leg and number as the viewer counts them."""
        return [self.scheduled.match_id, self.leg + 1, self.number + 1]


def counted_deals(session: Session, tournament: Tournament, *chosen: ColumnElement[bool]) -> list[CountedDeal]:
    """Those of the chosen scheduled matches, in the order of the draw."""
    query = (
        select(ScheduledMatch, StoredReplay.data)
        .join(StoredReplay, StoredReplay.match_id == ScheduledMatch.match_id)
        .where(ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.round != VALIDATION_ROUND, *chosen)
    )
    deals = []
    for scheduled, data in session.execute(query.order_by(ScheduledMatch.id)):
        seats = [(seat, player) for seat, player in enumerate(scheduled.lineup) if player is not None]
        for index, (leg, number, points) in enumerate(_points_of_deals(data)):
            scored = {player: points[seat] for seat, player in seats if seat not in scheduled.forfeits}
            deals.append(CountedDeal(scheduled, index, leg, number, scored))
    return deals


def totals(deals: Sequence[CountedDeal]) -> Counter[int]:
    points = Counter[int]()
    for deal in deals:
        points.update(deal.points)
    return points


def deciding_deals(
    earlier: Sequence[CountedDeal], deals: Sequence[CountedDeal], players: Sequence[int], places: int
) -> list[CountedDeal]:
    """The one in which the winners of these `places` took the lead for good, and the one that put it out of reach.

    If they end level with another, it is the last one.
    """
    if not deals or len(players) <= places:
        return []
    order = sorted(players, key=totals([*earlier, *deals]).__getitem__, reverse=True)
    points, leads = totals(earlier), []
    for deal in deals:
        points.update(deal.points)
        leads.append(min(points[each] for each in order[:places]) - max(points[each] for each in order[places:]))
    if leads[-1] == 0:
        return [deals[-1]]
    most_in_a_deal = len(deals[0].scheduled.lineup) - 1
    ahead = max((at + 1 for at, lead in enumerate(leads) if lead <= 0), default=0)
    safe = next(at for at, lead in enumerate(leads) if lead > most_in_a_deal * (len(deals) - 1 - at))
    return [deals[at] for at in sorted({ahead, safe})]


def best_against(deals: Sequence[CountedDeal], player: int, rival: int) -> CountedDeal | None:
    """The last of the deals in which `player` gained most on `rival`."""
    return max(reversed(deals), key=lambda deal: deal.points[player] - deal.points[rival], default=None)


@lru_cache(maxsize=64)
def _points_of_deals(data: bytes) -> list[tuple[int, int, dict[int, int]]]:
    """Each deal's leg and number, and its points by bot. A match that a fault cut short has none."""
    replay = decode(data)
    return [
        (leg, number, {deal.players[seat]: points for points, seat in enumerate(reversed(deal.finish))})
        for leg, record in enumerate(() if replay.faults else replay.legs)
        for number, deal in enumerate(record.deals)
    ]
