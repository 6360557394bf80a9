"""Names for choices and for parts of a deal. Each is something that a bot can test for in its `View`."""

from collections import Counter

from arena.records.review import Stage
from arena_sdk.president import Effect, Move, View


def stage_of(view: View) -> Stage:
    """By the thirds of the deck that are still to be played."""
    if view.kind == "exchange":
        return "exchange"
    held = sum(view.counts) / len(view.rules.deck())
    return "ending" if held <= 1 / 3 else "middle" if held <= 2 / 3 else "opening"


def kind_of(view: View, choice: Move) -> str:
    if view.kind == "exchange":
        return f"gift {_gift(view, choice)}"
    if view.kind == "offer":
        return "declined offer" if choice.is_pass else "play out of turn"
    if choice.is_pass:
        return "pass"
    return f"{'answer' if view.table else 'lead'} {_play(view, view.effect(choice))}"


def _gift(view: View, gift: Move) -> str:
    lowest = list(map(view.strength, view.hand[: len(gift.cards)]))
    is_lowest = sorted(map(view.strength, gift.cards)) == lowest
    return _breaks(view, gift) or ("of the lowest cards" if is_lowest else "of higher cards")


def _play(view: View, play: Effect) -> str:
    if len(play.move.cards) == len(view.hand):
        return "that goes out"
    if play.kind != "set":
        return f"with {_named(play)}"
    if play.wilds:
        return "with a wild card"
    if all(view.strength(card) <= play.strength for card in view.unseen):
        return "with a top card"
    if breaks := _breaks(view, play.move):
        return breaks
    plays = [view.effect(move) for move in view.legal_moves if not move.is_pass]
    whole = [other.strength for other in plays if not other.wilds and not _breaks_a_set(view, other.move)]
    return "with the lowest whole set" if play.strength <= min(whole) else "with a higher whole set"


def _breaks(view: View, move: Move) -> str:
    runs = [play for play in view.leads if play.kind != "set" and not play.wilds]
    if runs and not any(set(move.cards).isdisjoint(run.move.cards) for run in runs):
        return f"that breaks {_named(runs[-1])}"
    return "that breaks a set" if _breaks_a_set(view, move) else ""


def _breaks_a_set(view: View, move: Move) -> bool:
    left = Counter(map(view.strength, view.hand)) - Counter(map(view.strength, move.cards))
    return any(view.strength(card) in left for card in move.cards)


def _named(play: Effect) -> str:
    return play.kind if play.kind == "four of a kind" else f"a {play.kind}"
