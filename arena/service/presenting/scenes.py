"""Says what is on the screen at each step. But for its deals, a scene is made from the presented report alone."""

from collections.abc import Sequence

from arena.records.text import counted
from arena.service.presenting.deals import totals
from arena.service.presenting.running_order import CLOSING, RANKS_ON_SCREEN, RunningOrder
from arena.service.presenting.views import Contender, Scene, ShownDeal
from arena.service.tournaments.schedule import STAND_IN
from arena.service.tournaments.steps import CHAMPION, EVERY_TABLE, STANDINGS, Phase, Step
from arena.service.tournaments.views import RoundView, TableSeat, TableView, TournamentReport, TournamentStanding
from arena.store.tournaments import Tournament

_MOST_NAMES = 32
_MOST_TABLES = 16
_MOST_TABLES_BEHIND = 4
_FORMATS = {"round-robin": "Round robin", "swiss": "Swiss", "knockout": "Knockout", "gauntlet": "Gauntlet"}


def scene_at(step: Step, tournament: Tournament, report: TournamentReport, order: RunningOrder) -> Scene:
    """`report` is as presented at this step."""
    if step == Step():
        return _opening(report)
    if step.phase == Phase.DEAL:
        return _deal(step, tournament, report, order)
    if step == CHAMPION:
        return _champion(report)
    if step.round == STANDINGS:
        return _standings(report, step, order.moved(step, -1))
    return _round(report, step) if step.table in (0, EVERY_TABLE) else _table(report, step)


def _opening(report: TournamentReport) -> Scene:
    field = _by_seed([row for row in report.standings if not row.problem])
    return Scene(
        kind="opening",
        heading=report.name,
        caption=f"{_FORMATS[report.format]} · {counted(len(field), 'entry', 'entries')}",
        entries=field[:_MOST_NAMES],
        more=len(field[_MOST_NAMES:]),
    )


def _round(report: TournamentReport, step: Step) -> Scene:
    *earlier, now = report.bracket
    behind = [each for each in earlier[-2:] if report.format == "knockout" and len(each.tables) <= _MOST_TABLES_BEHIND]
    return Scene(
        kind="round",
        heading=now.name,
        caption="The results" if step.phase == Phase.SCORES else "The draw",
        rounds=[_without_links(each) for each in [*behind, now]],
        more=len(now.tables[_MOST_TABLES:]),
        to_come=report.to_come if len(now.tables) <= _MOST_TABLES_BEHIND else [],
    )


def _without_links(drawn: RoundView) -> RoundView:
    """Gaps between the matches' ids could tell of a tie at a later table."""
    tables = [table.model_copy(update={"matches": []}) for table in drawn.tables[:_MOST_TABLES]]
    return drawn.model_copy(update={"tables": tables})


def _table(report: TournamentReport, step: Step) -> Scene:
    table, rows = report.bracket[-1].tables[step.table - 1], {row.seed: row for row in report.standings}
    heading = _table_name(report, step)
    if step.phase == Phase.SCORES:
        entries = [
            _contender(rows[seat.seed], figure=f"{seat.points:,}", note=_outcome(seat, table), lit=seat.advances)
            for seat in table.seats
        ]
        caption = "The result, in points" if table.finished else "A tie"
        return Scene(kind="scores", heading=heading, caption=caption, entries=entries, remarks=table.ties)
    remarks = [f"The table is filled up with {counted(table.house_bots, 'house bot')}."] if table.house_bots else []
    if step.round == report.rounds:
        remarks.append("The scores of this round stay hidden until the standings.")
    entries = _by_seed([rows[seat.seed] for seat in table.seats])
    return Scene(kind="table", heading=heading, caption="At the table", entries=entries, remarks=remarks)


def _outcome(seat: TableSeat, table: TableView) -> str:
    level = not table.finished and [each.score for each in table.seats].count(seat.score) > 1
    notes = {counted(seat.faults, "fault"): seat.faults, "Level": level, "Goes on": seat.advances}
    return " · ".join(note for note, applies in notes.items() if applies)


def _table_name(report: TournamentReport, step: Step) -> str:
    now = report.bracket[-1]
    return now.name if len(now.tables) == 1 else f"{now.name}, table {step.table}"


