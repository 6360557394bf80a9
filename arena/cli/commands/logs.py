"""`arena logs`."""

from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.output import JsonFlag, command, print_json, say
from arena.cli.display.reports import TAIL_LINES, fault_line, print_output
from arena.records.text import counted
from arena.service.reports.actions import show_logs
from arena.service.views import BotLogs


def logs(
    bot: Annotated[str, typer.Argument(help="The name of a submitted bot.")],
    version: Annotated[
        int | None, typer.Option(min=1, help="The version to show. By default, the last upload.")
    ] = None,
    match: Annotated[
        int | None, typer.Option(min=1, help="Show only the match with this id, with all of its output.")
    ] = None,
    last: Annotated[int, typer.Option(min=0, max=20, help="How many matches without a fault to show.")] = 1,
    as_json: JsonFlag = False,
) -> None:
    """Show a bot's output, and all its faults since its last upload."""
    report = call(show_logs, bot, version, match, last)
    if as_json:
        print_json(report)
    else:
        _print(report, whole=match is not None)


def _print(report: BotLogs, whole: bool) -> None:
    say(f"{report.bot} v{report.version}" + ("" if whole else f": {counted(len(report.faults), 'fault')}"), "bold")
    if report.failure:
        say(f"It could not be built: {report.failure}", "red")
        print_output("The build's log", report.build_log, None)
    for log in sorted([*report.faults, *report.matches], key=lambda log: log.match):
        when = f", {log.finished_at.astimezone():%Y-%m-%d %H:%M}" if log.finished_at else ""
        heading = f"\nMatch {log.match} ({log.purpose}{when})"
        say(f"{heading}: {fault_line(log.fault)}" if log.fault else heading, "red" if log.fault else "")
        printed = [(leg, text) for leg, text in enumerate(log.output, 1) if text.strip()]
        for leg, text in printed if whole else printed[-1:]:
            print_output(f"Output in leg {leg}", text, None if whole else TAIL_LINES)
        if not printed and not log.fault:
            say("No output.", "dim")
        if log.notes:
            say(f"To see its {counted(len(log.notes), 'note')}: {command('replay', 'watch', log.match)}")
    if report.faults:
        say(f"\nTo run the last fault again: {command('debug', report.faults[-1].match)} BOT")
