"""Guesses the hidden hands many times, plays each candidate move out on every guess, and takes the best on average.

All candidates meet the same guesses, so luck cancels between them, and one that falls clearly behind is dropped.
"""

import gc
import math
from collections import Counter
from collections.abc import Sequence

from playouts import plan_of, playouts

from arena_sdk import PASS, Bot, Card, Move, View, run

MOST_PLAYOUTS = 700
GUESSES_PER_ROUND = 12
CLEARLY = 1.6  # Standard errors behind the best at which a candidate is dropped.
TIME_USED = 0.8  # The share of a move's own time to spend. The bank is left for accidents.
TIME_KEPT = 0.015  # Seconds, for the last playout and the reply.


def is_behind(places: Sequence[int], best: Sequence[int]) -> bool:
    """Whether a candidate is clearly worse than the best, or has come to the same place on many guesses."""
    gaps = [place - other for place, other in zip(places, best, strict=True)]
    if not any(gaps):
        return len(gaps) >= 3 * GUESSES_PER_ROUND
    return sum(gaps) > CLEARLY * math.sqrt(sum(gap * gap for gap in gaps))


class MonteCarlo(Bot):
    def play(self, view: View) -> Move:
        return self.search(view, view.legal_moves)

    def interject(self, view: View) -> Move | None:
        move = self.search(view, [*view.legal_moves, PASS])
        return None if move is PASS else move

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        """Low cards, but rather a lone one than part of a set."""
        held = Counter(view.strength(card) for card in view.hand)
        kept = {card for card in view.hand if held[view.strength(card)] > count}
        if view.rules.plays == "big-two":
            kept = {card for play in plan_of(view.leads) if len(play.move.cards) > count for card in play.move.cards}
        return sorted(view.hand, key=lambda card: view.strength(card) + 5 * (card in kept))[:count]

    def search(self, view: View, moves: Sequence[Move]) -> Move:
        stop_at = 0 if math.isinf(view.time_left) else max(TIME_KEPT, (1 - TIME_USED) * view.time_left)
        judge = playouts(view)
        places: dict[Move, list[int]] = {move: [] for move in judge.candidates(moves)}
        usual = next(iter(places))
        done = guesses = 0
        while len(places) > 1 and done < MOST_PLAYOUTS:
            place_after = judge.on(view.sample())
            outcomes = [place_after(move) for move in places if view.time_left > stop_at]
            if len(outcomes) < len(places):
                break
            for results, place in zip(places.values(), outcomes, strict=True):
                results.append(place)
            done, guesses = done + len(outcomes), guesses + 1
            if guesses % GUESSES_PER_ROUND == 0:
                best = min(places.values(), key=sum)
                places = {move: each for move, each in places.items() if each is best or not is_behind(each, best)}
        if guesses < GUESSES_PER_ROUND:
            view.note("no time to search")
            return usual
        ranked = sorted(places, key=lambda move: sum(places[move]))
        view.note(f"expected place after {done} playouts:")
        view.note(", ".join(f"{move} {1 + sum(places[move]) / guesses:.2f}" for move in ranked))
        return ranked[0]


if __name__ == "__main__":
    # A full collection can take longer than a short clock allows, and playouts leave no cycles to collect.
    gc.disable()
    run(MonteCarlo())
