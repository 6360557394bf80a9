"""`arena play`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.display.output import JsonFlag, command, print_json, print_table, say
from arena.cli.display.reports import TAIL_LINES, fault_line, print_output
from arena.cli.options import LimitOption, SandboxOption, changed_limits
from arena.cli.reading import ladder_named
from arena.cli.replay_source import save_replay
from arena.cli.rule_options import RulesOption, SetOption, resolve_rules
from arena.cli.workbench import open_workbench, play_with_progress, prepare
from arena.records.errors import ArenaError
from arena.records.match import DEFAULT_DEALS, MAX_DEALS, MatchRecord, MatchSpec, new_seed
from arena.records.program import DEFAULT_SANDBOX
from arena.records.replay import Replay
from arena.records.replay_file import SUFFIX
from arena.records.text import counted
from arena.service.home import Home
from arena.shipped import example_bots

_FEWEST_BOTS, _MOST_BOTS = 3, 10


def play(
    bots: Annotated[
        list[str],
        typer.Argument(metavar="BOT BOT BOT...", help="Folders, `.py` files, archives, examples or submitted bots."),
    ],
    rules: RulesOption = None,
    settings: SetOption = None,
    ladder: Annotated[str | None, typer.Option(metavar="NAME", help="Use this ladder's rules and limits.")] = None,
    deals: Annotated[
        int | None, typer.Option(min=1, max=MAX_DEALS, help="Deals in each leg.", show_default=str(DEFAULT_DEALS))
    ] = None,
    seed: Annotated[str | None, typer.Option(help="Any text. The same seed deals the same cards.")] = None,
    mirror: Annotated[
        bool | None, typer.Option(help="Play the deals from every seat, as is usual, or only once.")
    ] = None,
    limit: LimitOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    replay: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to save the replay.")] = None,
    output: Annotated[bool, typer.Option("--output", help="Show all of the bots' output, not just the end.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Play one unrated match among three to ten bots.

    To set a bot's parameters, write them after it: `mybot:caution=0.7,depth=3`.
    """
    if not _FEWEST_BOTS <= len(bots) <= _MOST_BOTS:
        raise ArenaError(f"A table seats {_FEWEST_BOTS} to {_MOST_BOTS} bots, not {len(bots)}.")
    home = Home.default()
    terms = None if ladder is None else ladder_named(ladder)
    chosen = resolve_rules(rules, settings, len(bots), base=terms.rules if terms else None)
    limits = (terms.limits if terms else home.settings.limits).model_copy(update=changed_limits(limit))
    path = _writable(replay.expanduser()) if replay else home.created() / f"last{SUFFIX}"
    with open_workbench(home, sandbox) as workbench:
        entrants = {reference: prepare(workbench, reference, limits) for reference in dict.fromkeys(bots)}
        spec = MatchSpec(
            rules=chosen,
            entrants=tuple(entrants[reference] for reference in bots),
            seed=new_seed() if seed is None else seed,
            deals=deals or (terms.deals if terms else DEFAULT_DEALS),
            mirror=(terms.mirror if terms else True) if mirror is None else mirror,
            limits=limits,
        )
        record = play_with_progress(workbench, spec)
    save_replay(path, record)
    if as_json:
        result = record.replay.model_dump(mode="json", include={"bots", "points", "faults", "clock"})
        print_json(result | {"seed": spec.seed, "replay": path, "output": [log.output for log in record.logs]})
    else:
        _print_outputs(record, whole=output)
        _print_result(record.replay, spec.seed)
        for fault in record.replay.faults:
            say(f"Run its fault again: {command('debug', path, bots[fault.bot])}")
        own = [name for name in record.replay.bots if name.partition(":")[0] not in example_bots()]
        if own and not record.replay.faults:
            say(f"Find the mistakes: {command('review', path, '--bot', own[0])}")
        say(f"Watch it: {command('replay', 'watch', path)}")


def _writable(path: Path) -> Path:
    """Found out before the match, so that none is played for nothing."""
    if path.is_dir():
        raise ArenaError(f"--replay needs the name of a file, and {path} is a folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ArenaError(f"The replay cannot be written to {path}: permission denied.")
    return path


def _print_outputs(record: MatchRecord, whole: bool) -> None:
    for name, log in zip(record.replay.bots, record.logs, strict=True):
        printed = [(leg, text) for leg, text in enumerate(log.output, 1) if text.strip()]
        for leg, text in printed if whole else printed[-1:]:
            print_output(f"{name} printed in leg {leg}", text, None if whole else TAIL_LINES)


def _print_result(replay: Replay, seed: str) -> None:
    places = replay.finishes
    faults = {fault.bot: fault for fault in replay.faults}
    rows = [
        [
            None if faults else 1 + sum(points > replay.points[bot] for points in replay.points),
            replay.bots[bot],
            replay.points[bot],
            f"{replay.points[bot] / len(places):.2f}" if places else None,
            sum(order[0] == bot for order in places),
            sum(order[-1] == bot for order in places),
        ]
        for bot in sorted(range(len(replay.bots)), key=lambda bot: (bot in faults, -replay.points[bot]))
    ]
    print_table([">#", "Bot", ">Points", ">Pts/deal", ">President", ">Scum"], rows)
    say(f"{counted(len(places), 'deal')} from the seed {seed}.", "dim")
    for fault in replay.faults:
        say(f"{replay.bots[fault.bot]} lost by a fault: {fault_line(fault)}", "red")
