"""The house's own bots, which play inside the referee's process and so cost no container."""

from functools import cache
from typing import Any

from arena.records.match import HouseBot
from arena.referee.in_process import InProcessSeat
from arena.shipped import example_bots
from arena_sdk import Bot


def house_seat(name: HouseBot) -> InProcessSeat:
    return InProcessSeat(_bot_class(name)())


@cache
def _bot_class(name: HouseBot) -> type[Bot]:
    """The code comes only from the folder that ships with the arena, never from a stored file."""
    file = example_bots()[name] / "bot.py"
    defined: dict[str, Any] = {"__name__": f"house_{name}"}
    exec(compile(file.read_bytes(), file, "exec"), defined)
    return next(item for item in defined.values() if isinstance(item, type) and Bot in item.__bases__)