def _deal(step: Step, tournament: Tournament, report: TournamentReport, order: RunningOrder) -> Scene:
    deal = order.deals(step)[step.deal]
    scheduled = deal.scheduled
    # An entry that has forfeited the match keeps its colour for the house bot in its seat.
    seats = sorted(
        range(len(scheduled.lineup)), key=lambda seat: (scheduled.lineup[seat] is None, scheduled.lineup[seat])
    )
    players = [scheduled.lineup[seat] if scheduled.lineup[seat] in deal.points else None for seat in seats]
    points: list[int | None] = [None] * len(players)
    if step.round < (report.rounds or 0):
        before = (scheduled.number, deal.index)
        so_far = totals([each for each in order.at_table(step) if (each.scheduled.number, each.index) < before])
        points = [None if player is None else so_far[player] for player in players]
    match = f"Further match {step.extra}" if step.extra else f"Match {scheduled.number}"
    place = [match] * bool(report.bracket) + [f"Leg {deal.leg + 1}"] * report.mirror + [f"Deal {deal.number + 1}"]
    return Scene(
        kind="deal",
        heading=_table_name(report, step) if report.bracket else report.name,
        caption=" · ".join(place),
        deal=ShownDeal(
            match=scheduled.match_id,
            index=deal.index,
            order=seats,
            bots=[f"house:{STAND_IN}" if each is None else tournament.entries[each].name for each in players],
            points=points,
        ),
    )


def _standings(report: TournamentReport, step: Step, previous: Step) -> Scene:
    rows = [row for row in report.standings if not row.problem]
    waiting = [row for row in rows if row.rank is None]
    ranks: list[Contender | int] = [
        _ranked(report, row, lit=row.rank == 1 or not previous.reveals(row.rank)) if row.rank else place
        for place, row in enumerate(rows, 1)
    ]
    first = max(0, min(len(waiting), len(rows) - 1)) // RANKS_ON_SCREEN * RANKS_ON_SCREEN
    # A shared rank can reach past the screen's last place.
    lit = [place for place, each in enumerate(ranks, 1) if isinstance(each, Contender) and each.lit]
    end = min(max([first + RANKS_ON_SCREEN, *lit]), first + 2 * RANKS_ON_SCREEN)
    unit = "table points" if report.format == "swiss" else "points a deal"
    return Scene(
        kind="standings",
        heading=report.name if step == CLOSING else "The standings",
        caption=f"{'The final standings' if step == CLOSING else 'From last to first'}, with {unit}",
        ranks=ranks[first:end],
        entries=_by_seed(waiting)[:_MOST_NAMES],
        more=len(waiting[_MOST_NAMES:]),
    )


def _champion(report: TournamentReport) -> Scene:
    champions = [_ranked(report, row, lit=True) for row in report.standings if row.rank == 1]
    return Scene(
        kind="champion",
        heading="Champion" if len(champions) == 1 else "Joint champions",
        caption=report.name,
        entries=champions[:RANKS_ON_SCREEN],
        more=len(champions[RANKS_ON_SCREEN:]),
        remarks=report.bracket[-1].tables[0].ties if report.format == "knockout" and report.bracket else [],
    )


def _ranked(report: TournamentReport, row: TournamentStanding, lit: bool) -> Contender:
    if report.format == "swiss":
        return _contender(row, rank=row.rank, figure=f"{row.table_points:g}", lit=lit)
    if report.format == "knockout" and row.round_reached:
        reached = report.bracket[row.round_reached - 1]
        places = {seat.seed: place for table in reached.tables for place, seat in enumerate(table.seats, 1)}
        # The place comes before the score, which would otherwise seem out of order.
        note = reached.name if reached.number == report.rounds else f"{reached.name}, place {places[row.seed]}"
        return _contender(row, rank=row.rank, figure=f"{row.table_score:.3f}", note=note, lit=lit)
    return _contender(row, rank=row.rank, figure=f"{row.score or 0:.3f}", lit=lit)


def _by_seed(rows: Sequence[TournamentStanding]) -> list[Contender]:
    return [_contender(row) for row in sorted(rows, key=lambda row: row.seed)]


def _contender(
    row: TournamentStanding, rank: int | None = None, figure: str = "", note: str = "", lit: bool = False
) -> Contender:
    owner = None if row.owner == row.bot else row.owner
    return Contender(bot=row.bot, owner=owner, seed=row.seed, rank=rank, figure=figure, note=note, lit=lit)
