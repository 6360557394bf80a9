"""Parts of reports that several commands print."""

from collections.abc import Sequence

import typer

from arena.cli.display.output import command, print_json, print_table, say, tell
from arena.records.replay import Fault
from arena.service.ladders.final_text import chance_text, too_close_text
from arena.service.views import Standing, SubmissionView

TAIL_LINES = 30


def fault_line(fault: Fault) -> str:
    return f"{fault.verdict.replace('_', ' ')} in leg {fault.leg + 1}: {fault.detail}"


def print_output(title: str, text: str, lines: int | None = TAIL_LINES) -> None:
    """Print a bot's own words, set apart from ours."""
    every = text.rstrip().split("\n")
    if text.strip():
        shown = every if lines is None else every[-lines:]
        say(f"{title}{f' (the last {len(shown)} lines)' if len(shown) < len(every) else ''}:", "bold")
        say("\n".join(f"  | {line}".removesuffix("\r") for line in shown))


def print_standings(standings: Sequence[Standing], title: str) -> None:
    owners = any(row.owner for row in standings)
    final = any(row.chance_best is not None for row in standings)
    columns = [">#", ">90%", "Bot", *(["Owner"] if owners else []), ">Rating", ">Matches", ">Pts/deal"]
    columns += [">Best"] if final else [">President", ">Scum"]
    print_table([*columns, ">Faults"], [_standing_cells(row, owners) for row in standings], title)
    for row in standings:
        if row.benched:
            say(f"{row.bot} is benched: {row.benched}", "yellow")
        if new := row.provisional:
            placing = f"rating {new.rating:.1f} after {new.matches} of its matches"
            say(f"{row.bot} v{new.version} is provisional ({placing}). Until it is placed, v{row.version} is ranked.")
    if too_close := too_close_text(standings):
        say(too_close, "yellow")
    if final:
        say("Best is the chance that a bot is truly the best. 90% is the range in which its true rank lies.", "dim")
    elif not all(row.placed for row in standings):
        say("? marks a rating that rests on few matches. 90% is the range in which the true rank lies.", "dim")


def _standing_cells(row: Standing, owners: bool) -> list[object]:
    played = row.points_per_deal is not None
    if row.chance_best is None:
        rating = f"{row.rating:.1f}{'' if row.placed else '?'}"
        shares = [f"{rate:.0%}" if played else None for rate in (row.president_rate, row.scum_rate)]
    else:
        rating, shares = f"{row.rating:.2f}", [chance_text(row.chance_best)]
    return [
        row.rank if row.matches else "-",
        row.best_rank if row.best_rank == row.worst_rank else f"{row.best_rank}-{row.worst_rank}",
        f"{row.bot} v{row.version}",
        *([row.owner] if owners else []),
        rating,
        row.matches,
        f"{row.points_per_deal:.2f}" if played else None,
        *shares,
        row.faults,
    ]


def report_submission(submission: SubmissionView, as_json: bool) -> None:
    """Say how a version's validation went. One that failed ends the command with status 1."""
    name = f"{submission.bot} v{submission.version}"
    for warning in submission.warnings:
        tell(warning, "yellow")
    if as_json:
        print_json(submission)
    elif not submission.done:
        say(f"{name} is queued for validation. See how it went with: {command('bots', 'show', submission.bot)}")
    else:
        _print_validation(submission, name)
    if submission.done and not submission.accepted:
        causes = [submission.failure] if submission.failure else []
        causes = causes or [f"On {e.ladder}: {e.reason}" for e in submission.entries if e.state == "failed"]
        tell(f"Error: {name} was not accepted, and any earlier version plays on.\n" + "\n".join(causes))
        raise typer.Exit(1)


def _print_validation(submission: SubmissionView, name: str) -> None:
    if submission.failure:
        print_output("The build's log", submission.build_log)
    else:
        say(submission.summary)
    for validation in submission.validations:
        if validation.fault:
            print_output(f"Its output in match {validation.match}", validation.output)
            say(f"To run it again: {command('debug', validation.match)} BOT")
    for entry in submission.entries:
        if entry.state == "active":
            say(f"{name} passed its validation and plays on {entry.ladder}.", "green")
        elif entry.state != "failed" and entry.reason:
            say(f"{name} does not play on {entry.ladder}. {entry.reason}", "yellow")


MARGIN_HEADINGS = (">Margin", ">95% interval", "Better bot")


def margin_cells(margin: float | None, radius: float | None) -> list[str | None]:
    """For a margin in points a deal over an opponent."""
    if margin is None or radius is None:
        return [None if margin is None else f"{margin:+.2f}", None, "too few matches"]
    better = "not clear" if abs(margin) <= radius else "this one" if margin > 0 else "the opponent"
    return [f"{margin:+.2f}", f"{margin - radius:+.2f} to {margin + radius:+.2f}", better]
