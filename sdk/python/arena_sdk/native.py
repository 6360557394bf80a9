"""The optional engine in Rust, which `sdk/native` builds. It gives the same results as the Python, sooner."""

import os
import warnings
from dataclasses import fields
from functools import cache
from importlib import import_module
from typing import Any

from arena_sdk.president import Deal, Event, PresidentError, Rules, View, format_cards, parse_listed_move

INTERFACE = 1
"""The same as in `sdk/native/src/lib.rs`. Raise both with any change to what the two pass each other."""
HOW_TO_INSTALL = "Run `make native` in a checkout, or see the native engine in the manual."

_TEXT_FIELDS = ("hand", "cards", "move")


def engine() -> Any:
    """The module `arena_native`, or None if it is not installed or `ARENA_NATIVE` is 0."""
    return None if os.environ.get("ARENA_NATIVE") == "0" else _installed()


def required_engine() -> Any:
    if found := engine():
        return found
    why = "ARENA_NATIVE is 0." if _installed() else f"it is not installed. {HOW_TO_INSTALL}"
    raise PresidentError(f"The native engine cannot be used, since {why}")


@cache
def _installed() -> Any:
    try:
        module = import_module("arena_native")
    except ModuleNotFoundError:
        return None
    if module.INTERFACE != INTERFACE:
        warnings.warn(f"The native engine is from another release, so it is not used. {HOW_TO_INSTALL}", stacklevel=1)
        return None
    return module


def option_texts(rules: Rules) -> dict[str, str]:
    def text(value: object) -> str:
        if isinstance(value, list):
            return ",".join(map(str, value))
        return str(value).lower() if isinstance(value, bool) else str(value)

    return {name: text(value) for name, value in rules.to_dict().items()}


@cache
def rules_text(rules: Rules) -> str:
    """Every option is named, so that the engine refuses one that it does not know."""
    return " ".join(["classic", *(f"{name}={text}" for name, text in option_texts(rules).items())])


def plain_event(event: Event) -> tuple[str, list[int], str]:
    """An event's name, its numbers in the order of its fields, and its cards or its move."""
    numbers: list[int] = []
    text = ""
    for field in fields(event):
        value = getattr(event, field.name)
        if field.name in _TEXT_FIELDS:
            text = format_cards(value) if isinstance(value, tuple) else value.text
        else:
            numbers += value if isinstance(value, tuple) else [int(value)]
    return type(event).__name__, numbers, text


def view_of(view: View) -> Any:
    events = list(map(plain_event, view.history))
    return required_engine().View(rules_text(view.rules), view.kind, events, format_cards(view._leg.played_before))


def playouts_of(view: View) -> Any:
    return required_engine().Playouts(view_of(view))


def trace(deal: Deal, moves: list[str]) -> dict[str, object]:
    """As `president.tracing.trace`, for a deal that has not begun."""
    hands = [format_cards(deal.hand(seat)) for seat in range(deal.rules.players)]
    listed = [(seat, move and move.text) for seat, move in map(parse_listed_move, moves)]
    values = required_engine().trace(rules_text(deal.rules), hands, deal.to_move, listed)
    return dict(zip(("illegal", "reason", "to_move", "legal", "finish"), values, strict=True))
