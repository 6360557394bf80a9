"""Checks the options of a rule set, one by one and in combination."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from arena_sdk.president.cards import Card
from arena_sdk.president.errors import NotationError, RulesError, quoted

RANGES = {"players": range(3, 11), "decks": range(1, 4), "jokers": range(3)}
CHOICES = {
    "joker": ("high", "wild"),
    "order": ("two-high", "ace-high", "red-three-high"),
    "dealer": ("president", "scum"),
    "exchange_return": ("any", "lowest"),
    "first_lead": ("left-of-dealer",),
    "later_lead": ("president", "scum", "left-of-dealer"),
    "trick": ("until-all-pass", "one-lap"),
    "equal_rank": ("no", "allowed", "skips"),
    "revolution": ("no", "lead", "any"),
    "bomb_count": ("same", "one-fewer", "single"),
    "finish_on_bomb": ("allowed", "scum"),
    "ending": ("play-out", "count-cards", "count-values"),
    "plays": ("sets", "big-two"),
    "suits": ("CDHS", "DCHS", "CSHD"),
    "straights": ("two-high", "hong-kong", "poker"),
    "flush": ("top-card", "suit-first"),
}
LEAD_OPTIONS = ("first_lead", "later_lead")

# An option, and those that it cannot be combined with. One counts as set where it is not at its default.
_REFUSED = {
    "order": ("joker", "revolution", "sequences", "suit_lock", "spade_three"),
    "royal_bombs": ("sequences", "suit_lock"),
    "suit_lock": ("decks", "bomb_count", "pair_tops_bomb", "quick_clear"),
    "trick": ("beat_own", "bomb_out_of_turn"),
    "communism": ("exchange_return",),
    "plays": (
        *("decks", "jokers", "order", "equal_rank", "revolution", "quick_clear"),
        *("bomb_count", "bomb_clears", "bomb_out_of_turn", "pair_tops_bomb", "lead_bomb", "royal_bombs"),
        *("finish_on_bomb", "sequences", "eight_cut", "suit_lock", "spade_three"),
    ),
    "lead_card_played": ("lead_bomb",),
}
_BIG_TWO_ONLY = ("straights", "flush", "triples")


def nearest(word: object, valid: Iterable[str]) -> str:
    """` Did you mean X?` for the valid word that is closest, or nothing if none is close."""
    from difflib import get_close_matches

    close = get_close_matches(str(word)[:60].lower(), list(valid), n=1, cutoff=0.5)
    return f" Did you mean {close[0]}?" if close else ""


def setting(name: str, value: object) -> str:
    """An option as a TOML file would have it."""
    return f"{name} = {json.dumps(value)}"


def checked(name: str, value: object) -> Any:
    """The value of one option in its stored form."""
    if name in RANGES:
        allowed = RANGES[name]
        if type(value) is not int or value not in allowed:
            raise RulesError(f"{name} must be a whole number from {allowed[0]} to {allowed[-1]}, not {quoted(value)}.")
    elif name in CHOICES:
        return _checked_choice(name, value)
    elif name == "exchange":
        if not isinstance(value, list | tuple) or any(type(count) is not int or count < 0 for count in value):
            raise RulesError(f"exchange must be a list of numbers of cards, such as [2, 1] or [], not {quoted(value)}.")
        return tuple(value)
    elif not isinstance(value, bool):
        raise RulesError(f"{name} must be true or false, not {quoted(value)}.{nearest(value, ('true', 'false'))}")
    return value


def _checked_choice(name: str, value: object) -> str:
    choices = CHOICES[name]
    if isinstance(value, str) and value in choices:
        return value
    if name == "suits" and str(value).upper() in choices:
        return str(value).upper()
    listed = list(choices)
    if name in LEAD_OPTIONS:
        listed.append("a card such as 3S")
        try:
            return str(Card(str(value)))
        except NotationError:
            pass
    hint = nearest("no" if value is False else value, choices)
    raise RulesError(f"{name} must be {', '.join(listed[:-1])} or {listed[-1]}, not {quoted(value)}.{hint}")


def check_combination(options: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    def is_set(name: str) -> bool:
        return bool(options[name] != defaults[name])

    def shown(name: str) -> str:
        return setting(name, options[name])

    for name, others in _REFUSED.items():
        # Of the other orders, only the one with wild 2s refuses anything.
        if is_set(name) and options[name] != "ace-high" and (other := next(filter(is_set, others), None)):
            raise RulesError(f"{shown(name)} cannot be combined with {shown(other)}.")
    if not is_set("plays") and (other := next(filter(is_set, _BIG_TWO_ONLY), None)):
        raise RulesError(
            f"{shown(other)} cannot be combined with {shown('plays')}: it needs {setting('plays', 'big-two')}."
        )
    for name in LEAD_OPTIONS:
        if options[name] == "JK" and not options["jokers"]:
            raise RulesError(f"{shown(name)} cannot be combined with {shown('jokers')}: nobody would hold a joker.")
    pairs = options["players"] // 2
    if len(options["exchange"]) > pairs:
        raise RulesError(
            f"exchange = {quoted(list(options['exchange']))} has more pairs than {shown('players')} can make: "
            f"at most {pairs}."
        )
    smallest_hand = options["decks"] * (52 + options["jokers"]) // options["players"]
    if max(options["exchange"], default=0) > smallest_hand:
        raise RulesError(
            f"exchange = {quoted(list(options['exchange']))} needs more cards than the smallest hand has with "
            f"{shown('players')} and {shown('decks')}: at most {smallest_hand}."
        )
