"""Loads an example bot into this process."""

import runpy

from arena.shipped import example_bots
from arena_sdk import Bot


def example_bot(name: str) -> type[Bot]:
    defined = runpy.run_path(str(example_bots()[name] / "bot.py")).values()
    return next(item for item in defined if isinstance(item, type) and issubclass(item, Bot) and item is not Bot)
