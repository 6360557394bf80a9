"""`arena users`."""

from typing import Annotated

import typer

from arena.cli.display.output import JsonFlag, command, print_json, print_table, say
from arena.records.text import counted
from arena.service.accounts import invitations, users
from arena.service.accounts.links import site_link
from arena.service.accounts.views import UserView
from arena.service.home import Home

app = typer.Typer(help="Manage the accounts of the site on this machine.")

Name = Annotated[str, typer.Argument(help="The user's name.")]


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the accounts."""
    home = Home.default()
    page = users.list_users(home)
    found = page.items
    while page.next is not None:
        page = users.list_users(home, after=page.next)
        found += page.items
    if as_json:
        print_json(found)
    elif found:
        rows = [[user.name, _state(user), f"{user.created_at.astimezone():%Y-%m-%d %H:%M}"] for user in found]
        print_table(["User", "State", "Since"], rows)
    else:
        say(f"There is no account yet. Add one with: {command('users', 'add', 'NAME', '--organiser')}")


@app.command()
def add(
    name: Name,
    organiser: Annotated[bool, typer.Option("--organiser", help="Let them run the contest and see all.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Create an account, and print a link at which its user chooses a password. Bots in that name become theirs."""
    home = Home.default()
    _print_link(home, name, users.add_user(home, name, organiser), as_json)


@app.command("reset-password")
def reset_password(name: Name, as_json: JsonFlag = False) -> None:
    """End a user's password, sessions and tokens, and print a link at which they choose a new password."""
    home = Home.default()
    _print_link(home, name, users.reset_password(home, name), as_json)


@app.command()
def disable(
    name: Name,
    reason: Annotated[str, typer.Option(help="The user sees it when signing in.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Lock a user out, and stop their bots."""
    home = Home.default()
    users.disable_user(home, name, reason)
    _report(home, name, as_json)


@app.command()
def enable(name: Name, as_json: JsonFlag = False) -> None:
    """Let a disabled user and their bots back in."""
    home = Home.default()
    users.enable_user(home, name)
    _report(home, name, as_json)


@app.command()
def promote(name: Name, as_json: JsonFlag = False) -> None:
    """Make a user an organiser."""
    home = Home.default()
    users.set_organiser(home, name, True)
    _report(home, name, as_json)


@app.command()
def demote(name: Name, as_json: JsonFlag = False) -> None:
    """Make an organiser an ordinary user."""
    home = Home.default()
    users.set_organiser(home, name, False)
    _report(home, name, as_json)


@app.command()
def invite(
    label: Annotated[str, typer.Argument(help="A reminder of whom it is for.")] = "",
    uses: Annotated[int, typer.Option(help="How many people may sign up with it.")] = 1,
    days: Annotated[int, typer.Option(help="How long it lasts.")] = invitations.DEFAULT_DAYS,
    as_json: JsonFlag = False,
) -> None:
    """Print a link for signing up."""
    home = Home.default()
    link = site_link(home, invitations.invitation_path(invitations.invite(home, label, uses, days)))
    if as_json:
        print_json({"link": link, "uses": uses, "days": days})
    else:
        say(f"{counted(uses, 'person', 'people')} can sign up here within {counted(days, 'day')}:\n  {link}")


@app.command("invitations")
def list_invitations(
    revoke: Annotated[int | None, typer.Option(metavar="ID", help="Withdraw this one first.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the invitations that can still be used."""
    home = Home.default()
    if revoke is not None:
        invitations.revoke_invitation(home, revoke)
    found = invitations.list_invitations(home)
    if as_json:
        print_json(found)
    elif found:
        rows = [[each.id, each.label, each.uses_left, f"{each.expires_at.astimezone():%Y-%m-%d}"] for each in found]
        print_table([">Id", "For", ">Uses left", "Expires"], rows)
    else:
        say("No invitation is open.")


def _print_link(home: Home, name: str, secret: str, as_json: bool) -> None:
    user, link = users.get_user(home, name), site_link(home, users.reset_path(secret))
    if as_json:
        print_json({**user.model_dump(), "link": link})
    else:
        say(f"{user.name} chooses a password at this link, which works once within {users.RESET_DAYS} days:\n  {link}")


def _report(home: Home, name: str, as_json: bool) -> None:
    user = users.get_user(home, name)
    if as_json:
        print_json(user)
    else:
        say(f"{user.name}: {_state(user)}")


def _state(user: UserView) -> str:
    parts = ["organiser" if user.organiser else "member"]
    if user.disabled is not None:
        parts.append(f"disabled: {user.disabled}")
    elif not user.has_password:
        parts.append("no password yet")
    return ", ".join(parts)
