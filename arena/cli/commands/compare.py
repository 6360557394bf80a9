"""`arena compare`."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.backends.backend import backend
from arena.cli.display.output import JsonFlag, activity, command, print_json, say
from arena.cli.display.reports import fault_line, print_output
from arena.cli.options import LimitOption, SandboxOption, WorkersOption, changed_limits
from arena.cli.replay_source import save_replay
from arena.cli.rule_options import RulesOption, SetOption, resolve_rules
from arena.cli.workbench import open_workbench, prepare, prepare_opponent
from arena.ranking.comparison import DEFAULT_MARGIN, DEFAULT_MAX_PAIRS
from arena.records.errors import ArenaError
from arena.records.match import DEFAULT_DEALS, MAX_DEALS, new_seed
from arena.records.program import DEFAULT_SANDBOX
from arena.records.replay_file import SUFFIX
from arena.records.text import counted, printable
from arena.service.authoring.compare import DEFAULT_OPPONENT, Comparison, ComparisonOptions, ComparisonView
from arena.service.authoring.workbench import Workbench
from arena.service.home import Home

_INTERRUPTED = 130


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help="A folder, `.py` file, archive, example or submitted bot.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to compare it with.")],
    # An option takes one value, so the rest of `--against A B C` arrives here.
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="--against BOT")] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT...", help="The opponents.", show_default=DEFAULT_OPPONENT)
    ] = None,
    rules: RulesOption = None,
    settings: SetOption = None,
    ladder: Annotated[str | None, typer.Option(metavar="NAME", help="Use this ladder's rules and limits.")] = None,
    margin: Annotated[
        float, typer.Option(help="Stop once the difference is surely less than this, in points a deal.")
    ] = DEFAULT_MARGIN,
    max_pairs: Annotated[int, typer.Option(min=1, help="Stop after this many pairs of matches.")] = DEFAULT_MAX_PAIRS,
    deals: Annotated[
        int | None, typer.Option(min=1, max=MAX_DEALS, help="Deals in each leg.", show_default=str(DEFAULT_DEALS))
    ] = None,
    seed: Annotated[str | None, typer.Option(help="Any text. The same seed deals the same cards.")] = None,
    limit: LimitOption = None,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Play NEW and OLD on the same deals, seats and opponents, until it is clear which is better."""
    if more and not against:
        raise ArenaError(f"Compare takes two bots. To make {more[0]!r} an opponent, put --against before it.")
    if not 0 <= margin < 1_000:
        raise ArenaError(f"--margin must be 0 or more points a deal, such as 0.05, not {margin}.")
    home = Home.default()
    on = None if ladder is None else backend().ladder(ladder)
    options = ComparisonOptions(
        rules=resolve_rules(rules, settings, base=on.rules if on else None),
        limits=(on.limits if on else home.settings.limits).model_copy(update=changed_limits(limit)),
        deals=deals or (on.deals if on else DEFAULT_DEALS),
        mirror=on.mirror if on else True,
        seed=new_seed() if seed is None else printable(seed),
        margin=margin,
        max_pairs=max_pairs,
    )
    opponents = [*(against or [DEFAULT_OPPONENT]), *(more or [])]
    with open_workbench(home, sandbox) as workbench:
        bots = [prepare(workbench, name) for name in (new, old)]
        bots += [prepare_opponent(workbench, name) for name in opponents]
        # Named as they were typed, since two versions of a bot often share its name.
        typed = zip(bots, (new, old, *opponents), strict=True)
        bots = [bot.model_copy(update={"name": printable(name)}) for bot, name in typed]
        comparison = Comparison(bots[0], bots[1], bots[2:], options)
        completed = _play(workbench, comparison, workers)
    view, replay = comparison.view(), home.created() / f"last{SUFFIX}"
    if comparison.first_fault:
        save_replay(replay, comparison.first_fault)
    if as_json:
        print_json(view)
    else:
        _print_faults(comparison, view, replay)
        _print_result(view)
    if not completed:
        raise typer.Exit(_INTERRUPTED)
    if view.verdict is None:
        last = view.faults[-1]
        raise ArenaError(
            f"There is no verdict, as the matches keep ending in a fault. {last.bot}: {fault_line(last.fault)}"
        )


def _play(workbench: Workbench, comparison: Comparison, workers: int | None) -> bool:
    """False after Ctrl-C. The interval is valid whenever the test stops, so it is still worth reporting."""
    try:
        with (
            activity("Playing the first pair") as show,
            closing(workbench.play_many(comparison.specs(), workers)) as records,
        ):
            for view in comparison.follow(records):
                show(f"Pair {comparison.pairs_played} of at most {comparison.options.max_pairs}: {_difference(view)}")
    except KeyboardInterrupt:
        return False
    return True


def _difference(view: ComparisonView) -> str:
    if view.difference is None:
        return "nothing measured"
    interval = "too few pairs for an interval" if view.low is None else f"95%: {view.low:+.3f} to {view.high:+.3f}"
    return f"{view.difference:+.3f} points a deal ({interval})"


def _print_result(view: ComparisonView) -> None:
    if view.verdict in ("better", "worse"):
        say(f"{view.new} is {view.verdict} than {view.old}.", "bold green" if view.verdict == "better" else "bold red")
    elif view.verdict:
        say(f"{view.new} and {view.old} are too close to call.", "bold")
    if view.pairs:
        say(f"Difference: {_difference(view)}")
        say(f"Against {', '.join(view.against)}: {view.new} {view.new_score:.3f}, {view.old} {view.old_score:.3f}")
        say(
            f"{counted(view.pairs, 'pair')} of matches, {counted(view.deals, 'deal')}, from the seed {view.seed}.",
            "dim",
        )
    if view.verdict == "too_close":
        settled = view.low is not None and view.high is not None and max(-view.low, view.high) < view.margin
        say(f"To look closer, {'lower --margin' if settled else 'raise --max-pairs'}.", "dim")


def _print_faults(comparison: Comparison, view: ComparisonView, replay: Path) -> None:
    if comparison.first_fault is None:
        return
    first = view.faults[0]
    print_output(f"{first.bot} printed", "".join(comparison.first_fault.logs[first.fault.bot].output[-1:]))
    for (bot, role), count in Counter((fault.bot, fault.role) for fault in view.faults).items():
        cost = "whose pairs are left out" if role == "opponent" else "each scored as 0"
        say(f"{bot} faulted in {counted(count, 'match', 'matches')}, {cost}.", "red")
    say(f"The first was {first.bot}'s {fault_line(first.fault)}")
    say(f"Run it again: {command('debug', replay, first.bot)}")
