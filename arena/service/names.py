"""The names that people give to bots, ladders and tournaments."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from arena.records.errors import ArenaError, NotFoundError

LONGEST_NAME = 64
# Names appear in URLs and file names, and `:` marks the house's own bots.
_RESERVED = "/\\:"
_WITH_VERSION = re.compile(r"(.+)@v?([0-9]{1,9})")


def clean_name(name: str, what: str) -> str:
    """`name` as it is stored, or an error that says what is wrong with it."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name.strip("."):
        raise ArenaError(f"A {what}'s name needs more than spaces and dots.")
    if len(name) > LONGEST_NAME:
        raise ArenaError(f"A {what}'s name may have at most {LONGEST_NAME} characters; this one has {len(name)}.")
    for char in name:
        if char in _RESERVED or not char.isprintable():
            raise ArenaError(f"A {what}'s name cannot contain {char!r}.")
    return name


def usable_name(text: str) -> str:
    """A valid name that is as near as can be to `text`, such as a file's name."""
    kept = "".join("-" if char in _RESERVED or not char.isprintable() else char for char in text)
    name = " ".join(unicodedata.normalize("NFC", kept).split())[:LONGEST_NAME].strip()
    return name if name.strip(".") else "bot"


def name_key(name: str) -> str:
    """What two names that read alike share."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def numbered(name: str, taken: set[str]) -> str:
    """`name`, or the first of `name-2`, `name-3` and so on whose key is not taken."""
    free, number = name, 1
    while name_key(free) in taken:
        number += 1
        free = f"{name[: LONGEST_NAME - len(str(number)) - 1]}-{number}"
    return free


def split_version(reference: str) -> tuple[str, int] | None:
    """The parts of NAME@NUMBER. A bot whose whole name reads so goes first."""
    found = _WITH_VERSION.fullmatch(reference)
    return (found[1], int(found[2])) if found else None


def split_id(kind: str, reference: str) -> int | None:
    """The number in `person:12` or the like. No name has a colon, so this form never means anything else."""
    found = re.fullmatch(rf"{kind}:([0-9]{{1,9}})", reference.strip())
    return int(found[1]) if found else None


def no_such(what: str, name: str, known: Iterable[str]) -> NotFoundError:
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return NotFoundError(f"There is no {what} named {name!r}." + (f" Did you mean {nearest[0]!r}?" if nearest else ""))
