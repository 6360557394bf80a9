"""Rules as people write them: a TOML file, and `KEY=VALUE` settings."""

from typing import Any

from arena_sdk._shared.toml import read_toml
from arena_sdk.president.errors import RulesError, quoted
from arena_sdk.president.rules import Rules


def parse_rules(text: str) -> Rules:
    """Read TOML such as `preset = "party"` and `jokers = 2`, one to a line. Raises `RulesError`."""
    return Rules.from_dict(parse_options(text))


def parse_options(text: str) -> dict[str, Any]:
    """The options that some TOML sets, not yet checked. They may stand under a `[rules]` heading."""
    # Text that was copied from a web page brings spaces that only look ordinary.
    text = text.removeprefix("\ufeff").replace("\u00a0", " ").replace("\r\n", "\n").replace("\r", "\n")
    try:
        options = read_toml(text)
    except ValueError as error:
        raise RulesError(
            f'The rules are not valid TOML: {str(error)[:200]}. Write one option a line, as in order = "ace-high".'
        ) from None
    if options.keys() == {"rules"} and isinstance(options["rules"], dict):
        return options["rules"]
    return options


def parse_setting(text: str) -> tuple[str, Any]:
    """Read `KEY=VALUE`, where a word needs no quotes and a list no brackets."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not name:
        raise RulesError(f"{quoted(text)} is not a setting: write KEY=VALUE, as in jokers=2.")
    if name == "exchange" and not value.startswith("["):
        value = f"[{value}]"
    try:
        return name, read_toml(f"value = {value.lower() if value.isalpha() else value}")["value"]
    except ValueError:
        return name, value
