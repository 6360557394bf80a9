"""`arena challenge`."""

from typing import Annotated

import typer

from arena.cli.calling import call, page_url
from arena.cli.display.output import JsonFlag, command, print_json, print_table, say
from arena.cli.display.reports import fault_line
from arena.cli.options import LadderOption, SandboxOption
from arena.cli.waiting import played
from arena.records.errors import NotFoundError, PlatformError
from arena.records.program import DEFAULT_SANDBOX
from arena.records.text import counted
from arena.service import competing
from arena.service.authoring.sources import local_source
from arena.service.bots.house_code import house_entrants
from arena.service.reports.actions import show_match
from arena.service.views import MatchView
from arena.shipped import example_bots


def challenge(
    bot: Annotated[str, typer.Argument(metavar="NAME", help="A bot that you have submitted, as NAME or NAME@VERSION.")],
    rivals: Annotated[
        list[str] | None,
        typer.Argument(metavar="RIVAL...", help="Anyone's submitted bots. House bots take the seats that are left."),
    ] = None,
    ladder: LadderOption = None,
    wait: Annotated[bool, typer.Option("--wait/--no-wait", help="Wait for the result, or only queue it.")] = True,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Play an unrated match against others' bots, under a ladder's rules. It is played and kept where they are."""
    names = [bot, *(rivals or [])]
    try:
        job = played(lambda: call(competing.challenge, names, ladder), sandbox, wait)
    except NotFoundError as error:
        raise NotFoundError(f"{error}{_hint(names, str(error))}") from None
    match = None if job.match is None else call(show_match, job.match)
    url = page_url("jobs", job.id) if match is None else page_url("matches", match.id)
    if as_json:
        print_json({"job": job.id, "state": job.state, "url": url, "match": match})
    elif match:
        _print_result(match)
        say(f"Watch it: {url or command('replay', 'watch', match.id)}")
    elif not wait:
        say(f"It is queued. See how it went: {url or command('matches', '--purpose', 'challenge')}")
    if job.state == "abandoned":
        raise PlatformError(f"The match was void {counted(job.voids, 'time')}, through no bot's fault. Try again.")


def _hint(names: list[str], problem: str) -> str:
    """`play` takes files and examples, so they are often given here too."""
    for name in names:
        if problem.startswith(f"There is no bot named {name!r}") and (source := local_source(name)):
            if name in house_entrants() and source == example_bots()[name]:
                return "" if f"house:{name}" in problem else f"\nThe house's own is named house:{name}."
            return f"\nA challenge is among submitted bots. Run this first: {command('submit', name)}"
    return ""


def _print_result(match: MatchView) -> None:
    faults = {fault.bot: fault for fault in match.faults}
    rows = [
        [
            None if faults else 1 + sum(points > match.points[bot] for points in match.points),
            f"{match.bots[bot]} v{match.versions[bot]}",
            match.points[bot],
            f"{match.points[bot] / match.deals:.2f}" if match.deals else None,
        ]
        for bot in sorted(range(len(match.bots)), key=lambda bot: (bot in faults, -match.points[bot]))
    ]
    print_table([">#", "Bot", ">Points", ">Pts/deal"], rows)
    say(f"Match {match.id}: {counted(match.deals, 'deal')} under the rules of {match.ladder}, unrated.", "dim")
    for fault in match.faults:
        say(f"{match.bots[fault.bot]} lost by a fault: {fault_line(fault)}", "red")
