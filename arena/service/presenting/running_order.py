"""Says which step follows which."""

from collections.abc import Iterator
from functools import cached_property

from sqlalchemy.orm import Session

from arena.ranking.formats.base import Result
from arena.ranking.formats.knockout import Knockout
from arena.service.presenting.deals import CountedDeal, best_against, counted_deals, deciding_deals
from arena.service.tournaments.plan import format_of
from arena.service.tournaments.schedule import results_of
from arena.service.tournaments.steps import NO_RANK, STANDINGS, Phase, Reveals, Step
from arena.service.tournaments.views import TournamentReport
from arena.store.tournaments import ScheduledMatch, Tournament

RANKS_ON_SCREEN = 8
"""The best so many are revealed one by one, and the others a screen at a time."""
CLOSING = Step(STANDINGS)


class RunningOrder:
    """Only the replays of the table on show and its neighbours are read, so a large tournament costs no more."""

    def __init__(self, session: Session, tournament: Tournament, whole: TournamentReport) -> None:
        self._session, self._tournament, self._whole = session, tournament, whole
        self._layout = format_of(tournament)
        self._reveals = Reveals(self._layout, results_of(session, tournament))
        self._chosen = tournament.chosen_deals or []

    def moved(self, step: Step, by: int) -> Step:
        """The next step, the previous one, or with 0 the one that stands for `step`. It stops at both ends."""
        here = next((each for each in self._walk(step, -1) if each <= step), Step())
        if by == 0:
            return here
        return next((each for each in self._walk(here, by) if (each > here if by > 0 else each < here)), here)

    def deals(self, step: Step) -> list[CountedDeal]:
        """Those that are shown in a row at this point."""
        if step.round == STANDINGS:
            return self._chosen_deals or self._deals_of_the_best_two()
        at_table = self.at_table(step)
        own = [deal for deal in at_table if self._reveals.extra(deal.scheduled.number) == step.extra]
        if any(deal.address in self._chosen for deal in at_table):
            return [deal for deal in own if deal.address in self._chosen]
        earlier = [deal for deal in at_table if self._reveals.extra(deal.scheduled.number) < step.extra]
        players = [seat.seed - 1 for seat in self._whole.bracket[step.round - 1].tables[step.table - 1].seats]
        places = self._layout.places(step.round, len(players)) if isinstance(self._layout, Knockout) else 1
        return deciding_deals(earlier, own, players, places)

    def at_table(self, step: Step) -> list[CountedDeal]:
        here = (ScheduledMatch.round == step.round, ScheduledMatch.table == step.table)
        return counted_deals(self._session, self._tournament, *here)

    def _walk(self, start: Step, direction: int) -> Iterator[Step]:
        for step in self._outline[::direction]:
            section = start._replace(deal=0)
            if step < section if direction > 0 else step > section:
                continue
            count = len(self.deals(step)) if step.phase == Phase.DEAL else 1
            yield from [step._replace(deal=deal) for deal in range(count)][::direction]

    @cached_property
    def _outline(self) -> list[Step]:
        """One step stands in it for each row of deals."""
        if self._whole.state != "finished":
            return [Step()]
        scores = {self._reveals.step(each.planned) for each in self._reveals.results}
        return sorted({Step(), *self._tables(), *scores, *self._standings(), CLOSING})

    def _tables(self) -> Iterator[Step]:
        """A Swiss tournament has too many tables to visit them all, so its draw introduces the others."""
        chosen = {(deal.scheduled.round, deal.scheduled.table) for deal in self._chosen_deals}
        for drawn in self._whole.bracket:
            yield Step(drawn.number)
            for table in drawn.tables:
                if self._whole.format == "knockout" or table.number == 1 or (drawn.number, table.number) in chosen:
                    yield Step(drawn.number, table.number)
                    for extra in range(table.extra_matches + 1):
                        yield Step(drawn.number, table.number, extra, Phase.DEAL)

    def _standings(self) -> Iterator[Step]:
        ranks = [row.rank for row in self._whole.standings if row.rank]
        # By place, since a screen that was left part hidden would tell of a shared rank to come.
        ranks = [NO_RANK, *ranks[:RANKS_ON_SCREEN], *ranks[::RANKS_ON_SCREEN]]
        yield from map(Step.revealing, ranks)
        if not self._whole.bracket:
            # Any sooner, the deals would tell who the best two are.
            yield Step.revealing(min(rank for rank in ranks if rank > 2))._replace(phase=Phase.DEAL)

    @cached_property
    def _chosen_deals(self) -> list[CountedDeal]:
        matches = ScheduledMatch.match_id.in_([address[0] for address in self._chosen])
        return [
            deal for deal in counted_deals(self._session, self._tournament, matches) if deal.address in self._chosen
        ]

    def _deals_of_the_best_two(self) -> list[CountedDeal]:
        """The best deal of each against the other, by seed, so that neither gives the winner away."""
        pair = sorted(row.seed - 1 for row in self._whole.standings[:2] if row.rank)
        met = [each for each in self._reveals.results if len(_scores(each, pair)) == 2]
        deals = []
        for player, rival in (pair, pair[::-1]) if met else ():
            best = max(met, key=lambda each: (points := _scores(each, pair))[player] - points[rival]).planned
            here = (ScheduledMatch.table == best.table, ScheduledMatch.number == best.number)
            deals.append(best_against(counted_deals(self._session, self._tournament, *here), player, rival))
        return list({(deal.scheduled.id, deal.index): deal for deal in deals if deal}.values())


def _scores(result: Result, players: list[int]) -> dict[int | None, float]:
    """Those of the players who finished this match."""
    seats = zip(result.planned.lineup, result.showings, strict=True)
    return {each: float(showing.points_per_deal) for each, showing in seats if each in players and not showing.faulted}
