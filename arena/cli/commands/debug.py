"""`arena debug`: feed a local bot what a seat was sent."""

import asyncio
import os
import re
import sys
import zipfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from arena.cli.commands.replay import ReplayArgument, bot_index, chosen_index
from arena.cli.display.debug_report import print_report, report_json
from arena.cli.display.output import JsonFlag, print_json, tell
from arena.cli.own_versions import own_version
from arena.cli.replay_source import load_replay
from arena.records.base import ParameterValues
from arena.records.errors import ArenaError
from arena.records.program import NO_SANDBOX
from arena.records.replay import Replay
from arena.referee.debug.process import rehearse_process
from arena.referee.debug.rehearsal import Rehearsal
from arena.referee.debug.script import Script, ScriptRun, find_script
from arena.referee.debug.written_test import position_as_test
from arena.sandbox import artifacts, open_sandbox
from arena.sandbox.bundles import Bundle, pack
from arena.service.authoring.parameters import split_reference, written
from arena.service.authoring.sources import local_source, not_a_bot
from arena.service.home import Home


def debug(
    source: ReplayArgument,
    bot: Annotated[str, typer.Argument(metavar="BOT", help="Your bot: a folder, a file, an archive or an example.")],
    seat: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Which bot of the match yours stands in for.")
    ] = None,
    leg: Annotated[
        int | None, typer.Option(min=1, help="Run only this leg. By default, the leg of the bot's fault, or else all.")
    ] = None,
    deal: Annotated[int | None, typer.Option(min=1, help="Stop after this deal.")] = None,
    move: Annotated[int | None, typer.Option(min=1, help="Stop at this move of that deal.")] = None,
    step_in: Annotated[bool, typer.Option("--pdb", help="Ask the last question under Python's debugger.")] = False,
    write_test: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the last position as a test.")] = None,
    own_process: Annotated[bool, typer.Option("--own-process", help="Run even a Python bot as a process.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run a bot through a recorded match, up to its fault or a move that you choose, with no time limit.

    A Python bot runs in this very process, so `breakpoint()` and your editor's debugger work. It has no sandbox.
    Legs, deals and moves are numbered as in `arena replay show`.
    """
    _hash_as_in_a_match()
    if move and not deal:
        raise ArenaError("--move needs --deal: moves are numbered within a deal.")
    if write_test and write_test.exists():
        raise ArenaError(f"{write_test} already exists. Choose another name for the test.")
    replay = load_replay(source).replay
    reference, values = split_reference(bot)
    if (path := own.path if (own := own_version(reference)) else local_source(reference)) is None:
        raise not_a_bot(reference)
    settings = Home.default().settings.sandbox
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as name,
        open_sandbox(NO_SANDBOX, settings, Path(name)) as sandbox,
    ):
        scratch = Path(name)
        bundle = pack(path, scratch / "bundle", settings)
        for warning in bundle.warnings:
            tell(warning, "yellow")
        place = _whose_place(replay, bundle, seat, values)
        rehearsals = _rehearsals(_with_values(replay, place, reference, values), place, leg, deal, move)
        program = sandbox.build(scratch / "bundle", scratch / "artifact").program
        with zipfile.ZipFile(scratch / "artifact") as artifact:
            artifact.extractall(scratch)
        script = find_script(path, program.command, scratch / artifacts.BOT, scratch / artifacts.PACKAGES)
        if script and not own_process:
            with redirect_stdout(sys.stderr if as_json else sys.stdout):
                run, done = _run_script(script, rehearsals, step_in)
            if write_test:
                _write_test(write_test, run, script, done[-1], scratch)
        elif step_in or write_test:
            raise ArenaError("--pdb and --write-test need a Python bot on the SDK, run in this process.")
        else:
            sandbox.install(program, lambda: scratch / "artifact")
            done = []
            for rehearsal in rehearsals:
                asyncio.run(rehearse_process(sandbox, program, rehearsal))
                done.append(rehearsal)
                if rehearsal.fault:
                    break
    if as_json:
        print_json(report_json(done))
    else:
        print_report(done)


def _hash_as_in_a_match() -> None:
    """Start again with the hash seed that bots get, on which the order of a set of strings depends."""
    debugged = sys.gettrace() or "pydevd" in sys.modules or "debugpy" in sys.modules
    if os.name == "posix" and os.environ.get("PYTHONHASHSEED") != "0" and not debugged:
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": "0"})


def _whose_place(replay: Replay, bundle: Bundle, chosen: str | None, values: ParameterValues | None) -> int:
    if chosen is not None:
        return bot_index(replay, chosen)
    everyone = range(len(replay.bots))
    faulted = [fault.bot for fault in replay.faults]
    same_files = [bot for bot in everyone if replay.digests[bot] == bundle.digest]
    same_name = [bot for bot in everyone if re.split("[@:]", replay.bots[bot])[0] == bundle.name]
    candidates = same_files or same_name or faulted
    candidates = [bot for bot in candidates if replay.parameters_of(bot) == values] or candidates
    candidates = [bot for bot in candidates if bot in faulted] or candidates
    if len(candidates) != 1:
        raise ArenaError(f"Whose place should the bot take? Add --as with one of: {', '.join(replay.bots)}.")
    return candidates[0]


def _with_values(replay: Replay, place: int, reference: str, values: ParameterValues | None) -> Replay:
    """The bot has the parameters that it had in the match, unless others were typed after it."""
    if values is None:
        if recorded := replay.parameters_of(place):
            tell(f"It plays with {written(recorded)}, as in the match. For its defaults, write `{reference}:`.")
        return replay
    each = tuple(values if bot == place else replay.parameters_of(bot) for bot in range(len(replay.bots)))
    return replay.model_copy(update={"parameters": each})


def _rehearsals(replay: Replay, bot: int, leg: int | None, deal: int | None, move: int | None) -> list[Rehearsal]:
    legs = [fault.leg for fault in replay.faults if fault.bot == bot] or list(range(len(replay.legs)))
    if leg or not legs:
        legs = [chosen_index("leg", leg or 1, len(replay.legs))]
    if deal is None:
        return [Rehearsal(replay, bot, number) for number in legs]
    last = chosen_index("deal", deal, len(replay.legs[legs[0]].deals))
    return [Rehearsal(replay, bot, legs[0], last, move - 1 if move else None)]


def _run_script(script: Script, rehearsals: Sequence[Rehearsal], step_in: bool) -> tuple[ScriptRun, list[Rehearsal]]:
    done = []
    for rehearsal in rehearsals:
        run = ScriptRun(script, rehearsal, step_in=step_in and rehearsal is rehearsals[-1])
        run.run()
        done.append(rehearsal)
        if rehearsal.fault:
            break
    return run, done


def _write_test(destination: Path, run: ScriptRun, script: Script, rehearsal: Rehearsal, scratch: Path) -> None:
    if script.file.is_relative_to(scratch):
        raise ArenaError("A test needs the bot's own files: unpack the archive, and give its folder.")
    text = position_as_test(rehearsal, script, run.bot_type, destination.resolve())
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.write_text(text, encoding="utf-8")
    tell(f"Wrote {destination}. Run it with: pytest {destination}")
