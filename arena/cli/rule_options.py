"""`--rules` and `--set`, for every command that plays."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.records.saved_text import saved_text
from arena_sdk.president import PRESETS, Rules, RulesError
from arena_sdk.president.errors import quoted
from arena_sdk.president.rules_text import parse_options, parse_setting
from arena_sdk.president.validation import nearest

RulesOption = Annotated[
    str | None,
    typer.Option("--rules", metavar="PRESET|FILE", help="A preset (see `arena rules list`) or a TOML file."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one option, as in `--set jokers=2`. May be repeated."),
]

_LARGEST_FILE = 64 * 1024


def resolve_rules(
    rules: str | None, settings: Sequence[str] | None, players: int | None = None, base: Rules | None = None
) -> Rules:
    """The rules that a command's options ask for. Without `rules` they start from `base`, or else from `classic`.

    `players` is the number of bots at the table, where the command fixes that. It overrides a preset or a file.
    """
    changes = dict(parse_setting(setting) for setting in settings or ())
    if players is not None and changes.setdefault("players", players) != players:
        raise RulesError(f"--set players={quoted(changes['players'])} does not fit a table of {players} bots.")
    if rules is None and base is not None and "preset" not in changes:
        return base.replace(**changes)
    if rules is None or rules in PRESETS:
        return Rules.from_dict({"preset": rules or "classic"} | changes)
    path = _existing_file(rules)
    try:
        return Rules.from_dict(_read(path) | changes)
    except RulesError as error:
        raise RulesError(f"{path}{' with --set' if settings else ''}: {error}") from None


def _existing_file(name: str) -> Path:
    path = Path(name).expanduser()
    if path.is_dir() or not path.exists():
        raise RulesError(
            f"{quoted(name, 200)} is neither a preset nor a file.{nearest(name, PRESETS)} "
            f"The presets are {', '.join(PRESETS)}."
        )
    return path


def _read(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise RulesError("The file is too large to be a rule set.")
    try:
        text = saved_text(data)
    except ValueError as error:
        raise RulesError(f"The file {error}") from None
    return parse_options(text)
