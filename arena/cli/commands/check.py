"""`arena check`."""

from typing import Annotated, Any

import typer

from arena.cli.display.output import JsonFlag, command, print_json, say, tell
from arena.cli.display.reports import fault_line, print_output
from arena.cli.options import LadderOption, SandboxOption
from arena.cli.reading import ladder_named
from arena.cli.replay_source import save_replay
from arena.cli.workbench import build, open_workbench, play_with_progress
from arena.records.errors import PlatformError, SubmissionError
from arena.records.match import MatchRecord
from arena.records.program import DEFAULT_SANDBOX, SandboxKind
from arena.records.replay import Replay
from arena.records.replay_file import SUFFIX
from arena.records.text import counted, program_text
from arena.sandbox.doctor import unverified
from arena.service.authoring.workbench import Prepared
from arena.service.bots.house_code import house_entrants
from arena.service.bots.validation import OPPONENT, validation_spec
from arena.service.home import Home
from arena.service.views import LadderView


def check(
    bot: Annotated[str, typer.Argument(help="A folder, a `.py` file, an archive or an example's name.")],
    ladder: LadderOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Build a bot and play the validation match that a ladder would. Status 1 means that it would be refused."""
    home, terms = Home.default(), ladder_named(ladder)
    report: dict[str, Any] = {"bot": bot, "ladder": terms.name, "unverified": unverified(sandbox)}
    report |= {"command": [], "pins": [], "warnings": []}
    try:
        record, prepared = _validate(home, bot, terms, sandbox)
    except SubmissionError as error:
        if as_json:
            print_json(report | {"passed": False, "failure": str(error), "faults": [], "output": ""})
        raise
    if program := prepared.entrant.program:
        report |= {"command": program.command, "pins": program.pins, "warnings": prepared.warnings}
        if not as_json:
            say(program_text(program.command, program.pins))
    faults, output, path = record.replay.faults, "".join(record.logs[0].output), home.created() / f"last{SUFFIX}"
    save_replay(path, record)
    if as_json:
        print_json(report | {"passed": not faults, "failure": None, "faults": faults, "output": output})
    elif faults:
        print_output("It printed", output)
        say(f"Run its fault again: {command('debug', path, bot)}")
    else:
        print_output("It printed", output)
        _print_pass(record.replay, terms, sandbox)
    if faults:
        tell(f"Error: {record.replay.bots[0]} would be refused by {terms.name}: {fault_line(faults[0])}")
        raise typer.Exit(1)


def _validate(home: Home, bot: str, terms: LadderView, sandbox: SandboxKind) -> tuple[MatchRecord, Prepared]:
    with open_workbench(home, sandbox) as workbench:
        prepared, opponent = build(workbench, bot), house_entrants()[OPPONENT]
        spec = validation_spec(terms.rules, terms.limits, terms.validation_deals, prepared.entrant, opponent)
        record = play_with_progress(workbench, spec)
    for fault in record.replay.faults:
        if fault.bot != 0:
            raise PlatformError(f"The check was cut short by its own opponent, not by {bot}: {fault_line(fault)}")
    return record, prepared


def _print_pass(replay: Replay, terms: LadderView, sandbox: SandboxKind) -> None:
    times = [
        think_ms
        for deal in replay.legs[0].deals
        for move, think_ms in zip(deal.moves, deal.think_ms, strict=True)
        if deal.players[int(move.partition(":")[0])] == 0
    ]
    say(f"{replay.bots[0]} passed: {counted(replay.deals, 'deal')} under the rules of {terms.name}.", "green")
    say(f"Its slowest move took {max(times, default=0):,} ms. A move has {terms.limits.move_ms:,}.")
    if unchecked := unverified(sandbox):
        say("Without Docker, this could not be verified:", "yellow")
        say("\n".join(f"  - {line}" for line in unchecked))
