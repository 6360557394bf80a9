"""Prints tournaments."""

from collections.abc import Sequence
from urllib.parse import quote

from arena.cli.display.output import command, print_table, say
from arena.records.text import counted
from arena.service.tournaments.views import RoundView, TableSeat, TournamentReport, TournamentStanding, TournamentView

_PREPARING = {"building": "Building the entries", "checking": "Validating the entries"}


def stage(tournament: TournamentView) -> str:
    if tournament.state in _PREPARING:
        return _PREPARING[tournament.state]
    return f"Round {tournament.round} of {tournament.rounds}" if tournament.rounds else "Matches"


def print_tournaments(tournaments: Sequence[TournamentView]) -> None:
    rows = [
        [
            each.name,
            each.format,
            each.state,
            ", ".join(word for word, holds in (("private", not each.published), ("held", each.held)) if holds)
            or "public",
            each.entries,
            _played(each),
            f"{each.created_at.astimezone():%Y-%m-%d %H:%M}",
        ]
        for each in tournaments
    ]
    print_table(["Name", "Format", "State", "Results", ">Entries", ">Matches", "Started"], rows)


def print_report(report: TournamentReport) -> None:
    _print_rounds(report)
    matches = "match" if report.matches_planned == 1 else "matches"
    title = f"{report.name}: {report.format}, {report.state}, {_played(report)} {matches} played"
    if ranked := [row for row in report.standings if not row.problem]:
        _print_standings(report, ranked, title)
    else:
        say(title, "bold")
    if report.state == "finished" and [row.rank for row in ranked].count(1) == 1:
        bot, owner = ranked[0].bot, ranked[0].owner
        say(f"{bot}{'' if owner in (None, bot) else f', by {owner},'} is the champion.", "bold")
    print_audience(report)
    if report.reason:
        say(report.reason, "yellow")
    for row in report.standings:
        if row.disqualified:
            say(f"{row.bot}{f' (mark {row.mark})' if row.mark else ''} is disqualified: {row.disqualified}", "yellow")
    print_broken(report)
    stored = (row for row in report.standings if row.stored_as and not row.disqualified)
    if troubled := next((row for row in stored if row.problem or row.faults), None):
        say(f"See a bot's output and faults with: {command('logs', troubled.stored_as)}", "dim")


def print_broken(report: TournamentReport) -> None:
    if report.broken:
        say(f"Left out: {counted(report.broken, 'broken entry', 'broken entries')}", "bold yellow")
    for row in report.standings:
        if row.problem and not row.disqualified:
            say(f"  {row.bot}{f' (mark {row.mark})' if row.mark else ''}: {row.problem}")


def print_audience(tournament: TournamentView) -> None:
    if not tournament.published:
        # Without --hold, the command would give away the results that are held.
        publish = command("tournament", "publish", tournament.name, *(["--hold"] if tournament.held else []))
        say(f"On the site it is private, until: {publish}", "dim")
    if tournament.held:
        print_held(tournament)


def print_held(tournament: TournamentView) -> None:
    page = f"/organiser/tournaments/{quote(tournament.name, safe='')}/present"
    say(f"The results of {tournament.name} are held. Present them on the site, at {page}")


def _played(tournament: TournamentView) -> str:
    played, planned = tournament.matches_played, tournament.matches_planned
    return f"{played:,}" if played == planned else f"{played:,} of {planned:,}"


def _print_standings(report: TournamentReport, rows: Sequence[TournamentStanding], title: str) -> None:
    columns: dict[str, list[object]] = {">#": [row.rank or "-" for row in rows], "Bot": [row.bot for row in rows]}
    if any(row.owner not in (None, row.bot) for row in rows):
        columns["Owner"] = [row.owner for row in rows]
    if report.format == "swiss":
        columns[">Table pts"] = [f"{row.table_points:g}" for row in rows]
        columns[">Opponents'"] = [f"{row.opponents_points:.2f}" for row in rows]
    if report.format == "knockout":
        names = {each.number: each.name for rounds in (report.bracket, report.to_come) for each in rounds}
        columns["Reached"] = [names.get(row.round_reached or 0, f"Round {row.round_reached}") for row in rows]
    there = report.format == "knockout"
    scores = [(r.table_score, r.table_low, r.table_high) if there else (r.score, r.low, r.high) for r in rows]
    columns[">Pts/deal" + " there" * there] = [None if score is None else f"{score:.3f}" for score, _, _ in scores]
    # Equal scores give an interval of no width, which would read as certainty.
    columns[">95%"] = [None if low == high else f"{low:.2f} to {high:.2f}" for _, low, high in scores]
    columns[">Matches"] = [row.matches for row in rows]
    columns[">Faults"] = [row.faults for row in rows]
    if any(row.late for row in rows):
        columns["Late"] = ["late" if row.late else None for row in rows]
    if any(row.mark for row in rows):
        columns["Mark"] = [f"{row.mark}{' (borderline)' if row.borderline else ''}" for row in rows]
    print_table(list(columns), zip(*columns.values(), strict=True), title)
    if report.references:
        say(f"Against {', '.join(report.references)}. Par is {(report.rules.players - 1) / 2:g} points a deal.", "dim")
    if report.precision and report.state == "finished":
        radii = {row.bot: row.high - row.score for row in rows if row.high is not None and row.score is not None}
        if loose := [row.bot for row in rows if radii.get(row.bot, float("inf")) > report.precision]:
            say(f"Not known to ±{report.precision:g}, for faults or too few matches: {', '.join(loose)}", "yellow")


def _print_rounds(report: TournamentReport) -> None:
    # A knockout is read by its bracket. Of a Swiss, the standings say all but who is playing now.
    for shown in report.bracket if report.format == "knockout" else [] if report.ended_at else report.bracket[-1:]:
        _print_round(shown)
    if report.to_come:
        say(f"Still to come: {', '.join(each.name for each in report.to_come)}")


def _print_round(shown: RoundView) -> None:
    say(shown.name, "bold")
    for table in shown.tables:
        house = [counted(table.house_bots, "house bot")] if table.house_bots else []
        seats = ", ".join([*map(_seat, table.seats), *house])
        say(f"  Table {table.number}: {seats}{'' if table.finished else ' (playing)'}")
        for sentence in table.ties:
            say(f"    {sentence}")
    say()


def _seat(seat: TableSeat) -> str:
    return f"{seat.bot}{'' if seat.score is None else f' {seat.score:.3f}'}{' (goes on)' if seat.advances else ''}"
