"""What else a seat could have chosen.

A choice is a `Move`: a pass stands for declining an offer, and the cards of a gift are held as a move too.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from arena.review.models import MONTECARLO
from arena_sdk import native
from arena_sdk.president import PASS, Move, Rules, View
from arena_sdk.president.plays.play import likeness

_MOST_DOUBT = 0.35  # Where the model scores moves, in points, one that it puts further behind is not tried.
_MOST_OTHERS = 7
_LOW_CARDS = 8


class Choices(NamedTuple):
    others: list[Move]
    """Those worth trying beside the one that was made, the most plausible first."""
    is_usual: bool
    """Whether the model would have made the same choice."""


def choices_with(view: View, made: Move) -> Choices:
    if native.engine():
        doubts = native.playouts_of(view).candidates(len(made.cards))
        candidates = [Move.parse(text) for text, doubt in doubts[: _MOST_OTHERS + 1] if doubt <= _MOST_DOUBT]
    elif view.kind == "exchange":
        return Choices(_unlike(view, made, _gifts(view, len(made.cards)))[:_MOST_OTHERS], is_usual=False)
    else:
        candidates = _plays(view)
    others = _unlike(view, made, candidates)
    return Choices(others, candidates[0] not in others)


def slowness(rules: Rules) -> int:
    """In Python, Daihinmin's playouts are twelve times as slow as others. Its reviews make fewer, but take longer."""
    return 4 if MONTECARLO.is_daihinmin(rules) and not native.engine() else 1


def _plays(view: View) -> list[Move]:
    playouts = MONTECARLO.playouts(view)
    candidates: list[Move] = playouts.candidates(
        [*view.legal_moves, PASS] if view.kind == "offer" else view.legal_moves
    )
    if score := getattr(playouts, "score", None):
        return [move for move in candidates if score(candidates[0]) - score(move) <= _MOST_DOUBT]
    return candidates


def _gifts(view: View, count: int) -> list[Move]:
    # Past three cards, only the last three vary: there would be too many gifts even to list.
    fixed, low = view.hand[: max(0, count - 3)], view.hand[max(0, count - 3) :][:_LOW_CARDS]
    gifts = [Move((*fixed, *cards)) for cards in combinations(low, count - len(fixed))]
    return [gifts[0], *sorted(gifts, key=lambda gift: _cost_of_giving(view, gift))]


def _cost_of_giving(view: View, gift: Move) -> int:
    """Low cards are the ones to give, above all if that leaves fewer ranks and breaks no run."""
    ranks_left = Counter(map(view.strength, view.hand)) - Counter(map(view.strength, gift.cards))
    runs = [play for play in view.leads if play.kind != "set" and not play.wilds]
    spoils_runs = bool(runs) and not any(set(gift.cards).isdisjoint(run.move.cards) for run in runs)
    return 5 * len(ranks_left) + 8 * spoils_runs + sum(map(view.strength, gift.cards))


def _unlike(view: View, chosen: Move, moves: Iterable[Move]) -> list[Move]:
    """One of each that the rules can tell apart, and none like `chosen`."""
    distinct = {tuple(likeness(view.rules, chosen)): chosen}
    for move in moves:
        distinct.setdefault(tuple(likeness(view.rules, move)), move)
    return list(distinct.values())[1:]
