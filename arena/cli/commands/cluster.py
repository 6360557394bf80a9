"""`arena cluster`."""

import os
import stat
import sys
from contextlib import suppress
from typing import Annotated

import typer

from arena.cli.calling import call, page_url
from arena.cli.display.output import JsonFlag, command, print_json, print_table, say, tell
from arena.records.text import counted
from arena.sandbox import KINDS, sandbox_class
from arena.service.cluster import tokens
from arena.service.cluster.workers import show_workers
from arena.store.base import now

app = typer.Typer(help="Issue and revoke workers' tokens, and see what the workers do.")

Name = Annotated[str, typer.Argument(help="The token's name, such as its host's.")]


@app.command()
def issue(name: Name, as_json: JsonFlag = False) -> None:
    """Make a token for `arena worker`, and print it. It is not stored, so it cannot be shown again."""
    _make_output_private()
    new = call(tokens.issue_token, name)
    token = new.token
    if as_json:
        print_json({"token": token})
        return
    say(token)
    url = new.site_url or page_url() or "URL"
    tell(f"Save it in a file on the worker, and run: arena worker {url} --token-file FILE")
    if not new.has_broker:
        tell("This arena has no broker yet. Set broker_url under [cluster] in its arena.toml.", "yellow")


@app.command("list")
def list_tokens(as_json: JsonFlag = False) -> None:
    """List the tokens."""
    found = call(tokens.list_worker_tokens)
    if as_json:
        print_json(found)
    elif found:
        print_table(["Token", "Issued (UTC)"], [(token.name, f"{token.created_at:%Y-%m-%d %H:%M}") for token in found])
    else:
        say(f"There are no tokens. Make one with: {command('cluster', 'issue', 'NAME')}")


@app.command()
def revoke(name: Name, as_json: JsonFlag = False) -> None:
    """Refuse a token from now on. Its workers' unfinished jobs start again, on new cards where they can."""
    revoked = call(tokens.revoke_token, name)
    if as_json:
        print_json(revoked)
        return
    say(f"Revoked {revoked.name}, and took back {counted(revoked.jobs, 'job')}. Remove its account on the broker too.")
    for tournament in revoked.tournaments:
        tell(f"Its workers may know cards that the tournament {tournament!r} will deal again.", "yellow")


@app.command()
def status(as_json: JsonFlag = False) -> None:
    """Show each worker of the last day: ready, starting, paused, draining, stopped or lost."""
    workers = call(show_workers)
    if as_json:
        print_json(workers)
    elif workers:
        rows = [
            (
                worker.token,
                worker.host,
                worker.state + (" (no sandbox)" if _lacks_isolation(worker.sandbox) else ""),
                f"{len(worker.jobs)} of {worker.slots}",
                f"{worker.done:,}",
                f"{worker.voids:,}",
                f"{max(0, (now() - worker.seen_at).total_seconds()):,.0f} s ago",
                worker.problem if worker.state == "paused" else "",
            )
            for worker in workers
        ]
        print_table(["Token", "Host", "State", ">Busy", ">Done", ">Voids", ">Heard", "Problem"], rows)
    else:
        say("No worker has joined in the last day.")


def _make_output_private() -> None:
    """With `> FILE`, the shell has made a file that everyone can read."""
    with suppress(OSError):
        if sys.platform != "win32" and stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            os.fchmod(sys.stdout.fileno(), 0o600)


def _lacks_isolation(name: str) -> bool:
    return any(kind == name and not sandbox_class(kind).isolates for kind in KINDS)
