"""What a seat could have chosen, and where each choice leads on a guess at the hidden hands.

Nothing here is given more than the seat's `View`. A choice is a `Move`: a pass stands for declining an offer, and the
cards of a gift are held as a move too.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from importlib import import_module
from itertools import combinations
from random import Random
from typing import Protocol

from arena_sdk.president import PASS, Deal, DealStarted, Leg, Move, Rules, View
from arena_sdk.president.plays.play import likeness

PlaceAfter = Callable[[Move], int]

_MODEL = import_module("arena_sdk.examples.montecarlo.playouts")
_MOST_DOUBT = 0.35  # Where the model scores moves, in points, one that it puts further behind is not tried.
_MOST_GIFTS = 7
_LOW_CARDS = 8


class Choices(Protocol):
    others: list[Move]
    """Those worth trying beside the one that was made, the most plausible first."""
    is_usual: bool
    """Whether the model would have made the same choice."""

    def guess(self, random: Random) -> PlaceAfter: ...


class Plays:
    def __init__(self, view: View, played: Move) -> None:
        self._view = view
        self._playouts = _MODEL.playouts(view)
        moves = [*view.legal_moves, PASS] if view.kind == "offer" else view.legal_moves
        candidates = self._playouts.candidates(moves)
        if score := getattr(self._playouts, "score", None):
            candidates = [move for move in candidates if score(candidates[0]) - score(move) <= _MOST_DOUBT]
        self.others = _unlike(view, played, candidates)
        self.is_usual = candidates[0] not in self.others

    def guess(self, random: Random) -> PlaceAfter:
        place_after: PlaceAfter = self._playouts.on(self._view.sample(random))
        return place_after


class Gifts:
    is_usual = False

    def __init__(self, view: View, given: Move) -> None:
        self._view = view
        start = view.history[0]
        assert isinstance(start, DealStarted)
        self._finish = sorted(range(view.rules.players), key=start.places.__getitem__)
        self._partner = self._finish[-1 - start.places[view.seat]]
        count = len(given.cards)
        # Past three cards, only the last three vary: there would be too many gifts even to list.
        fixed, low = view.hand[: max(0, count - 3)], view.hand[max(0, count - 3) :][:_LOW_CARDS]
        gifts = [Move((*fixed, *cards)) for cards in combinations(low, count - len(fixed))]
        self.others = _unlike(view, given, [gifts[0], *sorted(gifts, key=self._awkwardness)])[:_MOST_GIFTS]

    def _awkwardness(self, gift: Move) -> int:
        """Low cards are the ones to give, above all if that leaves fewer ranks and breaks no run."""
        view, cards = self._view, set(gift.cards)
        ranks_left = Counter(map(view.strength, view.hand)) - Counter(map(view.strength, gift.cards))
        runs = [play for play in view.leads if play.kind != "set" and not play.wilds]
        spoils_runs = bool(runs) and not any(cards.isdisjoint(run.move.cards) for run in runs)
        return 5 * len(ranks_left) + 8 * spoils_runs + sum(map(view.strength, gift.cards))

    def guess(self, random: Random) -> PlaceAfter:
        """Hands as they might have been dealt. The whole exchange is made again, and other seats give their lowest."""
        view = self._view
        dealt = [list(hand) for hand in view.sample_hands(random)]
        for card in view.received:
            dealt[view.seat].remove(card)
            dealt[self._partner].append(card)

        def place_after(gift: Move) -> int:
            leg = Leg.from_hands(view.rules, [dealt], after=(view.players, self._finish))
            while (asked := leg.decision) and asked.kind == "exchange":
                leg.give(gift.cards if asked.seat == view.seat else asked.hand[: asked.give])
            assert asked
            deal = Deal(view.rules, leg.deals[0].hands, asked.seat, later_deal=True)
            return int(_MODEL.play_deal(deal, view.seat))

        return place_after


def slowness(rules: Rules) -> int:
    """Daihinmin's playouts are about twelve times as slow as others. Its reviews make fewer, but still take longer."""
    return 4 if _MODEL.is_daihinmin(rules) else 1


def _unlike(view: View, chosen: Move, moves: Iterable[Move]) -> list[Move]:
    """One of each that the rules can tell apart, and none like `chosen`."""
    distinct = {tuple(likeness(view.rules, chosen)): chosen}
    for move in moves:
        distinct.setdefault(tuple(likeness(view.rules, move)), move)
    return list(distinct.values())[1:]
