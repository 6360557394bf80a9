"""`arena rules list|show|trace`."""

import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli.display.output import JsonFlag, print_json, print_table, say
from arena.cli.rule_options import RulesOption, SetOption, resolve_rules
from arena.records.errors import ArenaError
from arena.records.saved_text import saved_text
from arena_sdk import native
from arena_sdk.president import PRESET_SUMMARIES, PRESETS, Deal, PresidentError, Rules, explain
from arena_sdk.president.rules import changes_from_classic
from arena_sdk.president.tracing import trace as trace_moves
from arena_sdk.president.validation import setting

app = typer.Typer(help="List, explain and trace rule sets.")

_EXCHANGE_OPTIONS = {"exchange": [], "exchange_return": "any", "communism": False}


@app.command("list")
def list_presets(as_json: JsonFlag = False) -> None:
    """List the presets."""
    if as_json:
        print_json(
            [
                {
                    "name": name,
                    "summary": PRESET_SUMMARIES[name],
                    "changes": changes_from_classic(rules),
                    "rules": rules.to_dict(),
                }
                for name, rules in PRESETS.items()
            ]
        )
        return
    print_table(
        ["Preset", ">Players", "In short"],
        [(name, rules.players, PRESET_SUMMARIES[name]) for name, rules in PRESETS.items()],
    )
    say("For the whole of one, run: arena rules show PRESET", style="dim")


@app.command()
def show(
    name: Annotated[
        str | None, typer.Argument(metavar="[PRESET|FILE]", help="A preset or a TOML file; by default, classic.")
    ] = None,
    rules: RulesOption = None,
    settings: SetOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Explain a rule set in plain sentences."""
    if name is not None and rules is not None:
        raise ArenaError("Name the rules once: as the argument, or with --rules.")
    chosen = resolve_rules(name or rules, settings)
    if as_json:
        print_json({"rules": chosen.to_dict(), "explanation": explain(chosen)})
        return
    for sentence in explain(chosen):
        say(f"- {sentence}")
    if changes := changes_from_classic(chosen):
        say("\nAs a file for --rules:\n", style="bold")
        say("\n".join(setting(option, value) for option, value in changes.items()))


@app.command()
def trace(
    file: Annotated[str, typer.Argument(metavar="FILE", help="JSON lines, or - for standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="The answers are JSON lines with or without this.")] = False,
    in_rust: Annotated[bool, typer.Option("--native", help="Ask the engine in Rust, and not the referee's.")] = False,
) -> None:
    """Judge positions: read one a line, and print for each the first illegal move, the turn and the legal moves.

    A position is like this:

    `{"rules": {"preset": "party"}, "hands": ["3S 9H", "5C", "KD"], "leader": 0, "moves": ["0: 3S"]}`
    """
    if in_rust:
        native.required_engine()
    name = "standard input" if file == "-" else file
    for number, line in enumerate(_lines(file, name), start=1):
        if line.strip():
            try:
                print(json.dumps(_answer(line, in_rust)), flush=True)
            except PresidentError as error:
                raise ArenaError(f"{name}, line {number}: {error}") from None


def _lines(file: str, name: str) -> Iterator[str]:
    """Standard input is read a line at a time, as its writer may wait for each answer."""
    try:
        yield from (
            map(saved_text, sys.stdin.buffer) if file == "-" else io.StringIO(saved_text(Path(file).read_bytes()))
        )
    except ValueError as error:
        raise ArenaError(f"{name} {error}") from None


def _answer(line: str, in_rust: bool) -> dict[str, Any]:
    try:
        position = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise PresidentError(f"this is not JSON: {getattr(error, 'msg', 'it is too large')}") from None
    if not isinstance(position, dict):
        raise PresidentError('a position is a JSON object with "rules", "hands", "leader" and "moves"')
    hands = _texts(position.get("hands"), '"hands" must be a list with one text for each seat, such as "3S 9H"')
    moves = _texts(position.get("moves", []), '"moves" must be a list of texts such as "0: 3S"')
    deal = Deal(_rules(position.get("rules", {}), len(hands)), hands, position.get("leader", 0))
    return {"id": position.get("id")} | (native.trace if in_rust else trace_moves)(deal, moves)


def _texts(value: Any, complaint: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise PresidentError(complaint)
    return value


def _rules(options: Any, players: int) -> Rules:
    if isinstance(options, str):
        options = {"preset": options}
    if not isinstance(options, dict):
        raise PresidentError('"rules" must be an object of options, such as {"preset": "classic"}')
    if not 3 <= players <= 10:
        raise PresidentError(f"players must be from 3 to 10, and so must the number of hands, but there are {players}")
    return Rules.from_dict(options | _EXCHANGE_OPTIONS | {"players": players})
