"""`arena tune`."""

import hashlib
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer
from filelock import FileLock, Timeout

from arena.cli import comparing
from arena.cli.comparing import AgainstOption, DealsOption, LadderTermsOption, MoreOpponents, SeedOption
from arena.cli.display.output import JsonFlag, command, print_json, print_table, progress_bar, say, tell
from arena.cli.display.reports import fault_line, print_output
from arena.cli.options import LimitOption, WorkersOption, require_writable
from arena.cli.replay_source import save_replay
from arena.cli.rule_options import RulesOption, SetOption
from arena.ranking.comparison import DEFAULT_MAX_PAIRS, difference
from arena.records.base import ParameterValues
from arena.records.errors import ArenaError
from arena.records.match import Entrant, MatchRecord
from arena.records.replay_file import SUFFIX
from arena.records.text import counted
from arena.service.authoring.compare import DEFAULT_OPPONENT
from arena.service.authoring.fast import FastWorkbench
from arena.service.authoring.parameters import declared_by, split_reference
from arena.service.authoring.search import require_optimiser
from arena.service.authoring.sources import local_source
from arena.service.authoring.tuning import FaultyRoundError, Play, Tuning, TuningView, read_progress
from arena.service.home import Home
from arena_sdk import Parameter
from arena_sdk.parameters import checked

_MATCHES = 2_000
_FEW_ROUNDS = 10
# The gains of tuning are often smaller than the differences that `arena compare` looks for.
_MARGIN = 0.02


