"""Finds the folders that ship beside the code: example bots, starters, the proto file, the Rust SDK and the manual."""

from pathlib import Path

from arena_sdk import examples

_PACKAGE = Path(__file__).resolve().parent
_IN_WHEEL = _PACKAGE / "_shipped"


def shipped(name: str) -> Path:
    """The shipped folder `name`, such as `starters`, whether we run from a wheel or a checkout."""
    return (_IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent) / name


def example_bots() -> dict[str, Path]:
    """Each example bot's folder, by name."""
    return {entry.parent.name: entry.parent for entry in sorted(examples.FOLDER.glob("*/bot.py"))}
