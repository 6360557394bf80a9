"""Prints rosters, and who was found in a course site's files."""

from pathlib import Path

from arena.cli.display.output import print_filled_columns, say
from arena.records.text import counted
from arena.service.accounts.users import RESET_DAYS
from arena.service.course.roster import RosterImport


def print_roster(result: RosterImport) -> None:
    rows = [
        [each.action, each.account, each.name, each.student_id, each.email, each.team, "; ".join(each.details)]
        for each in result.changes
    ]
    if rows:
        print_filled_columns(["Change", "Account", "Name", "Student id", "Email", "Team", "Details"], rows)
    added = sum(each.action == "add" for each in result.changes)
    say(f"{added:,} to add, {len(rows) - added:,} to update, {result.unchanged:,} unchanged.")
    if result.absent:
        say(f"Not in this file, and kept as they are: {', '.join(result.absent)}", "yellow")
    if result.skipped:
        say(f"Not students, so left out: {', '.join(result.skipped)}", "yellow")


def print_links(result: RosterImport, saved: Path | None) -> None:
    linked = [each for each in result.changes if each.link]
    say(f"Applied {counted(len(result.changes), 'change')}.")
    if linked:
        say(f"Each link sets one person's password, and works once within {RESET_DAYS} days.")
        for line in [f"They are in {saved}."] if saved else [f"  {each.account}: {each.link}" for each in linked]:
            say(line)
