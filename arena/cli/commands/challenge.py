"""`arena challenge`."""

from statistics import fmean
from typing import Annotated, Any

import typer

from arena.cli.calling import call, page_url
from arena.cli.display.output import JsonFlag, command, print_json, print_table, say
from arena.cli.display.reports import MARGIN_HEADINGS, fault_line, margin_cells
from arena.cli.options import LadderOption, SandboxOption
from arena.cli.waiting import played
from arena.ranking.intervals import estimate
from arena.records.errors import NotFoundError, PlatformError
from arena.records.program import DEFAULT_SANDBOX
from arena.records.text import counted
from arena.service import competing
from arena.service.authoring.sources import local_source
from arena.service.competing import MOST_MATCHES
from arena.service.reports.actions import show_match
from arena.service.views import MatchView


def challenge(
    bot: Annotated[str, typer.Argument(metavar="NAME", help="A bot that you have submitted, as NAME or NAME@VERSION.")],
    rivals: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="RIVAL...", help="Anyone's submitted bots, or example bots. House bots take the other seats."
        ),
    ] = None,
    ladder: LadderOption = None,
    matches: Annotated[int, typer.Option(min=1, max=MOST_MATCHES, help="How many matches to play.")] = 1,
    wait: Annotated[bool, typer.Option("--wait/--no-wait", help="Wait for the result, or only queue it.")] = True,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Play unrated matches against others' bots, under a ladder's rules. They are played and kept where those are."""
    names = [bot, *(rivals or [])]
    try:
        jobs = played(lambda: call(competing.challenge, names, ladder, matches), sandbox, wait)
    except NotFoundError as error:
        raise NotFoundError(f"{error}{_hint(names, str(error))}") from None
    job, results = jobs[0], [call(show_match, job.match) for job in jobs if job.match is not None]
    url = page_url("jobs", job.id) if job.match is None else page_url("matches", job.match)
    if as_json:
        first = None if job.match is None else results[0]
        report = {"job": job.id, "state": job.state, "url": url, "match": first}
        print_json(report | {"jobs": [each.id for each in jobs], "matches": results, "margins": _margins(results)})
    elif not wait:
        listing = command("matches", "--purpose", "challenge")
        say(f"It is queued. See how it went: {url if url and matches == 1 else listing}")
    elif results and matches > 1:
        _print_results(results)
    elif results:
        _print_result(results[0])
        say(f"Watch it: {url or command('replay', 'watch', results[0].id)}")
    for job in jobs:
        if job.state == "abandoned":
            raise PlatformError(f"A match was void {counted(job.voids, 'time')}, through no bot's fault. Try again.")


def _margins(results: list[MatchView]) -> list[dict[str, Any]]:
    """The first bot's against each other bot, over the matches with no fault. Copies of a bot count as one."""
    whole, seats = [match for match in results if not match.faults], dict[tuple[str, int], list[int]]()
    for seat, who in list(enumerate(zip(whole[0].bots, whole[0].versions, strict=True)))[1:] if whole else ():
        seats.setdefault(who, []).append(seat)
    margins = []
    for (name, version), theirs in seats.items():
        found = estimate([(each.points[0] - fmean(each.points[at] for at in theirs)) / each.deals for each in whole])
        margins.append({"opponent": name, "version": version, "margin": found.mean, "radius": found.radius})
    return margins


def _print_results(results: list[MatchView]) -> None:
    first, margins = results[0], _margins(results)
    rows = [
        [f"{each['opponent']} v{each['version']}", *margin_cells(each["margin"], each["radius"])] for each in margins
    ]
    if rows:
        say(f"The points a deal of {first.bots[0]} v{first.versions[0]}, less each opponent's:", "bold")
        print_table(["Opponent", *MARGIN_HEADINGS], rows)
    for match in results:
        for fault in match.faults:
            say(f"Match {match.id} is left out. {match.bots[fault.bot]} lost by a fault: {fault_line(fault)}", "red")
    say(f"{counted(len(results), 'match', 'matches')} under the rules of {first.ladder}, unrated.", "dim")
    say(f"Review them: {command('review', *(match.id for match in results), '--bot', 1)}")


def _hint(names: list[str], problem: str) -> str:
    """`play` takes files and examples, so they are often given here too."""
    for name in names:
        if problem.startswith(f"There is no bot named {name!r}") and local_source(name):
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
