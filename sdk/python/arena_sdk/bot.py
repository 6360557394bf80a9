"""The class that a bot extends."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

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
