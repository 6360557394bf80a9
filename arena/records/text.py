"""Keeps users' text harmless where it is shown."""

import csv
import io
import re
import shlex
import unicodedata
from collections.abc import Iterable, Sequence

# A spreadsheet that expects another separator starts a new cell at a semicolon, a tab or a line's end.
_FORMULA = re.compile(r"""^(?=[\t\r\n]|\s*[=+@-])|(?<=[;\t\r\n])(?=[ "]*[=+@-])""")
_DIRECTION_CONTROLS = frozenset("\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """`text` with all that could steer a terminal written out as escapes. Newlines and tabs stay."""
    return "".join(ascii(char)[1:-1] if _is_control(char) else char for char in text.replace("\r\n", "\n"))


def _is_control(char: str) -> bool:
    return char not in "\n\t" and (unicodedata.category(char) in ("Cc", "Cs") or char in _DIRECTION_CONTROLS)


def spreadsheet_text(text: str) -> str:
    """`text` as a CSV cell that a spreadsheet will not run as a formula."""
    return _FORMULA.sub("'", text)


def spreadsheet_csv(rows: Iterable[Iterable[object]]) -> str:
    """It starts with a byte order mark, without which Excel misreads accents."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return "\ufeff" + text.getvalue()


def program_text(command: Sequence[str], pins: Sequence[str]) -> str:
    """Which file runs, with which packages."""
    packages = ", ".join(pins) or "no packages of its own"
    return f"It runs `{shlex.join(command)}` with {packages}." if command else f"It has {packages}."


def distinct_lines(texts: Iterable[str]) -> tuple[str, ...]:
    """Each on one line, and none twice. A file's name can hold what UTF-8 cannot, and that is replaced."""
    return tuple(dict.fromkeys(" ".join(text.split()).encode(errors="replace").decode() for text in texts))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 match`, `2 matches`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
