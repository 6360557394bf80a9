"""The entry point. A command's module is imported only when it runs, so that `arena --help` is instant."""

import errno
import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer

from arena.cli.display.help import PlainCommand, PlainGroup
from arena.records.errors import ArenaError

# By default, looking for garbage takes a quarter of the time for which a class's rows hold the write lock.
GARBAGE_THRESHOLD = 50_000

# name -> (module:function or Typer app, summary), under the panel that lists it.
_PANELS = {
    "Try it": {
        "demo": ("demo:demo", "Play a short ladder among the example bots."),
        "play": ("play:play", "Play one unrated match."),
        "rules": ("rules:app", "List, explain and trace rule sets."),
        "replay": ("replay:app", "Show, watch, verify and export replays."),
    },
    "Write a bot": {
        "new": ("new:new", "Start a bot from a template."),
        "check": ("check:check", "Check that a ladder would accept a bot."),
        "compare": ("compare:compare", "Find out whether one bot is better than another."),
        "review": ("review:review", "Find the decisions that cost a bot the most."),
        "tune": ("tune:tune", "Search for better values of a bot's parameters."),
        "dataset": ("dataset:dataset", "Export decisions for imitation learning."),
        "debug": ("debug:debug", "Run a bot through a recorded match, to find a bug."),
    },
    "Compete": {
        "login": ("login:login", "Sign in to a server, so that commands act on it."),
        "logout": ("login:logout", "Go back to the arena on this machine."),
        "tokens": ("tokens:app", "Make and revoke tokens for scripts and CI."),
        "submit": ("submit:submit", "Upload a new version of a bot."),
        "challenge": ("challenge:challenge", "Play unrated matches against others' bots."),
        "rivals": ("rivals:rivals", "Show which bots beat yours, and by how much."),
        "leaderboard": ("leaderboard:leaderboard", "Show a ladder's standings."),
        "matches": ("matches:matches", "List finished matches."),
        "logs": ("logs:logs", "Show a bot's output and faults."),
        "bots": ("bots:app", "List, retire and roll back bots and their versions."),
    },
    "Organise": {
        "serve": ("serve:serve", "Run the site, its API and the scheduler."),
        "assignment": ("assignment:app", "Set, grade and release assignments."),
        "ladder": ("ladder:app", "Create, run and close ladders."),
        "tournament": ("tournament:app", "Run, resume and export tournaments."),
        "ratings": ("ratings:app", "Rebuild ratings and annul matches."),
        "audit": ("audit:audit", "Look for copied bots and collusion."),
        "users": ("users:app", "Manage the site's accounts."),
        "sites": ("sites:app", "Connect course sites such as Canvas and Moodle."),
        "posts": ("posts:app", "Write announcements and the About text."),
        "settings": ("settings:settings", "Show or change the site's settings."),
        "history": ("history:history", "Show who did what, and when."),
        "archive": ("archive:archive", "Save what is public as a site that needs no server."),
    },
    "Operate": {
        "doctor": ("doctor:doctor", "Check that bots are safely confined on this machine."),
        "worker": ("worker:worker", "Run matches for a server on another host."),
        "cluster": ("cluster:app", "Issue, list and revoke workers' tokens."),
        "backup": ("backup:backup", "Save a live arena to one file."),
        "restore": ("backup:restore", "Fill a new arena from a backup."),
        "prune": ("prune:prune", "Remove old data, as the retention settings say."),
    },
}
_TARGETS = {name: target for commands in _PANELS.values() for name, (target, _) in commands.items()}


class _LazyGroup(PlainGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for panel, commands in _PANELS.items():
            for name, (_, summary) in commands.items():
                self.add_command(PlainCommand(name, help=summary, rich_help_panel=panel))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in _TARGETS:
            self.add_command(_load(args[0]), args[0])
        return super().resolve_command(ctx, args)


def _load(name: str) -> Any:
    module, attribute = _TARGETS[name].split(":")
    # What the imports make lives until the end, so searching it for garbage, now and at exit, would only cost time.
    gc.disable()
    try:
        target = getattr(import_module(f"arena.cli.commands.{module}"), attribute)
    finally:
        gc.freeze()
        gc.set_threshold(GARBAGE_THRESHOLD)
        gc.enable()
    parent = typer.Typer(add_completion=False, rich_markup_mode=None)
    if isinstance(target, typer.Typer):
        for command in target.registered_commands:
            command.cls = PlainCommand
        parent.add_typer(target, name=name, cls=PlainGroup, no_args_is_help=True)
    else:
        parent.command(name, cls=PlainCommand)(target)
    return typer.main.get_group(parent).commands[name]


app = typer.Typer(
    cls=_LazyGroup, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("president-arena"))
        raise typer.Exit


@app.callback()
def _arena(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    local: Annotated[bool, typer.Option("--local", help="Use the arena on this machine, even when logged in.")] = False,
) -> None:
    """A tournament platform for bots that play the card game President."""
    if local:
        os.environ["ARENA_LOCAL"] = "1"


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A name with an accent must not stop a report on a console that cannot show it.
            stream.reconfigure(errors="backslashreplace")
    # A polite kill gets the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except Exception as error:
        message = _explain(error)
        if message is None:
            raise
        from arena.records.text import printable

        print(f"Error: {printable(message)}", file=sys.stderr)
        sys.exit(1)


def _explain(error: Exception) -> str | None:
    """The message for an error that is the user's to fix, or None for a bug."""
    from arena_sdk.president import PresidentError

    if isinstance(error, ArenaError | PresidentError):
        return str(error)
    if isinstance(error, OSError) and error.errno in errno.errorcode:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return None
