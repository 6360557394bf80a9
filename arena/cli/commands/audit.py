"""`arena audit`."""

from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.output import JsonFlag, activity, command, print_json, print_table, say, tell
from arena.cli.options import LadderOption
from arena.records.text import counted
from arena.service.cheating.actions import run_audit
from arena.service.cheating.views import AuditReport, CodeExcerpt, Suspect

_PASSAGES = 2
_LINES = 20


def audit(
    ladder: LadderOption = None,
    tournament: Annotated[
        str | None,
        typer.Option(
            "--tournament", "--assignment", metavar="NAME", help="Audit this tournament or assignment instead."
        ),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Read every stored replay, however long it takes.")] = False,
    handout: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", exists=True, help="Code that everyone was given: a file, a folder or a zip."),
    ] = None,
    earlier: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also compare with this assignment's work. May be repeated."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the bots that may be copies or may collude. It changes nothing."""
    with activity("Auditing") as progress:
        report = call(run_audit, ladder, tournament, everything, handout, earlier, progress)
    if as_json:
        print_json(report.suspects)
    else:
        _print(report)
    for gap in report.gaps:
        tell(gap, "dim")
    if report.matches_read < report.matches:
        tell(f"It read {report.matches_read:,} of {report.matches:,} replays. Add --all to read the rest.", "dim")


def _print(report: AuditReport) -> None:
    for suspect in report.suspects:
        _print_suspect(suspect)
    found = counted(len(report.suspects), "suspect pair") if report.suspects else "no suspects"
    read = f"{counted(report.bots, 'bot')} and {counted(report.matches_read, 'match', 'matches')}"
    say(f"{report.ladder or report.tournament}: {found} among {read}.", "bold")
    if report.suspects:
        where = ("--ladder", report.ladder) if report.ladder else ("--tournament", report.tournament)
        say("This is evidence, and not proof. The site's Organise, Audit page shows all of it, with links.", "dim")
        say(f"To act on it: {command('bots', 'disqualify', 'NAME', '--reason', 'TEXT', *where)}", "dim")


def _print_suspect(suspect: Suspect) -> None:
    first, second = (
        name + (f", by {owner}" if owner else "") + (" (disqualified)" if out else "")
        for name, owner, out in zip(suspect.bots, suspect.owners, suspect.disqualified, strict=True)
    )
    say(f"Possible {suspect.kind}: {first}; {second}", "bold yellow")
    for evidence in suspect.evidence:
        say(f"  {evidence.summary}")
        for left, right in sorted(evidence.passages, key=lambda pair: -len(pair[0].text))[:_PASSAGES]:
            columns = [">Line", "The earlier", ">Line", "The later"]
            rows = zip_longest(_numbered(left), _numbered(right), fillvalue=(None, None))
            title = f"{left.file} of {suspect.bots[0]}, beside {right.file} of {suspect.bots[1]}"
            print_table(columns, ([*one, *other] for one, other in rows), title)
        for move in evidence.moves:
            say(f"    {move.bot}: {move.path}", "dim")
    say()


def _numbered(excerpt: CodeExcerpt) -> list[tuple[int, str]]:
    lines = enumerate(excerpt.text.expandtabs(4).split("\n"), excerpt.line)
    return [(number, line) for number, line in lines if line][:_LINES]
