"""The class that a bot extends, and the call that puts it at a table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from arena_sdk.president import Card, Move, View


class Bot(ABC):
    """One player. Only `play` is needed, under any rules. In a match, an instance lives for one leg."""

    @abstractmethod
    def play(self, view: View) -> Move:
        """Take a turn: one of `view.legal_moves`, or any other legal move. A turn with no choice is not asked."""

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        """Choose `count` cards of `view.hand` to return in an exchange. By default, the worst."""
        return view.hand[:count]

    def interject(self, view: View) -> Move | None:
        """Take an offer to play out of turn with one of `view.legal_moves`, or decline it with None, the default."""
        return None


# `arena debug` sets this, to take the referee's place.
_stand_in: Callable[[Bot], None] | None = None


def run(bot: Bot) -> None:
    """Connect to the referee that started this process, and play until the leg is over."""
    if not isinstance(bot, Bot):
        called = f"run({bot.__name__}())" if isinstance(bot, type) else "run(MyBot())"
        raise TypeError(f"run needs an instance of a subclass of Bot, as in {called}")
    if _stand_in:
        _stand_in(bot)
        return
    # Imported here, so that tests and simulations never load gRPC.
    from arena_sdk.client import serve
    from arena_sdk.responder import Responder

    serve(Responder(bot).answer)
