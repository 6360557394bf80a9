"""`arena users`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.calling import call, every
from arena.cli.commands import users_people as people
from arena.cli.display.course import print_links, print_roster
from arena.cli.display.output import JsonFlag, command, print_filled_columns, print_json, print_table, say, tell
from arena.cli.display.sheet_report import HeadingOption
from arena.cli.questions import YesFlag, ask_first
from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.accounts import actions, invitations, users
from arena.service.accounts.views import UserView
from arena.service.course.actions import take_roster
from arena.service.course.roster import RosterImport, links_csv
from arena.service.operations import actions as erasure

app = typer.Typer(help="Manage the site's accounts.")

Name = Annotated[str, typer.Argument(help="The user's name.")]
AssistantFlag = Annotated[
    bool, typer.Option("--assistant", help="Let them see entries and run tournaments, but not publish them.")
]


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the accounts."""
    found = list(every(actions.list_users))
    if as_json:
        print_json(found)
    elif found:
        rows = [
            [
                user.name,
                user.full_name,
                user.student_id,
                user.team,
                _state(user),
                f"{user.created_at.astimezone():%Y-%m-%d %H:%M}",
            ]
            for user in found
        ]
        print_filled_columns(["User", "Name", "Student id", "Team", "State", "Since"], rows)
    else:
        say(f"There is no account yet. Add one with: {command('users', 'add', 'NAME', '--organiser')}")


