"""Reads TOML from anyone, at a cost that is bounded before it is parsed."""

import re
from typing import Any

LONGEST = 256 * 1024

# tomllib's memory grows with the square of a dotted key's length, and by about a kilobyte with each table.
_DEEPEST = 32
_MOST_MARKS = 20_000
_LONGEST_WORD = 200
# The closing quotes are optional, so that a string which is never closed is passed over only once.
_STRING_OR_COMMENT = (
    r"#[^\n]*"
    r'|"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"{0,5}'
    r"|'''[^']*(?:'(?!'')[^']*)*'{0,5}"
    r'|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
    r"|'[^'\n]*'?"
)


def read_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError` with the reason, and nothing else."""
    # Imported here, as every bot would otherwise load it at the start of every leg.
    import tomllib

    if len(text) > LONGEST:
        raise ValueError(f"it is longer than {LONGEST // 1024} KB")
    if text.lstrip().startswith("```"):
        raise ValueError("it starts with ```, which was copied with it and must be removed")
    _check_structure(re.sub(_STRING_OR_COMMENT, lambda found: "\n" * found[0].count("\n"), text, flags=re.DOTALL))
    return tomllib.loads(text)


def _check_structure(bare: str) -> None:
    if sum(map(bare.count, ".=[{")) > _MOST_MARKS:
        raise ValueError("it has too many keys and tables")
    depth = dots = 0
    for found in re.finditer(rf"[][{{}}.=,\n]|(?<!\w)\w{{{_LONGEST_WORD}}}", bare):
        mark = found[0]
        depth += (mark in "[{") - (mark in "]}")
        dots = dots + 1 if mark == "." else 0
        if len(mark) > 1 or max(depth, dots) > _DEEPEST:
            problem = "a number or a key is too long" if len(mark) > 1 else "it is nested too deeply"
            line = bare.count("\n", 0, found.start()) + 1
            raise ValueError(f"{problem} (at line {line})")
