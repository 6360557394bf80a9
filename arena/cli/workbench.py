"""What the commands that play on the workbench share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from textwrap import shorten

from arena.cli.display.output import activity, progress_bar, tell
from arena.cli.options import naming_the_sandbox_flag
from arena.cli.own_versions import own_version
from arena.records.errors import SubmissionError
from arena.records.limits import Limits
from arena.records.match import Entrant, MatchRecord, MatchSpec
from arena.records.program import SandboxKind
from arena.referee.public import PublicEvent
from arena.service.authoring.parameters import declared_by, split_reference, written
from arena.service.authoring.sources import local_source
from arena.service.authoring.workbench import Prepared, Workbench
from arena.service.bots.house_code import house_entrants
from arena.service.home import Home
from arena.shipped import example_bots
from arena_sdk.parameters import checked

# A bot's name shows this many characters of its values. The replay holds them all.
_LONGEST_VALUES = 48


@contextmanager
def open_workbench(home: Home, sandbox: SandboxKind) -> Iterator[Workbench]:
    with naming_the_sandbox_flag(), Workbench(home, sandbox) as workbench:
        yield workbench


def prepare(workbench: Workbench, text: str, limits: Limits) -> Entrant:
    """Build a BOT, and set any parameters that follow it. It is started once under `limits` to check them."""
    reference, values = split_reference(text)
    entrant = build(workbench, reference).entrant
    if not values:
        return entrant
    with activity(f"Checking the parameters of {reference}"):
        values = checked(declared_by(workbench, entrant, limits), values, reference)
    name = f"{entrant.name}:{shorten(written(values).replace(',', ', '), _LONGEST_VALUES, placeholder='...')}"
    return entrant.model_copy(update={"name": name.replace(", ", ","), "parameters": values})


def build(workbench: Workbench, reference: str) -> Prepared:
    """Build a BOT. An error names it, as a command may have several."""
    try:
        with activity(f"Building {reference}"):
            if own := own_version(reference):
                prepared = workbench.prepare(str(own.path))
                prepared = replace(prepared, entrant=prepared.entrant.model_copy(update={"name": own.name}))
            else:
                prepared = workbench.prepare(reference)
    except SubmissionError as error:
        _warn(reference, error.warnings)
        log = "".join(f"\n  | {line}" for line in error.log.rstrip().splitlines()[-30:])
        raise SubmissionError(f"{reference}: {error}{log}") from error
    _warn(reference, prepared.warnings)
    return prepared


def _warn(reference: str, warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"{reference}: {warning.removeprefix(f'{reference}: ')}", "yellow")


def prepare_opponent(workbench: Workbench, reference: str, limits: Limits) -> Entrant:
    """As `prepare`, but one of the house's bots needs no build and no sandbox."""
    if reference in house_entrants() and local_source(reference) == example_bots()[reference]:
        return house_entrants()[reference]
    return prepare(workbench, reference, limits)


def play_with_progress(workbench: Workbench, spec: MatchSpec) -> MatchRecord:
    with progress_bar() as bar:
        task = bar.add_task("Deals", total=spec.deals * (spec.rules.players if spec.mirror else 1))

        def count(event: PublicEvent) -> None:
            if event.kind == "deal_ended":
                bar.advance(task)

        return workbench.play(spec, None if bar.disable else count)
