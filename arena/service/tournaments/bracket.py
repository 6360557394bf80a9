"""Works out the tables of a Swiss tournament or a knockout, round by round."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.ranking.formats.base import Format, Result, by_table, tallies
from arena.ranking.formats.knockout import Knockout
from arena.ranking.formats.swiss import Swiss
from arena.records.text import counted
from arena.service.tournaments.plan import plan_of
from arena.service.tournaments.schedule import VALIDATION_ROUND, slot
from arena.service.tournaments.views import RoundToCome, RoundView, TableSeat, TableView
from arena.store.matches import Match
from arena.store.tournaments import ScheduledMatch, Tournament

# By the rounds that follow.
_LAST_ROUNDS = {0: "Final", 1: "Semi-finals", 2: "Quarter-finals"}
_TIE_BREAKS = {"faults": "fewer faults", "presidents": "more deals as President", "seed": "the better seed"}


def matches_by_slot(session: Session, tournament: Tournament) -> dict[str, list[int]]:
    match_ids = defaultdict[str, list[int]](list)
    for match_id, its_slot in session.execute(select(Match.id, Match.slot).where(Match.tournament_id == tournament.id)):
        match_ids[its_slot or ""].append(match_id)
    return match_ids


def bracket_of(
    session: Session, tournament: Tournament, layout: Format, results: list[Result], match_ids: Mapping[str, list[int]]
) -> list[RoundView]:
    """Every round that has been drawn, with only these results and matches in it."""
    if not isinstance(layout, Swiss | Knockout):
        return []
    rounds = defaultdict[int, defaultdict[int, list[ScheduledMatch]]](lambda: defaultdict(list))
    drawn = select(ScheduledMatch).where(
        ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.round != VALIDATION_ROUND
    )
    for scheduled in session.scalars(drawn.order_by(ScheduledMatch.round, ScheduledMatch.table)):
        rounds[scheduled.round][scheduled.table].append(scheduled)
    played, deals, views = by_table(results), plan_of(tournament).deals_in_a_match, []
    for number, tables in rounds.items():
        shown = [
            _table(tournament, layout, deals, scheduled_matches, played.get((number, table), []), match_ids)
            for table, scheduled_matches in tables.items()
        ]
        views.append(RoundView(number=number, name=round_name(layout, number), tables=shown))
    return views


def rounds_to_come(layout: Format, drawn: int) -> list[RoundToCome]:
    """A knockout's shape follows from the size of its field alone."""
    return [
        RoundToCome(number=number, name=round_name(layout, number), seats=seats)
        for number, seats in enumerate(layout.shape if isinstance(layout, Knockout) else [], 1)
        if number > drawn
    ]


def round_name(layout: Format, number: int) -> str:
    name = _LAST_ROUNDS.get(layout.last - number) if isinstance(layout, Knockout) else None
    return name or f"Round {number}"


def _table(
    tournament: Tournament,
    layout: Swiss | Knockout,
    deals_in_a_match: int,
    scheduled_matches: list[ScheduledMatch],
    at_table: list[Result],
    match_ids: Mapping[str, list[int]],
) -> TableView:
    found, lineup = tallies(at_table), scheduled_matches[0].lineup
    players = sorted(position for position in lineup if position is not None)
    knockout = layout if isinstance(layout, Knockout) else None
    advancing, tie_breaks = (knockout.advancing(at_table), knockout.tie_breaks(at_table)) if knockout else ([], {})
    seats = [
        TableSeat(
            bot=tournament.entries[player].name,
            seed=player + 1,
            score=float(found[player].points_per_deal) if at_table else None,
            points=round(found[player].points_per_deal * len(at_table) * deals_in_a_match) if at_table else None,
            faults=found[player].faults,
            advances=player in advancing,
            tie_break=tie_breaks.get(player),
        )
        for player in sorted(players, key=lambda player: found[player].merit, reverse=True)
    ]
    extra = len(at_table) - layout.matches
    finished = knockout.decided(at_table) if knockout else extra >= 0
    return TableView(
        number=scheduled_matches[0].table,
        seats=seats,
        house_bots=lineup.count(None),
        matches=sorted(match_id for each in scheduled_matches for match_id in match_ids.get(slot(each), ())),
        finished=finished,
        extra_matches=max(0, extra),
        ties=_ties(seats, extra) if finished else ["It is tied, so the table plays a further match."] * (extra >= 0),
    )


def _ties(seats: Sequence[TableSeat], extra: int) -> list[str]:
    played_on = [f"It was tied, so the table played {counted(extra, 'further match', 'further matches')}."]
    return played_on * (extra > 0) + [
        f"{seat.bot} is level with {seats[place + 1].bot}, and wins the tie-break with {_TIE_BREAKS[seat.tie_break]}."
        for place, seat in enumerate(seats)
        if seat.tie_break
    ]
