"""`arena login` and `arena logout`."""

import socket
import sys
import time
from contextlib import suppress
from typing import Annotated

import typer

from arena.cli.display.output import JsonFlag, command, print_json, say, tell
from arena.cli.questions import ask
from arena.cli.remote.client import Client
from arena.cli.remote.saved_login import (
    Login,
    current_login,
    forget_login,
    is_this_machine,
    save_login,
    saved_login,
    server_url,
)
from arena.records.errors import ArenaError, NotAllowedError
from arena.records.text import printable
from arena.service.accounts.views import NewToken, UserView
from arena.service.home import Home
from arena.service.views import About


def login(
    url: Annotated[str | None, typer.Argument(help="The site's address. Without it, show where you are.")] = None,
    name: Annotated[str | None, typer.Option(help="Your account's name. The password is asked for.")] = None,
    token: Annotated[
        str | None, typer.Option(help="A token from your account's page, in place of a password. `-` asks for it.")
    ] = None,
    browser: Annotated[
        bool | None, typer.Option(help="Approve it on the site. It is the default where users may have no password.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Sign in to a server. Commands then act on it, with your account's rights. Answers may be piped in."""
    home = Home.default()
    if url is None:
        _report(current_login(home), as_json)
        return
    url = server_url(url)
    stranger = Client(Login(url=url))
    about = stranger.get(About, "/about")
    if url.startswith("http:") and not is_this_machine(url):
        tell("This address has no TLS, so your password and token cross the network in the clear.", "yellow")
    if advice := stranger.upgrade_advice():
        tell(advice, "yellow")
    if token is not None:
        new = Login(url=url, token=(_ask("Token", secret=True) if token == "-" else token).strip())
    elif about.signs_in_elsewhere and name is None if browser is None else browser:
        new = Login(url=url, token=_approved_token(stranger), revoke_on_logout=True)
    else:
        if name is None and about.signup == "open" and sys.stdin.isatty():
            tell(f"If you have no account yet, sign up at {url}/signup", "dim")
        asked = {"name": name or _ask("Name"), "password": _ask("Password", secret=True)}
        made = stranger.post(NewToken, "/tokens", **asked, label=_label())
        new = Login(url=url, token=made.token, revoke_on_logout=True)
    user = Client(new).get(UserView, "/me")
    _revoke_saved(home, keeping=new.token)
    save_login(home, new)
    _print(url, user.name, as_json)


def logout(as_json: JsonFlag = False) -> None:
    """Go back to the arena on this machine, and revoke the token that `arena login` made."""
    home = Home.default()
    _revoke_saved(home)
    forget_login(home)
    if left := current_login(home):
        tell(f"ARENA_SERVER is set, so commands go to {left.url} until you unset it.", "yellow")
    _print(left.url if left else None, None, as_json)


def _label() -> str:
    return f"arena login on {socket.gethostname()}"[:64]


def _approved_token(stranger: Client) -> str:
    from arena.service.sign_in.approvals import Approval, ApprovalState

    approval = stranger.post(Approval, "/approvals", label=_label())
    print(printable(f"Open {approval.url} in your browser, and type the code {approval.code}"), file=sys.stderr)
    tell("Waiting. To use a password instead, press Ctrl-C and add --name.", "dim")
    while (made := stranger.post(ApprovalState, "/approvals/token", secret=approval.secret).token) is None:
        time.sleep(1)
    return made.token


def _revoke_saved(home: Home, keeping: str | None = None) -> None:
    old = None
    with suppress(ArenaError):
        old = saved_login(home)
    if old and old.revoke_on_logout and old.token != keeping:
        try:
            Client(old).send("DELETE", "/tokens/current")
        except NotAllowedError:
            pass  # It is revoked already.
        except ArenaError:
            tell(f"{old.url} did not answer, so your token there still works. Revoke it at {old.url}/account", "yellow")


def _ask(what: str, *, secret: bool = False) -> str:
    return ask(what, secret=secret, advice="In a script, set ARENA_SERVER and ARENA_TOKEN instead.")


def _report(found: Login | None, as_json: bool) -> None:
    user = Client(found).get(UserView, "/me").name if found and found.token else None
    _print(found.url if found else None, user, as_json)


def _print(url: str | None, user: str | None, as_json: bool) -> None:
    if as_json:
        print_json({"server": url, "user": user})
    elif url is None:
        say("Commands use the arena on this machine.")
    else:
        say(f"Commands use {url}" + (f", as {user}. To stop: {command('logout')}" if user else ", with no account."))
