"""Twelve quick bots that no constant was tuned on. They show what the ratings do in a field that is new to them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from arena_sdk import PASS, Bot, Card, Move, View


def _plays(view: View) -> list[Move]:
    return [move for move in view.legal_moves if not move.is_pass]


class Weigher(Bot):
    """Makes its cheapest play, by strength, cards shed and sets broken, and passes if that costs over `limit`."""

    def __init__(self, shed: float, split: float, limit: float = 99, blur: float = 0) -> None:
        self._shed, self._split, self._limit, self._blur = shed, split, limit, blur

    def play(self, view: View) -> Move:
        held = Counter(card.rank for card in view.hand)

        def cost(move: Move) -> float:
            breaks = held[move.cards[0].rank] > len(move.cards)
            blur = self._blur and view.random.gauss(0, self._blur)
            return view.effect(move).strength - self._shed * len(move.cards) + self._split * breaks + blur

        least, index = min((cost(move), index) for index, move in enumerate(_plays(view)))
        can_wait = view.table is not None and len(view.hand) > 5
        return PASS if can_wait and least > self._limit else _plays(view)[index]


class Blocker(Weigher):
    """Plays its strongest cards once an opponent is nearly out."""

    def play(self, view: View) -> Move:
        danger = any(0 < count <= 2 for seat, count in enumerate(view.counts) if seat != view.seat)
        return max(_plays(view), key=lambda move: view.effect(move).strength) if danger else super().play(view)


class Dozer(Weigher):
    """Sleeps through one answer in four."""

    def play(self, view: View) -> Move:
        return PASS if view.table is not None and view.random.random() < 0.25 else super().play(view)


class Generous(Weigher):
    """Gives its best cards back in an exchange."""

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        return view.hand[-count:]


class Pouncer(Weigher):
    """Takes every offer to play out of turn, and gives back its lowest lone cards."""

    def interject(self, view: View) -> Move | None:
        return _plays(view)[0]

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        held = Counter(card.rank for card in view.hand)
        return sorted(view.hand[:6], key=lambda card: held[card.rank] > 1)[:count]


class Middling(Bot):
    """Takes the middle one of its plays."""

    def play(self, view: View) -> Move:
        plays = _plays(view)
        return plays[(len(plays) - 1) // 2]


FIELD: dict[str, Callable[[], Bot]] = {
    "pouncer": partial(Pouncer, 1, 6, 9),
    "careful": partial(Weigher, 1, 4),
    "patient": partial(Weigher, 0.5, 12, 6),
    "splitter": partial(Weigher, 0.5, -1),
    "singles first": partial(Weigher, -3, 0),
    "bulk first": partial(Weigher, 8, 1),
    "blurred": partial(Weigher, 1, 3, blur=3),
    "very blurred": partial(Weigher, 1, 2, blur=8),
    "blocker": partial(Blocker, 1, 2),
    "dozer": partial(Dozer, 1, 3),
    "generous": partial(Generous, 1, 4),
    "middling": Middling,
}
