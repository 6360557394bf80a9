"""What `arena compare` and `arena tune` share: their options, and how a comparison is played and told."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.display.output import activity, command, say, tell
from arena.cli.display.reports import fault_line, print_output
from arena.cli.options import changed_limits
from arena.cli.reading import ladder_named
from arena.cli.rule_options import resolve_rules
from arena.cli.workbench import prepare, prepare_opponent
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.match import DEFAULT_DEALS, MAX_DEALS, Entrant, MatchRecord, new_seed
from arena.records.text import counted, printable
from arena.service.authoring.compare import DEFAULT_OPPONENT, Comparison, ComparisonOptions, ComparisonView
from arena.service.authoring.workbench import Workbench
from arena.service.home import Home

INTERRUPTED = 130

# An option takes one value, so the rest of `--against A B C` arrives as arguments.
MoreOpponents = Annotated[list[str] | None, typer.Argument(hidden=True, metavar="--against BOT")]
AgainstOption = Annotated[
    list[str] | None, typer.Option(metavar="BOT...", help="The opponents.", show_default=DEFAULT_OPPONENT)
]
LadderTermsOption = Annotated[str | None, typer.Option(metavar="NAME", help="Use this ladder's rules and limits.")]
DealsOption = Annotated[
    int | None, typer.Option(min=1, max=MAX_DEALS, help="Deals in each leg.", show_default=str(DEFAULT_DEALS))
]
SeedOption = Annotated[str | None, typer.Option(help="Any text. The same seed deals the same cards.")]


def comparison_options(
    home: Home,
    *,
    ladder: str | None,
    rules: str | None,
    settings: list[str] | None,
    limit: list[str] | None,
    deals: int | None,
    seed: str | None,
    margin: float,
    max_pairs: int,
) -> ComparisonOptions:
    if not 0 <= margin < 1_000:
        raise ArenaError(f"--margin must be 0 or more points a deal, such as 0.05, not {margin}.")
    on = None if ladder is None else ladder_named(ladder)
    return ComparisonOptions(
        rules=resolve_rules(rules, settings, base=on.rules if on else None),
        limits=(on.limits if on else home.settings.limits).model_copy(update=changed_limits(limit)),
        deals=deals or (on.deals if on else DEFAULT_DEALS),
        mirror=on.mirror if on else True,
        seed=new_seed() if seed is None else printable(seed),
        margin=margin,
        max_pairs=max_pairs,
    )


def named_as_typed(
    workbench: Workbench, bots: Sequence[str], opponents: Sequence[str], limits: Limits
) -> list[Entrant]:
    """The bots and then the opponents. Two versions of a bot often share its own name."""
    entrants = [prepare(workbench, name, limits) for name in bots]
    entrants += [prepare_opponent(workbench, name, limits) for name in opponents]
    typed = zip(entrants, (*bots, *opponents), strict=True)
    return [entrant.model_copy(update={"name": printable(name)}) for entrant, name in typed]


def warn_of_no_sandbox() -> None:
    tell("There is no sandbox: these bots run as you, with no limit on their memory, files or network.", "yellow")


def play_comparison(
    workbench: Workbench,
    comparison: Comparison,
    workers: int | None,
    through: Callable[[Iterator[MatchRecord]], Iterator[MatchRecord]] = iter,
) -> bool:
    """False after Ctrl-C. The interval is valid whenever the test stops, so it is still worth reporting."""
    try:
        with (
            activity("Playing the first pair") as show,
            closing(workbench.play_many(comparison.specs(), workers)) as records,
        ):
            for view in comparison.follow(through(records)):
                pair = f"Pair {comparison.pairs_played} of at most {comparison.options.max_pairs}"
                show(f"{pair}: {difference_text(view)}")
    except KeyboardInterrupt:
        return False
    return True


def difference_text(view: ComparisonView) -> str:
    if view.difference is None:
        return "nothing measured"
    interval = "too few pairs for an interval" if view.low is None else f"95%: {view.low:+.3f} to {view.high:+.3f}"
    return f"{view.difference:+.3f} points a deal ({interval})"


def print_faults(comparison: Comparison, view: ComparisonView, replay: Path) -> None:
    if comparison.first_fault is None:
        return
    first = view.faults[0]
    print_output(f"{first.bot} printed", "".join(comparison.first_fault.logs[first.fault.bot].output[-1:]))
    for (bot, role), count in Counter((fault.bot, fault.role) for fault in view.faults).items():
        cost = "whose pairs are left out" if role == "opponent" else "each scored as 0"
        say(f"{bot} faulted in {counted(count, 'match', 'matches')}, {cost}.", "red")
    say(f"The first was {first.bot}'s {fault_line(first.fault)}")
    say(f"Run it again: {command('debug', replay, first.bot)}")


def require_verdict(view: ComparisonView) -> None:
    if view.verdict is None:
        last = view.faults[-1]
        raise ArenaError(
            f"There is no verdict, as the matches keep ending in a fault. {last.bot}: {fault_line(last.fault)}"
        )
