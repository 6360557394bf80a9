"""The class that a bot extends, and the call that puts it at a table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from arena_sdk import _given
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


def run(bot: Bot) -> None:
    """Connect to the referee that started this process, and play until the leg is over."""
    if not isinstance(bot, Bot):
        called = f"run({bot.__name__}())" if isinstance(bot, type) else "run(MyBot())"
        raise TypeError(f"run needs an instance of a subclass of Bot, as in {called}")
    _given.hand_to(bot)
    _hosts[-1](bot)


@contextmanager
def hosted_by(host: Callable[[Bot], None]) -> Iterator[None]:
    """Within this, `run` hands its bot to `host` and dials no referee. It lets a tool run an author's own script."""
    _hosts.append(host)
    try:
        yield
    finally:
        _hosts.pop()


def _play_for_referee(bot: Bot) -> None:
    # Imported here, so that tests and simulations never load gRPC or protobuf.
    from arena_sdk.client import serve
    from arena_sdk.responder import Responder

    with closing(Responder(bot)) as responder:
        serve(responder.answer)


_hosts: list[Callable[[Bot], None]] = [_play_for_referee]
