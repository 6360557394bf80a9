"""Turns a marking scheme into the fields of its form, and back."""

from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from typing import Any

from arena.records.errors import ArenaError

LATE_RULES = {
    "": "Loses nothing",
    "-{}%/day": "Loses this % for each day",
    "-{}/day": "Loses these marks for each day",
    "-{}%": "Loses this %, once",
    "-{}": "Loses these marks, once",
    "{}": "Gets at most this mark",
}
_RULES = ("late", "broken", "missing")
_SPARE_ROWS = 4


def scheme_fields(scheme: Sequence[str]) -> dict[str, Any]:
    pairs = [(key, mark) for key, _, mark in (line.rpartition("=") for line in scheme)]
    rules = {key.casefold(): mark for key, mark in pairs if key.casefold() in _RULES}
    late = rules.get("late", "")
    amount = late[1:].removesuffix("/day").removesuffix("%") if late.startswith("-") else late
    return {
        "rows": [pair for pair in pairs if pair[0].casefold() not in _RULES] + [("", "")] * _SPARE_ROWS,
        "late_rule": late and late.replace(amount, "{}", 1),
        "late_rules": LATE_RULES,
        "late_amount": amount,
        "broken": rules.get("broken", ""),
        "missing": rules.get("missing", ""),
    }


def scheme_from(sent: Mapping[str, str]) -> list[str]:
    fields, lines = {key: value.strip() for key, value in sent.items()}, []
    for row in takewhile(lambda row: f"score-{row}" in fields, count()):
        score, mark = fields[f"score-{row}"], fields.get(f"mark-{row}", "")
        if bool(score) != bool(mark):
            raise ArenaError(f"Row {row + 1} needs both a score and the mark that it earns.")
        lines += [f"{score}={mark}"] if score else []
    rule, amount = fields.get("late_rule", ""), fields.get("late_amount", "")
    if rule not in LATE_RULES or bool(rule) != bool(amount):
        raise ArenaError("For late work, give both what happens and how much, or neither.")
    lines += [f"late={rule.format(amount.strip('-% '))}"] if rule else []
    return lines + [f"{key}={fields[key]}" for key in ("broken", "missing") if fields.get(key)]
