"""`arena compare`."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import comparing
from arena.cli.comparing import AgainstOption, DealsOption, LadderTermsOption, MoreOpponents, SeedOption
from arena.cli.display.output import JsonFlag, command, print_json, say
from arena.cli.options import LimitOption, SandboxOption, WorkersOption
from arena.cli.replay_source import save_replay
from arena.cli.rule_options import RulesOption, SetOption
from arena.cli.workbench import open_workbench
from arena.ranking.comparison import DEFAULT_MARGIN, DEFAULT_MAX_PAIRS
from arena.records.errors import ArenaError
from arena.records.match import MatchRecord
from arena.records.program import DEFAULT_SANDBOX
from arena.records.replay_file import SUFFIX
from arena.records.text import counted
from arena.sandbox.kinds import sandbox_class
from arena.service.authoring.compare import DEFAULT_OPPONENT, Comparison, ComparisonView
from arena.service.authoring.fast import FastWorkbench
from arena.service.home import Home

_ROLES = ("new", "old")


def compare(
    context: typer.Context,
    new: Annotated[str, typer.Argument(metavar="NEW", help="A folder, `.py` file, archive, example or submitted bot.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to compare it with.")],
    more: MoreOpponents = None,
    against: AgainstOption = None,
    fast: Annotated[
        bool, typer.Option("--fast", help="Play your own bots many times faster, with no sandbox.")
    ] = False,
    keep: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Save every match's replay here.")] = None,
    rules: RulesOption = None,
    settings: SetOption = None,
    ladder: LadderTermsOption = None,
    margin: Annotated[
        float, typer.Option(help="Stop once the difference is surely less than this, in points a deal.")
    ] = DEFAULT_MARGIN,
    max_pairs: Annotated[int, typer.Option(min=1, help="Stop after this many pairs of matches.")] = DEFAULT_MAX_PAIRS,
    deals: DealsOption = None,
    seed: SeedOption = None,
    limit: LimitOption = None,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Play NEW and OLD on the same deals, seats and opponents, until it is clear which is better.

    To set a bot's parameters, write them after it: `mybot:caution=0.7,depth=3`.
    """
    if more and not against:
        raise ArenaError(f"Compare takes two bots. To make {more[0]!r} an opponent, put --against before it.")
    is_typed = getattr(context.get_parameter_source("sandbox"), "name", "") == "COMMANDLINE"
    if fast and is_typed and sandbox_class(sandbox).isolates:
        raise ArenaError(f"--fast has no sandbox, so it cannot go with --sandbox {sandbox}.")
    home = Home.default()
    options = comparing.comparison_options(
        home,
        ladder=ladder,
        rules=rules,
        settings=settings,
        limit=limit,
        deals=deals,
        seed=seed,
        margin=margin,
        max_pairs=max_pairs,
    )
    keep = keep and _folder_to_keep(keep.expanduser())
    if fast:
        comparing.warn_of_no_sandbox()
    with FastWorkbench(home) if fast else open_workbench(home, sandbox) as workbench:
        opponents = [*(against or [DEFAULT_OPPONENT]), *(more or [])]
        bots = comparing.named_as_typed(workbench, (new, old), opponents, options.limits)
        comparison = Comparison(bots[0], bots[1], bots[2:], options)
        completed = comparing.play_comparison(workbench, comparison, workers, partial(_kept, keep))
    view, replay = comparison.view(), home.created() / f"last{SUFFIX}"
    if comparison.first_fault:
        save_replay(replay, comparison.first_fault)
    if as_json:
        print_json(view)
    else:
        comparing.print_faults(comparison, view, replay)
        _print_result(view)
        if keep and comparison.pairs_played:
            say(f"The replays are in {keep}. Watch one: {command('replay', 'watch', _file(keep, 0))}")
            say(f"Find the mistakes in it: {command('review', _file(keep, 0), '--bot', view.new)}")
    if not completed:
        raise typer.Exit(comparing.INTERRUPTED)
    comparing.require_verdict(view)


def _folder_to_keep(folder: Path) -> Path:
    if folder.exists() and not folder.is_dir():
        raise ArenaError(f"--keep needs a folder, and {folder} is a file.")
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise ArenaError(f"The replays cannot be written to {folder}: permission denied.")
    if any(any(folder.glob(f"{role}-*{SUFFIX}")) for role in _ROLES):
        raise ArenaError(f"{folder} holds the replays of another comparison. Remove them, or give --keep a new folder.")
    return folder


def _kept(folder: Path | None, records: Iterator[MatchRecord]) -> Iterator[MatchRecord]:
    for number, record in enumerate(records):
        if folder:
            save_replay(_file(folder, number), record)
        yield record


def _file(folder: Path, match: int) -> Path:
    pair, role = divmod(match, len(_ROLES))
    return folder / f"{_ROLES[role]}-{pair + 1:03}{SUFFIX}"


def _print_result(view: ComparisonView) -> None:
    if view.verdict in ("better", "worse"):
        say(f"{view.new} is {view.verdict} than {view.old}.", "bold green" if view.verdict == "better" else "bold red")
    elif view.equal:
        say(f"{view.new} and {view.old} are equal to within {view.margin:g} points a deal.", "bold")
    elif view.verdict:
        say(f"There were not enough matches to say whether {view.new} or {view.old} is better.", "bold")
    if view.pairs:
        say(f"Difference: {comparing.difference_text(view)}")
        say(f"Against {', '.join(view.against)}: {view.new} {view.new_score:.3f}, {view.old} {view.old_score:.3f}")
        say(
            f"{counted(view.pairs, 'pair')} of matches, {counted(view.deals, 'deal')}, from the seed {view.seed}.",
            "dim",
        )
    if view.verdict == "too_close":
        say("To look for a smaller difference, lower --margin." if view.equal else "Raise --max-pairs.", "dim")
