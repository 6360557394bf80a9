"""`arena tokens`."""

from datetime import datetime
from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.output import JsonFlag, print_json, print_table, say, tell
from arena.service.access import Scope
from arena.service.accounts import credentials

app = typer.Typer(help="Make and revoke your account's tokens on a server, for scripts and CI.")


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List your tokens."""
    found = call(credentials.list_tokens)
    if as_json:
        print_json(found)
        return
    rows = [[each.id, each.label, each.scope, _day(each.expires_at), _day(each.used_at)] for each in found]
    print_table([">Id", "Label", "Scope", "Expires", "Used"], rows)


@app.command()
def create(
    label: Annotated[str, typer.Argument(help="A reminder of where it is used.")] = "",
    scope: Annotated[
        Scope, typer.Option(help="All that you may do, that without managing the arena, or only submitting bots.")
    ] = "all",
    days: Annotated[int | None, typer.Option(help="How many days it lasts. By default, until it is revoked.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a token, and print it. It asks for your password, and cannot be shown again."""
    made = call(credentials.new_token, label, scope, days)
    if as_json:
        print_json(made)
    else:
        say(made.token)
        tell("Give it to a script as ARENA_TOKEN, with the site's address as ARENA_SERVER.", "dim")


@app.command()
def revoke(
    token_id: Annotated[int, typer.Argument(metavar="ID", help="The token's id, from `arena tokens list`.")],
    as_json: JsonFlag = False,
) -> None:
    """Stop a token from working."""
    call(credentials.revoke_token, token_id)
    if as_json:
        print_json({"id": token_id})
    else:
        say(f"Token {token_id} is revoked.")


def _day(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d}" if moment else "never"
