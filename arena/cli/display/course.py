"""Prints rosters, and who was found in a course site's files."""

from pathlib import Path
from urllib.parse import urlsplit

from arena.cli.display.output import print_filled_columns, say, tell
from arena.records.text import counted
from arena.service.accounts.users import RESET_DAYS
from arena.service.course.roster import Offer, RosterImport
from arena.service.tournaments.views import FoundField

_MOST_FILES = 6


def print_roster(result: RosterImport) -> None:
    rows = [
        [each.action, each.account, each.name, each.student_id, each.email, each.team, "; ".join(each.details)]
        for each in result.changes
    ]
    if rows:
        print_filled_columns(["Change", "Account", "Name", "Student id", "Email", "Team", "Details"], rows)
    for each in (each for each in result.changes if each.could_be):
        say(f"{each.name or each.account} gets the new account {each.account}, and is taken to be nobody here.")
        _print_offers(each.could_be)
    for question in result.questions:
        say(f"Row {question.row}, {question.student}, is left out until you say who it is.", "yellow")
        _print_offers(question.could_be)
    if result.about_teams:
        say(f"{result.about_teams.removesuffix('.')} (--no-teams).")
    added = sum(each.action == "add" for each in result.changes)
    say(f"{added:,} to add, {len(rows) - added:,} to update, {result.unchanged:,} unchanged.")
    if result.absent:
        say(f"Not in this file, and kept as they are: {', '.join(result.absent)}", "yellow")
    if result.skipped:
        say(f"Not students, so left out: {', '.join(result.skipped)}", "yellow")


def _print_offers(offers: list[Offer]) -> None:
    for offer in offers:
        say(f"  If it is {offer.who}, add --link {offer.choice}")


def print_links(result: RosterImport, saved: Path | None) -> None:
    linked = [each for each in result.changes if each.link]
    say(f"Applied {counted(len(result.changes), 'change')}.")
    if linked:
        say(f"Each link sets one person's password, and works once within {RESET_DAYS} days.")
        for line in [f"They are in {saved}."] if saved else [f"  {each.account}: {each.link}" for each in linked]:
            say(line)
        if (host := urlsplit(linked[0].link or "").hostname) in ("127.0.0.1", "localhost", "::1"):
            tell(
                f"These links lead to {host}, so they open only on this machine. Before you send them, put the site's "
                "public address in its place, and run `arena settings url=ADDRESS` for later links.",
                "yellow",
            )


def print_found(found: FoundField) -> None:
    rows = [
        [
            each.bot,
            each.action if any(other.action != "add" for other in found.entries) else None,
            each.account,
            each.student_id,
            "late" if each.late else None,
            _some(each.files),
            _some(each.set_aside),
            each.problem or each.note,
        ]
        for each in found.entries
    ]
    print_filled_columns(["Entry", "Change", "Account", "Student id", "Late", "Files", "Set aside", "Remark"], rows)
    for line in _found_lines(found):
        say(line)


def tell_found(found: FoundField) -> None:
    for line in [*_found_lines(found), *(f"{each.bot}: {each.note}" for each in found.entries if each.note)]:
        tell(line)


def _found_lines(found: FoundField) -> list[str]:
    lines = [f"Found {counted(len(found.entries), 'entry', 'entries')}{f' from {found.site}' if found.site else ''}."]
    if found.site is None and len(found.entries) == 1 and found.entries[0].files:
        lines = [f"Found one bot, {found.entries[0].bot}."]
    if found.site_reason:
        how = f"{found.site}'s" if found.site else "plain files"
        lines.append(f"The files are read as {how}, because {found.site_reason}. --site changes that.")
    if named := [each.bot for each in found.entries if each.by_name]:
        lines.append(
            f"Matched by name alone, which a namesake who is not on the roster would fit too: {', '.join(named)}"
        )
    if found.sent_nothing:
        lines.append(f"On the roster, but sent nothing: {', '.join(found.sent_nothing)}")
    if found.ignored:
        lines.append(f"Left out: {', '.join(found.ignored)}")
    return lines


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_FILES]) + (f" and {len(names) - _MOST_FILES} more" if names[_MOST_FILES:] else "")
