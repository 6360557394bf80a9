"""`arena bots`."""

from typing import Annotated

import typer

from arena.cli.calling import call, every
from arena.cli.commands.submit import WaitFlag
from arena.cli.display.output import JsonFlag, command, print_json, print_table, say
from arena.cli.display.reports import report_submission
from arena.cli.options import LadderOption, SandboxOption
from arena.cli.questions import YesFlag, ask_first
from arena.cli.waiting import validated
from arena.records.errors import ArenaError
from arena.records.program import DEFAULT_SANDBOX
from arena.service import competing
from arena.service.reports.actions import list_bots, show_bot
from arena.service.views import BotView, VersionView

app = typer.Typer(help="List, retire and roll back bots and their versions.")

Name = Annotated[str, typer.Argument(help="The name of a submitted bot.")]


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the submitted bots."""
    bots = list(every(list_bots))
    if as_json:
        print_json(bots)
    elif bots:
        print_table(["Bot", "Owner", ">Versions", "Last upload", "Plays on"], map(_bot_cells, bots))
    else:
        say(f"No bot has been submitted yet. Add one with: {command('submit', 'BOT')}")


@app.command()
def show(name: Name, as_json: JsonFlag = False) -> None:
    """List a bot's versions."""
    _report(call(show_bot, name), as_json)


@app.command()
def enter(
    name: Name,
    ladder: LadderOption = None,
    version: Annotated[
        int | None, typer.Option(min=1, help="The version to enter. By default, the newest that plays.")
    ] = None,
    wait: WaitFlag = True,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Enter a submitted bot on a ladder."""
    report_submission(validated(lambda: call(competing.enter, name, ladder, version), sandbox, wait), as_json)


@app.command()
def leave(name: Name, ladder: LadderOption = None, as_json: JsonFlag = False) -> None:
    """Take a bot off a ladder."""
    _report(call(competing.leave, name, ladder), as_json)


@app.command()
def choose(
    name: Name,
    ladder: LadderOption = None,
    undo: Annotated[bool, typer.Option("--undo", help="Leave it to the leaderboard again.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Choose which of an owner's bots plays in a ladder's final."""
    from arena.service.bots.final_choice import choose_bot

    choice = call(choose_bot, name, ladder, undo)
    if as_json:
        print_json(choice)
    elif choice.chosen:
        say(f"{choice.bot} will play in the final of {choice.ladder}, in its latest version.")
    else:
        say(f"No bot is chosen. If the final of {choice.ladder} began now, {choice.bot} would play.")


@app.command()
def rollback(
    name: Name,
    version: Annotated[
        int | None, typer.Argument(min=1, help="The version to go back to. By default, the previous one.")
    ] = None,
    ladder: Annotated[
        str | None, typer.Option(metavar="NAME", help="Go back only on this ladder. By default, on all.")
    ] = None,
    wait: WaitFlag = True,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Go back to an earlier version. It is validated again, and earns a new rating."""
    report_submission(validated(lambda: call(competing.roll_back, name, version, ladder), sandbox, wait), as_json)


@app.command()
def retire(
    name: Name,
    version: Annotated[
        int | None, typer.Argument(min=1, help="The version to retire. By default, all of them.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Take a version, or a whole bot, out of play. Its results stay."""
    _report(call(competing.retire, name, version), as_json)


@app.command()
def rename(
    name: Name,
    new_name: Annotated[str, typer.Argument(help="Its new name.")],
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Give a bot another name, in its past results and replays too."""
    name = call(show_bot, name).name
    ask_first(f"Rename {name} to {new_name}, in all its results and replays? Links to the old name will break.", yes)
    _report(call(competing.rename, name, new_name), as_json)


@app.command()
def move(
    name: Name,
    to: Annotated[str, typer.Argument(help="Your team. An organiser can name any user or team.")],
    as_json: JsonFlag = False,
) -> None:
    """Give a bot to a team, which will share its later versions. Its earlier ones stay their authors'."""
    from arena.service.accounts.teams import move_bot

    call(move_bot, name, to)
    _report(call(show_bot, name), as_json)


@app.command()
def disable(
    name: Name,
    reason: Annotated[str, typer.Option(help="The reason, which everyone can read.")] = "Disabled by the organiser.",
    as_json: JsonFlag = False,
) -> None:
    """Stop a bot from playing and from being uploaded again."""
    _report(call(competing.disable, name, reason), as_json)


@app.command()
def enable(name: Name, as_json: JsonFlag = False) -> None:
    """Let a disabled or benched bot play again."""
    _report(call(competing.enable, name), as_json)


@app.command()
def disqualify(
    name: Name,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. Only the staff and its owner see it.")] = "",
    public_reason: Annotated[str, typer.Option(metavar="TEXT", help="A reason to show with the standings.")] = "",
    ladder: Annotated[str | None, typer.Option(metavar="NAME", help="From this ladder.")] = None,
    tournament: Annotated[str | None, typer.Option(metavar="NAME", help="From this tournament.")] = None,
    everywhere: Annotated[bool, typer.Option("--everywhere", help="From all that it has entered.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Give the bot its rank back.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Take a bot out of the ranks of a ladder or a tournament."""
    from arena.service.cheating import actions

    if not (undo or reason):
        raise ArenaError("Say why, with --reason TEXT. Only the staff and the bot's owner will see it.")
    ruling = call(actions.disqualify, name, reason, ladder, tournament, undo, everywhere, public_reason)
    if as_json:
        print_json(ruling)
        return
    say(f"{ruling.bot} is {'no longer ' if undo else ''}disqualified from {', '.join(ruling.places)}.")
    if ruling.ladders and not undo:
        annul = command("ratings", "annul", ruling.bot, *(("--ladder", ladder) if ladder else ()))
        say(f"Its matches still count for the others. To take them out of the ratings too: {annul}", "dim")


def _report(bot: BotView, as_json: bool) -> None:
    if as_json:
        print_json(bot)
        return
    title = f"{bot.name}, by {bot.owner}" if bot.owner else bot.name
    print_table([">Version", "Received", "Hash", "State", "Ladders"], map(_version_cells, bot.versions), title)
    if bot.disabled is not None:
        say(f"It is disabled: {bot.disabled}", "yellow")
    rulings = {entry.ladder: entry.disqualified for version in bot.versions for entry in version.entries}
    for ladder in filter(rulings.get, rulings):
        say(f"It is disqualified from {ladder}: {rulings[ladder]}", "yellow")
    for version in bot.versions:
        reasons = [f"on {entry.ladder}: {entry.reason}" for entry in version.entries if entry.reason]
        for reason in [f"could not be built: {version.failure}"] if version.failure else reasons:
            say(f"v{version.version} {reason}")


def _bot_cells(bot: BotView) -> list[object]:
    playing = [
        f"{entry.ladder} (v{version.version}{', benched' if entry.state == 'benched' else ''})"
        for version in bot.versions
        for entry in version.entries
        if entry.state in ("active", "benched") and not entry.disqualified
    ]
    latest = "disabled" if bot.disabled is not None else bot.versions[-1].state
    return [bot.name, bot.owner, len(bot.versions), latest, ", ".join(playing)]


def _version_cells(version: VersionView) -> list[object]:
    ladders = [
        f"{entry.ladder}: {entry.state}" + (f", {entry.rating:.1f} after {entry.matches}" if entry.matches else "")
        for entry in version.entries
    ]
    received = f"{version.received_at.astimezone():%Y-%m-%d %H:%M}" if version.received_at else None
    return [version.version, received, version.digest[:12], version.state, "\n".join(ladders)]
