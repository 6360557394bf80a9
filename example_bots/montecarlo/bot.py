"""Guesses the hidden hands many times, plays each candidate move out on every guess, and takes the best on average.

All candidates meet the same guesses, so luck cancels between them, and one that falls clearly behind is dropped.
In Daihinmin the playouts are better but fewer, so the score that their policy gives each move counts as well.
"""

import gc
import math
from collections import Counter
from collections.abc import Sequence

from daihinmin import DaihinminPlayouts, best_gift, is_daihinmin
from guesses import Guesses
from playouts import plan_of, playouts

from arena_sdk import PASS, Bot, Card, Move, Parameter, View, run

GUESSES_PER_ROUND = 12
CLEARLY = 1.6  # Standard errors behind the best at which a candidate is dropped.
TIME_USED = 0.8  # The share of a move's own time to spend. The bank is left for accidents.
TIME_KEPT = 0.015  # Seconds, for the last playout and the reply.


class Tally:
    """The places that each candidate has come to. A policy's `doubts` of them count for as much as `trust` guesses."""

    def __init__(self, doubts: dict[Move, float], trust: int) -> None:
        self.doubts, self.trust, self.guesses = doubts, trust, 0
        self.places: dict[Move, list[int]] = {move: [] for move in doubts}

    def add(self, outcomes: Sequence[int]) -> None:
        for places, place in zip(self.places.values(), outcomes, strict=True):
            places.append(place)
        self.guesses += 1
        if self.guesses % GUESSES_PER_ROUND == 0:
            best = min(self.places, key=self.total)
            self.places = {move: each for move, each in self.places.items() if not self.is_behind(move, best)}

    def total(self, move: Move) -> float:
        return sum(self.places[move]) + self.trust * self.doubts[move]

    def is_behind(self, move: Move, best: Move) -> bool:
        """Whether a candidate is clearly worse than the best, or has come to the same place on many guesses."""
        squares = sum((place - other) ** 2 for place, other in zip(self.places[move], self.places[best], strict=True))
        if not squares:
            return move != best and self.guesses >= 3 * GUESSES_PER_ROUND
        return self.total(move) - self.total(best) > CLEARLY * math.sqrt(squares * (1 + self.trust / self.guesses))

    def expected_places(self) -> dict[Move, float]:
        """Best first, counting from 1."""
        ranked = sorted(self.places, key=self.total)
        best, total = 1 + sum(self.places[ranked[0]]) / self.guesses, self.total(ranked[0])
        return {move: best + (self.total(move) - total) / (self.guesses + self.trust) for move in ranked}


class MonteCarlo(Bot):
    most_playouts = Parameter(700, 0, 5000)  # For one decision, if the clock allows.
    # In Daihinmin: how many guesses the policy's scores count for, and how far below the best a move is still tried.
    trust = Parameter(32, 0, 200)
    most_doubt = Parameter(0.35, 0, 1)

    def play(self, view: View) -> Move:
        return self.search(view, view.legal_moves)

    def interject(self, view: View) -> Move | None:
        move = self.search(view, [*view.legal_moves, PASS])
        return None if move is PASS else move

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        """Low cards, but rather a lone one than part of a set."""
        if is_daihinmin(view.rules):
            return best_gift(view, count)
        held = Counter(view.strength(card) for card in view.hand)
        kept = {card for card in view.hand if held[view.strength(card)] > count}
        if view.rules.plays == "big-two":
            kept = {card for play in plan_of(view.leads) if len(play.move.cards) > count for card in play.move.cards}
        return sorted(view.hand, key=lambda card: view.strength(card) + 5 * (card in kept))[:count]

    def search(self, view: View, moves: Sequence[Move]) -> Move:
        stop_at = 0 if math.isinf(view.time_left) else max(TIME_KEPT, (1 - TIME_USED) * view.time_left)
        judge = playouts(view)
        candidates = judge.candidates(moves)
        tally, guess = Tally(dict.fromkeys(candidates, 0.0), 0), view.sample
        if isinstance(judge, DaihinminPlayouts):
            doubts = {move: judge.score(candidates[0]) - judge.score(move) for move in candidates}
            tally = Tally({move: doubt for move, doubt in doubts.items() if doubt <= self.most_doubt}, self.trust)
            guess = Guesses(view).draw
        if len(tally.places) == 1 or not self.most_playouts:
            return candidates[0]
        done = 0
        while len(tally.places) > 1 and done < self.most_playouts:
            place_after = judge.on(guess())
            outcomes = [place_after(move) for move in tally.places if view.time_left > stop_at]
            if len(outcomes) < len(tally.places):
                break
            tally.add(outcomes)
            done += len(outcomes)
        if not tally.guesses or tally.guesses + tally.trust < GUESSES_PER_ROUND:
            view.note("no time to search")
            return candidates[0]
        expected = tally.expected_places()
        view.note(f"expected place after {done} playouts:")
        view.note(", ".join(f"{move} {place:.2f}" for move, place in expected.items()))
        return next(iter(expected))


if __name__ == "__main__":
    # A full collection can take longer than a short clock allows, and playouts leave no cycles to collect.
    gc.disable()
    run(MonteCarlo())
