"""Sixteen quick bots that differ in style as well as in strength, so that their skill is not additive."""

from collections.abc import Callable
from functools import partial
from random import Random

from arena_sdk import PASS, Bot, Move, View
from arena_sdk.examples import Greedy, Lowest, Thrifty
from arena_sdk.examples import Random as AtRandom


class Slipping(Bot):
    """Plays as one bot, but now and then as another. `salt` makes a copy's luck its own."""

    def __init__(self, usual: type[Bot], slip: type[Bot], rate: float, salt: int = 0) -> None:
        self._usual, self._slip, self._rate, self._salt = usual(), slip(), rate, salt

    def play(self, view: View) -> Move:
        slips = Random(view.random.getrandbits(32) + self._salt).random() < self._rate
        return (self._slip if slips else self._usual).play(view)


class Highest(Bot):
    """Leads low, and answers with its strongest cards."""

    def play(self, view: View) -> Move:
        plays = [move for move in view.legal_moves if not move.is_pass]
        return plays[-1] if view.table is not None else Greedy().play(view)


class Hoarder(Bot):
    """Keeps its aces and twos until its hand is this small."""

    def __init__(self, until: int) -> None:
        self._until = until

    def play(self, view: View) -> Move:
        move = Greedy().play(view)
        precious = any(card.rank in "A2" for card in move.cards)
        return PASS if precious and view.table is not None and len(view.hand) > self._until else move


class SetKeeper(Bot):
    """Breaks up a set to answer only once its hand is this small."""

    def __init__(self, until: int) -> None:
        self._until = until

    def play(self, view: View) -> Move:
        if view.table is None or len(view.hand) <= self._until:
            return Greedy().play(view)
        ranks = [card.rank for card in view.hand]
        return next(m for m in view.legal_moves if m.is_pass or ranks.count(m.cards[0].rank) == len(m.cards))


class Widest(Bot):
    """Leads its largest set, whatever the rank."""

    def play(self, view: View) -> Move:
        return max(view.legal_moves, key=lambda move: len(move.cards))


FIELD: dict[str, Callable[[], Bot]] = {
    "random": AtRandom,
    "lowest": Lowest,
    "greedy": Greedy,
    "thrifty": Thrifty,
    "highest": Highest,
    "widest": Widest,
    "hoarder 3": partial(Hoarder, 3),
    "hoarder 5": partial(Hoarder, 5),
    "set keeper 0": partial(SetKeeper, 0),
    "set keeper 4": partial(SetKeeper, 4),
    "lowest, 20% random": partial(Slipping, Lowest, AtRandom, 0.2),
    "lowest, 55% random": partial(Slipping, Lowest, AtRandom, 0.55),
    "greedy, 15% random": partial(Slipping, Greedy, AtRandom, 0.15),
    "greedy, 50% random": partial(Slipping, Greedy, AtRandom, 0.5),
    "greedy, 30% highest": partial(Slipping, Greedy, Highest, 0.3),
    "thrifty, 25% greedy": partial(Slipping, Thrifty, Greedy, 0.25),
}