@app.command()
def add(
    name: Name,
    organiser: Annotated[
        bool, typer.Option("--organiser", help="Let them run the contest and see everything.")
    ] = False,
    assistant: AssistantFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Create an account, and print a link at which its user chooses a password. Bots in that name become theirs."""
    _print_link(call(actions.add_user, name, organiser, assistant), as_json)


@app.command("reset-password")
def reset_password(name: Name, as_json: JsonFlag = False) -> None:
    """End a user's password, sessions and tokens, and print a link at which they choose a new password."""
    _print_link(call(actions.reset_password, name), as_json)


@app.command()
def disable(
    name: Name,
    reason: Annotated[str, typer.Option(help="The reason, which the user sees at sign-in.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Lock a user out, and stop their bots."""
    _report(call(actions.disable_user, name, reason), as_json)


@app.command()
def enable(name: Name, as_json: JsonFlag = False) -> None:
    """Let a disabled user and their bots back in."""
    _report(call(actions.enable_user, name), as_json)


@app.command()
def promote(name: Name, assistant: AssistantFlag = False, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Make a user an organiser, or an assistant."""
    _set_role(name, not assistant, assistant, yes, as_json)


@app.command()
def demote(name: Name, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Make an organiser or an assistant an ordinary user. The last organiser stays."""
    _set_role(name, False, False, yes, as_json)


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A roster as CSV or .xlsx, from a course site or a spreadsheet.")],
    links: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the links as CSV, for a mail merge.")] = None,
    link: Annotated[
        list[str] | None, typer.Option(metavar="ROW=WHO", help="Say who a row is, as the preview offers. Repeatable.")
    ] = None,
    heading: HeadingOption = None,
    teams: Annotated[bool, typer.Option(help="With --no-teams, none of these students is in a team.")] = True,
    new_links: Annotated[bool, typer.Option("--new-links", help="Give a new link to all with no password.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Give each student of a roster an account, their team, and a link for choosing a password."""
    choices = (tuple(link or ()), teams, new_links, tuple(heading or ()))
    result = call(take_roster, file, *choices, dry_run=True)
    if not as_json:
        print_roster(result)
    if result.changes and not dry_run:
        # Links are shown once, so the file of an earlier import must not be lost.
        if links and links.is_file() and links.stat().st_size:
            raise ArenaError(f"{links} exists, and links cannot be shown again. Give --links a new file.")
        ask_first(f"Apply {counted(len(result.changes), 'change')}?", yes)
        if links:
            _try_saving(links, len(result.changes))
        result = call(take_roster, file, *choices)
        saved = _save_links(links, result) if links else None
        if not as_json:
            print_links(result, saved)
    if as_json:
        print_json(result)


@app.command()
def erase(
    name: Annotated[str, typer.Argument(help="An account, or else a name, a student id or person:ID.")],
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove a person's account, source, output and names for good. Their results stay, under no name."""
    plan = call(erasure.plan_erasure, name)
    for line in plan.lines:
        tell(line)
    ask_first(f"Erase {name}? This cannot be undone.", yes)
    erased = call(erasure.erase, plan.person)
    if as_json:
        print_json(erased)
    else:
        copies = "Earlier backups and archives, the server's log and workers' caches may still hold their data."
        say(f"{name} is erased. {copies}{erased.left_to_do}")


for _each in (people.team, people.people, people.rename, people.link, people.unlink, people.merge, people.doubts):
    app.command()(_each)
app.command()(people.credit)


@app.command()
def invite(
    label: Annotated[str, typer.Argument(help="A reminder of whom it is for.")] = "",
    uses: Annotated[int, typer.Option(help="How many people may sign up with it.")] = 1,
    days: Annotated[int, typer.Option(help="How many days the link lasts.")] = invitations.DEFAULT_DAYS,
    as_json: JsonFlag = False,
) -> None:
    """Print a link for signing up."""
    made = call(actions.invite, label, uses, days)
    if as_json:
        print_json(made)
    else:
        say(f"{counted(uses, 'person', 'people')} can sign up here within {counted(days, 'day')}:\n  {made.link}")


@app.command("invitations")
def list_invitations(
    revoke: Annotated[int | None, typer.Option(metavar="ID", help="Withdraw the invitation with this id.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the invitations that can still be used."""
    if revoke is not None:
        call(actions.revoke_invitation, revoke)
    found = call(actions.list_invitations)
    if as_json:
        print_json(found)
    elif found:
        rows = [[each.id, each.label, each.uses_left, f"{each.expires_at.astimezone():%Y-%m-%d}"] for each in found]
        print_table([">Id", "For", ">Uses left", "Expires"], rows)
    else:
        say("No invitation is open.")


def _try_saving(file: Path, count: int) -> None:
    """Before anything changes, find out whether there is room for so many links."""
    try:
        file.touch(0o600)
        file.write_bytes(b"\n" * 300 * count)
        file.write_bytes(b"")
    except OSError as error:
        raise ArenaError(f"--links {file} cannot be written: {error.strerror}. Nothing was changed.") from error


def _save_links(file: Path, result: RosterImport) -> Path | None:
    try:
        file.write_bytes(links_csv(result).encode())
    except OSError as error:
        tell(f"{file} could not be written: {error.strerror}. Take the links from here, or use --new-links.", "yellow")
        return None
    return file


def _set_role(name: str, organiser: bool, assistant: bool, yes: bool, as_json: bool) -> None:
    # Scripts from before there was a question must still work, so only a person at a terminal is asked.
    if (user := call(actions.show_user, name)).organiser and not organiser and sys.stdin.isatty():
        ask_first(f"{user.name} will no longer be an organiser. Go ahead?", yes)
    _report(call(actions.set_role, name, organiser=organiser, assistant=assistant), as_json)


def _print_link(user: actions.PasswordLink, as_json: bool) -> None:
    if as_json:
        print_json(user)
    else:
        say(f"{user.name} chooses a password at this link, which works once within {users.RESET_DAYS} days:")
        say(f"  {user.link}")


def _report(user: UserView, as_json: bool) -> None:
    if as_json:
        print_json(user)
    else:
        say(f"{user.name}: {_state(user)}{f', in the team {user.team}' if user.team else ''}")


def _state(user: UserView) -> str:
    parts = ["organiser" if user.organiser else "assistant" if user.assistant else "member"]
    if user.disabled is not None:
        parts.append(f"disabled: {user.disabled}")
    elif not user.has_password:
        parts.append("no password yet")
    return ", ".join(parts)
