"""The house's own bots, which play inside the referee's process and so cost no container."""

from arena.records.match import HouseBot
from arena.referee.in_process import InProcessSeat
from arena_sdk.examples import bot_class


def house_seat(name: HouseBot) -> InProcessSeat:
    """The code comes only from the folder that ships with the arena, never from a stored file."""
    return InProcessSeat(bot_class(name)())