def tune(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="Your own bot, which declares its parameters.")],
    more: MoreOpponents = None,
    against: AgainstOption = None,
    matches: Annotated[int, typer.Option(min=1, help="About how many matches the search plays.")] = _MATCHES,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME,NAME", help="Search these parameters, and not all.")
    ] = None,
    max_pairs: Annotated[
        int, typer.Option(min=1, help="Confirm the winner with at most this many pairs of matches.")
    ] = DEFAULT_MAX_PAIRS,
    state: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to save the search, if not in the home folder.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Forget the saved search, and begin again.")] = False,
    rules: RulesOption = None,
    settings: SetOption = None,
    ladder: LadderTermsOption = None,
    deals: DealsOption = None,
    seed: SeedOption = None,
    limit: LimitOption = None,
    workers: WorkersOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Search for better values of a bot's parameters, and test the winner on deals that the search has not seen.

    The bot runs with no sandbox. If the search is stopped, the same command goes on with it. To start from other
    values than the defaults, write them after the bot: `mybot:caution=0.7,depth=3`.
    """
    if more and not against:
        raise ArenaError(f"Tune takes one bot. To make {more[0]!r} an opponent, put --against before it.")
    require_optimiser()
    home, reference = Home.default(), split_reference(bot)[0]
    options = comparing.comparison_options(
        home,
        ladder=ladder,
        rules=rules,
        settings=settings,
        limit=limit,
        deals=deals,
        seed=seed,
        margin=_MARGIN,
        max_pairs=max_pairs,
    )
    file, replay = _state_file(home, reference, state), home.created() / f"last{SUFFIX}"
    comparing.warn_of_no_sandbox()
    if max_pairs < (fewest := next(pairs for pairs in count(1) if difference([0.0] * pairs).radius is not None)):
        tell(f"No gain can be proved in fewer than {fewest} pairs. Raise --max-pairs.", "yellow")
    with _locked(file), FastWorkbench(home) as workbench:
        names = [*(against or [DEFAULT_OPPONENT]), *(more or [])]
        entrant, *opponents = comparing.named_as_typed(workbench, [bot], names, options.limits)
        declared = declared_by(workbench, entrant, options.limits)
        tuning = Tuning(entrant, _chosen(declared, only, reference), opponents, options, file)
        if (earlier := read_progress(file)) and not restart:
            tuning.go_on_from(earlier, any_seed=seed is None)
        _search(tuning, partial(workbench.play_many, workers=workers), matches, replay)
        comparison = tuning.confirmation()
        if not comparing.play_comparison(workbench, comparison, workers):
            tell("The search is saved. The same command confirms its winner.")
            raise typer.Exit(comparing.INTERRUPTED)
        tuning.save(finished=True)
    view = tuning.view(comparison.view())
    if fault := comparison.first_fault or tuning.first_fault:
        save_replay(replay, fault)
    if as_json:
        print_json(view)
    else:
        if view.faults:
            say(f"A fault ended {counted(view.faults, 'match', 'matches')} of the search.", "red")
        if tuning.first_fault and not comparison.first_fault:
            _print_fault(tuning.first_fault, replay)
        comparing.print_faults(comparison, view.confirmation, replay)
        _print_result(view, declared, entrant, entrant.parameters | view.winner)
    comparing.require_verdict(view.confirmation)


def _state_file(home: Home, reference: str, chosen: Path | None) -> Path:
    source = (local_source(reference) or Path(reference)).resolve()
    if chosen is None:
        (folder := home.created() / "tuning").mkdir(exist_ok=True)
        return folder / f"{hashlib.sha256(bytes(source)).hexdigest()[:16]}.json"
    require_writable(chosen := chosen.expanduser(), "--state")
    if chosen.resolve().is_relative_to(source):
        raise ArenaError(f"--state must be outside {reference}, or saving the search would change the bot.")
    return chosen


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    try:
        with FileLock(file.with_name(f"{file.name}.lock"), timeout=0):
            yield
    except Timeout:
        raise ArenaError("This search is running already. To run another beside it, give that a --state.") from None


def _chosen(declared: Mapping[str, Parameter[Any]], only: list[str] | None, bot: str) -> dict[str, Parameter[Any]]:
    if not declared:
        raise ArenaError(
            f"{bot} declares no parameters. Declare each with its default, its lowest value and its highest:\n"
            "  Python, in the bot's class:      caution = arena_sdk.Parameter(0.5, 0, 2)\n"
            '  Rust, in start:                  arena_sdk::parameter("caution", 0.5, 0.0, 2.0)\n'
            '  C, in start:                     parameter("caution", 0.5, 0, 2)\n'
            '  JavaScript and Java, in start:   parameters.number("caution", 0.5, 0, 2)'
        )
    names = [name.strip() for listed in only for name in listed.split(",")] if only else list(declared)
    checked(declared, {name: declared[name].default if name in declared else 0 for name in names}, bot)
    return {name: parameter for name, parameter in declared.items() if name in names}


def _search(tuning: Tuning, play: Play, matches: int, replay: Path) -> None:
    each, rounds = tuning.matches_a_round, tuning.rounds_in(matches)
    if tuning.rounds:
        tell(f"Going on from the saved search, which has played {len(tuning.rounds)} of {counted(rounds, 'round')}.")
    if rounds < _FEW_ROUNDS:
        tell(f"{counted(rounds, 'round')} will find little. Try --matches {_FEW_ROUNDS * each} or more.", "yellow")
    started, before = time.monotonic(), len(tuning.rounds) * each
    try:
        with progress_bar() as bar:
            task = bar.add_task("Matches", total=rounds * each, completed=before)
            for played in tuning.search(play, matches):
                bar.update(task, completed=played)
                if bar.disable and played % each == 0:
                    minutes = (time.monotonic() - started) / (played - before) * (rounds * each - played) / 60
                    left = f", with about {math.ceil(minutes)} min to go" if minutes else ""
                    tell(f"Round {played // each} of {rounds} is over{left}.")
    except KeyboardInterrupt:
        tell(f"Stopped after {len(tuning.rounds)} of {counted(rounds, 'round')}. The same command goes on from there.")
        raise typer.Exit(comparing.INTERRUPTED) from None
    except FaultyRoundError as error:
        save_replay(replay, error.record)
        fault = error.record.replay.faults[0]
        printed = "".join(error.record.logs[fault.bot].output[-1:]).splitlines()[-15:]
        name = error.record.replay.bots[fault.bot]
        raise ArenaError(
            "\n".join([f"{error} {name}: {fault_line(fault)}", *(f"  | {line}" for line in printed)])
            + f"\nRun it again: {command('debug', replay, name)}"
        ) from None


def _print_fault(record: MatchRecord, replay: Path) -> None:
    fault = record.replay.faults[0]
    name = record.replay.bots[fault.bot]
    print_output(f"{name} printed", "".join(record.logs[fault.bot].output[-1:]))
    say(f"One was {name}'s {fault_line(fault)}")
    say(f"Run it again: {command('debug', replay, name)}")


def _print_result(
    view: TuningView, declared: Mapping[str, Parameter[Any]], bot: Entrant, values: ParameterValues
) -> None:
    test = view.confirmation
    rows = [
        [name, f"{declared[name].low:g} to {declared[name].high:g}", start, view.winner[name]]
        for name, start in view.start.items()
    ]
    print_table(["Parameter", "Range", ">Start", ">Winner"], rows)
    say(
        f"{counted(view.matches, 'match', 'matches')} in {counted(view.rounds, 'round')}, from the seed {view.seed}.",
        "dim",
    )
    say(f"On {counted(test.deals, 'unseen deal')}, the winner's gain over the start: {comparing.difference_text(test)}")
    if not view.gain:
        why = "is worse than" if test.verdict == "worse" else "did not prove better than"
        say(f"No gain was found: the winner {why} the start. Keep the values that you have.", "bold")
        say("To search further, raise --matches. To look for a smaller gain, raise --max-pairs.", "dim")
        return
    in_python = bot.program and bot.program.kind == "python" and "arena_sdk.bridge" not in bot.program.command
    how = "put these lines in the bot's class, in place of the old ones" if in_python else "make these the defaults"
    say(f"The winner is better. To keep it, {how}:", "bold green")
    for name, value in values.items():
        if value != (old := declared[name]).default:
            say(f"    {name} = {Parameter(value, old.low, old.high) if in_python else value}")
    say(f"To try it first, name the bot as {test.new}")
