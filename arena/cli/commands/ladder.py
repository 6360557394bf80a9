"""`arena ladder`."""

from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.commands.ladder_run import close, run
from arena.cli.display.output import JsonFlag, activity, print_json, print_table, say
from arena.cli.options import LimitOption, changed_limits
from arena.cli.reading import ladder_named
from arena.cli.rule_options import RulesOption, SetOption, resolve_rules
from arena.ranking.rating import SYSTEM_TITLES, RatingSystemName
from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.accounts.actions import list_extensions, set_extension
from arena.service.ladders import ladders
from arena.service.ladders.deadlines import deadline_text
from arena.service.reports.actions import list_ladders, show_status
from arena.service.scheduling.actions import switch_rating_system
from arena.service.views import LadderView
from arena_sdk.president import explain

app = typer.Typer(help="Create, run and close ladders.")
app.command()(run)

Name = Annotated[str, typer.Argument(help="The ladder's name.")]
Players = Annotated[int | None, typer.Option(help="Bots at a table, from 3 to 10.")]
TimeZone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="The deadline's time zone, such as Europe/Paris, UTC+2 or AoE.")
]
SystemOption = Annotated[
    RatingSystemName | None,
    typer.Option(help="Rate by the margins in points, or by the order alone with trueskill or openskill."),
]
_MIRROR_HELP = "Play the same deals from every seat, or only once."


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the ladders."""
    found = call(list_ladders)
    if as_json:
        print_json(found)
        return
    print_table(
        ["Ladder", "Rules", ">Players", ">Bots", ">Matches", "State", "Deadline"],
        [[v.name, v.preset or "custom", v.rules.players, v.bots, v.matches, v.state, _deadline(v)] for v in found],
    )


@app.command()
def show(
    name: Annotated[str | None, typer.Argument(help="The ladder to show, if not the default one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a ladder's rules and limits."""
    ladder = ladder_named(name)
    _report(ladder, as_json)
    if not as_json:
        say("\n" + "\n".join(explain(ladder.rules)))


@app.command()
def create(
    name: Name,
    rules: RulesOption = None,
    settings: SetOption = None,
    players: Players = None,
    deals: Annotated[int | None, typer.Option(help="Deals in each leg. By default, the ladder chooses.")] = None,
    mirror: Annotated[bool, typer.Option(help=_MIRROR_HELP)] = True,
    limit: LimitOption = None,
    deadline: Annotated[
        str | None, typer.Option(metavar="TIME", help="The deadline, such as `2027-03-01 17:00`.")
    ] = None,
    time_zone: TimeZone = None,
    rating_system: SystemOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Create a ladder with its own rules, limits and match length."""
    chosen, limits = resolve_rules(rules, settings, players), changed_limits(limit)
    created = call(ladders.create_ladder, name, chosen, limits, deals, mirror, deadline, time_zone, rating_system)
    _report(created, as_json)


@app.command()
def change(
    name: Name,
    rules: RulesOption = None,
    settings: SetOption = None,
    players: Players = None,
    deals: Annotated[int | None, typer.Option(help="Deals in each leg.")] = None,
    auto_deals: Annotated[bool, typer.Option("--auto-deals", help="Let the ladder choose the deals again.")] = False,
    mirror: Annotated[bool | None, typer.Option(help=_MIRROR_HELP)] = None,
    limit: LimitOption = None,
    rating_system: SystemOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Change a ladder's limits, match length or rating system, or its rules until a bot has entered."""
    if auto_deals and deals is not None:
        raise ArenaError("Give either --deals or --auto-deals.")
    chosen = resolve_rules(rules, settings, players, base=ladder_named(name).rules)
    call(ladders.change_ladder, name, chosen, changed_limits(limit), "auto" if auto_deals else deals, mirror)
    if rating_system:
        with activity("Rating every match"):
            call(switch_rating_system, name, rating_system)
    _report(ladder_named(name), as_json)


@app.command()
def deadline(
    name: Name,
    time: Annotated[
        str | None,
        typer.Argument(help="The deadline, such as `2027-03-01 17:00`. A date alone means the end of that day."),
    ] = None,
    time_zone: TimeZone = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the deadline away.")] = False,
    who: Annotated[
        str | None, typer.Option("--for", metavar="NAME", help="Only for this user or team: an extension.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Lock a ladder's entries from a given time. An upload counts from when it was received."""
    if clear == bool(time):
        raise ArenaError("Give either a time or --clear.")
    if who is None:
        call(ladders.set_deadline, name, time, time_zone)
    else:
        call(set_extension, name, who, time, time_zone)
    ladder, extensions = ladder_named(name), call(list_extensions, name)
    if as_json:
        print_json({**ladder.model_dump(), "extensions": extensions})
        return
    _report(ladder, as_json=False)
    for extension in extensions:
        say(f"Extension for {extension.owner}: {deadline_text(extension.deadline, ladder.time_zone)}")


app.command()(close)


@app.command()
def status(as_json: JsonFlag = False) -> None:
    """Show what is being played and what is waiting."""
    now = call(show_status)
    if as_json:
        print_json(now)
        return
    if not now.schedulers:
        say("No scheduler is running.")
    elif now.paused:
        say(f"Play is paused: {now.pause_reason}", "yellow")
    say(f"{len(now.running)} of {counted(now.capacity, 'worker')} busy, {now.queued:,} queued.")
    for name in now.resting:
        say(f"{name} is settled, so it rests until a bot or a rating changes.")
    if now.abandoned:
        say(f"{counted(now.abandoned, 'job')} had to be given up after repeated voids.", "yellow")
    if now.running:
        rows = [[job.id, job.purpose, job.ladder, ", ".join(job.bots)] for job in now.running]
        print_table([">Job", "For", "Ladder", "Bots"], rows)


def _deadline(ladder: LadderView) -> str | None:
    return deadline_text(ladder.deadline, ladder.time_zone) if ladder.deadline else None


def _report(ladder: LadderView, as_json: bool) -> None:
    if as_json:
        print_json(ladder)
        return
    legs = counted(ladder.rules.players if ladder.mirror else 1, "leg")
    say(f"{ladder.name} ({ladder.state}{', resting' if ladder.resting else ''})", "bold")
    say(f"Rules:    {ladder.preset or 'custom'}, {ladder.rules.players} players")
    chosen = ", which the ladder may change to suit its bots' speed" if ladder.auto_deals else ""
    say(f"A match:  {legs} of {counted(ladder.rated_deals or ladder.deals, 'deal')}{chosen}")
    say(f"Ratings:  {SYSTEM_TITLES.get(ladder.rating_system, ladder.rating_system)}")
    say(f"Limits:   {' '.join(f'{key}={value}' for key, value in ladder.limits)}")
    if ladder.deadline:
        say(f"Deadline: {_deadline(ladder)}")
