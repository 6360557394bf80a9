"""bot.toml: what an author says about a bot, where the files alone do not tell."""

import difflib
import shlex
from dataclasses import dataclass
from typing import Any

from arena.records.errors import SubmissionError
from arena.sandbox.text_files import decode_text
from arena_sdk._shared.toml import read_toml

MANIFEST = "bot.toml"

_EXAMPLES = {
    "name": '"my-bot"',
    "command": '["python", "bot.py"]',
    "build": '"cargo build --release"',
    "runtime": '"torch"',
    "exclude": '["data", "*.log"]',
    "dockerfile": "true",
}
_LONGEST_LIST = 4096
_MOST_PATTERNS = 100


@dataclass(frozen=True)
class Manifest:
    name: str | None = None
    command: tuple[str, ...] | None = None
    build: str | None = None
    """What the author runs to compile the bot. We only ever quote it."""
    runtime: str | None = None
    exclude: tuple[str, ...] = ()
    dockerfile: bool | None = None


def parse_manifest(data: bytes) -> Manifest:
    try:
        table = read_toml(decode_text(data, MANIFEST))
    except ValueError as error:
        raise SubmissionError(f"{MANIFEST} is not valid TOML: {error}.") from error
    for key, value in table.items():
        if key not in _EXAMPLES:
            close = difflib.get_close_matches(key.lower(), _EXAMPLES, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Its keys are {', '.join(_EXAMPLES)}."
            raise SubmissionError(f"{MANIFEST} has an unknown key, {key[:80]}. {hint}")
        if not _has_right_type(key, value):
            raise SubmissionError(f"In {MANIFEST}, {key} must look like this: {key} = {_EXAMPLES[key]}")
    exclude = table.get("exclude", ())
    exclude = (exclude,) if isinstance(exclude, str) else tuple(exclude)
    if len(exclude) > _MOST_PATTERNS or sum(map(len, exclude)) > _LONGEST_LIST:
        raise SubmissionError(f"In {MANIFEST}, exclude may have at most {_MOST_PATTERNS} short patterns.")
    return Manifest(
        name=table.get("name"),
        command=_command(table["command"]) if "command" in table else None,
        build=table.get("build"),
        runtime=table.get("runtime"),
        exclude=exclude,
        dockerfile=table.get("dockerfile"),
    )


def _has_right_type(key: str, value: Any) -> bool:
    if key == "dockerfile":
        return isinstance(value, bool)
    if key in ("command", "exclude") and isinstance(value, list):
        return all(isinstance(word, str) for word in value)
    return isinstance(value, str) and bool(value.strip())


def _command(value: str | list[str]) -> tuple[str, ...]:
    if isinstance(value, str) and len(value) <= _LONGEST_LIST:
        splitter = shlex.shlex(value, posix=True)
        splitter.whitespace_split, splitter.commenters, splitter.escape = True, "", ""
        try:
            value = list(splitter)
        except ValueError as error:
            raise SubmissionError(f"In {MANIFEST}, command has a quote that is never closed.") from error
    if not value or not value[0]:
        raise SubmissionError(f"In {MANIFEST}, command is empty.")
    if sum(len(word) + 1 for word in value) > _LONGEST_LIST or any("\0" in word for word in value):
        raise SubmissionError(f"In {MANIFEST}, command is too long or holds a null character.")
    return tuple(
        word.replace("\\", "/") if index == 0 or word.startswith(".\\") or word.endswith(".py") else word
        for index, word in enumerate(value)
    )
