"""Guesses the hidden hands many times, plays each candidate move out on every guess, and takes the best on average.

All candidates meet the same guesses, so luck cancels between them, and one that falls clearly behind is dropped.
"""

import gc
import math
from collections import Counter
from collections.abc import Sequence

from arena_sdk import PASS, Bot, Card, Deal, Move, View, run

MOST_PLAYOUTS = 700
MOST_CANDIDATES = 12
GUESSES_PER_ROUND = 12
CLEARLY = 1.6  # Standard errors behind the best at which a candidate is dropped.
TIME_USED = 0.8  # The share of a move's own time to spend. The bank is left for accidents.
TIME_KEPT = 0.015  # Seconds, for the last playout and the reply.

HIGH = 10  # The strength of a king in the classic game. From here up, a set may be broken.


def quick_move(deal: Deal, moves: Sequence[Move]) -> Move:
    """How every seat plays in a playout. Random play would be quicker, but it judges positions badly."""
    held = deal.rank_counts(deal.to_move)
    groups = len(held) - held.count(0)
    if deal.table is None:
        return quick_lead(deal, moves, groups)
    for move in moves:
        if move is PASS:
            return move
        effect = deal.effect(move)
        if groups == 1:
            return move
        if groups > 4 and (effect.wilds or effect.is_bomb):
            continue
        if held[effect.strength] == len(move.cards) or effect.strength >= HIGH or effect.is_sequence:
            return move
    return PASS


def quick_lead(deal: Deal, moves: Sequence[Move], groups: int) -> Move:
    """As many of the lowest cards as possible; but of two last groups, a winner first."""
    if groups <= 2:
        strongest = deal.effect(moves[-1])
        if groups == 1 or strongest.strength > HIGH or strongest.clears:
            return strongest.move
    best = moves[0]
    lowest = deal.effect(best).strength
    reach = lowest + (4 if deal.rules.sequences else 0)
    for move in moves:
        effect = deal.effect(move)
        if effect.strength > reach:
            break
        if len(move.cards) > len(best.cards) and not effect.wilds and (effect.strength == lowest or effect.is_sequence):
            best = move
    return best


def play_out(deal: Deal, move: Move) -> int:
    """The place that the seat to move comes to after `move`. At an offer, `PASS` stands for declining it."""
    seat = deal.to_move
    while True:
        mover = deal.to_move
        if move is PASS and deal.is_offer:
            deal.decline()
        else:
            deal.play(move)
        if deal.is_over or (mover == seat and move is not PASS and not deal.counts[seat]):
            return deal.places[seat]
        moves = deal.legal_moves()
        move = moves[0] if len(moves) == 1 else quick_move(deal, moves)


def candidates(view: View, moves: Sequence[Move], usual: Move) -> list[Move]:
    """The moves worth trying, starting with the usual one. Those that spend wild cards or break sets come last."""
    held = Counter(view.strength(card) for card in view.hand)

    def waste(move: Move) -> int:
        if move in (usual, PASS) or len(move.cards) == len(view.hand):
            return -2 if move == usual else -1
        effect = view.effect(move)
        breaks = not effect.is_sequence and held[effect.strength] > len(move.cards) - effect.wilds
        return effect.wilds + breaks * (2 if effect.strength < HIGH else 1)

    return sorted(moves, key=waste)[:MOST_CANDIDATES]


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
        return sorted(view.hand, key=lambda card: view.strength(card) + 5 * (held[view.strength(card)] > count))[:count]

    def search(self, view: View, moves: Sequence[Move]) -> Move:
        stop_at = 0 if math.isinf(view.time_left) else max(TIME_KEPT, (1 - TIME_USED) * view.time_left)
        usual = quick_move(view.sample(), moves)
        places: dict[Move, list[int]] = {move: [] for move in candidates(view, moves, usual)}
        playouts = guesses = 0
        while len(places) > 1 and playouts < MOST_PLAYOUTS:
            guess = view.sample()
            outcomes = [play_out(guess.copy(), move) for move in places if view.time_left > stop_at]
            if len(outcomes) < len(places):
                break
            for results, place in zip(places.values(), outcomes, strict=True):
                results.append(place)
            playouts, guesses = playouts + len(outcomes), guesses + 1
            if guesses % GUESSES_PER_ROUND == 0:
                best = min(places.values(), key=sum)
                places = {move: each for move, each in places.items() if each is best or not is_behind(each, best)}
        if guesses < GUESSES_PER_ROUND:
            view.note("no time to search")
            return usual
        ranked = sorted(places, key=lambda move: sum(places[move]))
        view.note(f"expected place after {playouts} playouts:")
        view.note(", ".join(f"{move} {1 + sum(places[move]) / guesses:.2f}" for move in ranked))
        return ranked[0]


if __name__ == "__main__":
    # A full collection can take longer than a short clock allows, and playouts leave no cycles to collect.
    gc.disable()
    run(MonteCarlo())
