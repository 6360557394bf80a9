"""Who may sit against the agent in the batched environment."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

from arena_sdk.bot import Bot
from arena_sdk.examples import bot_class
from arena_sdk.president import PresidentError
from arena_sdk.rl.encoding import Observation


@dataclass(frozen=True, eq=False)
class BatchPolicy:
    """An opponent that decides for many tables in one call, such as the network that is being trained.

    `act` is given observations with one row for each decision, and returns one action for each row.
    """

    act: Callable[[Observation], ArrayLike]


Opponent = str | Callable[[], Bot] | BatchPolicy


def seat_opponents(opponents: Opponent | Sequence[Opponent], seats: int) -> list[Callable[[], Bot] | BatchPolicy]:
    """One opponent for each of `seats`, from one for them all or a list."""
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        opponents = [opponents] * seats
    if len(opponents) != seats:
        raise PresidentError(f"these rules need {seats} opponents, or one for every seat, not {len(opponents)}")
    return [opponent if isinstance(opponent, BatchPolicy) else _bot_maker(opponent) for opponent in opponents]


def _bot_maker(opponent: str | Callable[[], Bot]) -> Callable[[], Bot]:
    if isinstance(opponent, str):
        return bot_class(opponent)
    if isinstance(opponent, Bot):
        raise TypeError("each leg needs a fresh bot: pass its class, or a function that makes one")
    try:
        inspect.signature(opponent).bind()
    except TypeError:
        raise TypeError(
            "an opponent is an example bot's name, a class or function that makes a Bot with no arguments, "
            f"or a function of observations inside rl.BatchPolicy(...), not {opponent!r:.60}"
        ) from None
    return opponent
