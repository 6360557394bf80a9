"""Playouts for Daihinmin, the preset `uecda`, in which each seat scores all of its moves and makes the best.

A move's score is the worth of the hand that it leaves, plus that of its chance to win the lead.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from math import exp
from typing import NamedTuple

from outlook import CLUBS, JOKER, PAIR, SEQUENCE, SINGLE, SPADE_THREE, Outlook, bits_of, dangers, turned_over
from weights import GIVING_THE_LEAD

from arena_sdk import PASS, Card, Deal, Move, Rules, View

MOST_CANDIDATES = 6
GOING_OUT = 100.0

_UECDA = Rules.preset("uecda").to_dict()
_SEATING = ("players", "dealer", "reseat", "exchange")


@cache
def is_daihinmin(rules: Rules) -> bool:
    """Whether these are the rules of `uecda`, at a table of any size."""
    return all(value == _UECDA.get(name) for name, value in rules.to_dict().items() if name not in _SEATING)


class Shape(NamedTuple):
    """A play in bits, in one order of the ranks."""

    cards: int
    kind: int
    strength: int
    suits: int
    clears: bool
    reverses: bool


_SHAPES: tuple[dict[str, Shape], ...] = ({}, {})


def shape_of(move: Move, deal: Deal) -> Shape:
    shapes = _SHAPES[deal.reversed]
    if move.text not in shapes:
        effect, cards = deal.effect(move), bits_of(move.cards, deal.reversed)
        kind = SEQUENCE if effect.is_sequence else min(len(move.cards), 3) - 1
        clears = effect.clears and move.text != "3S"  # That clears only on the joker.
        shapes[move.text] = Shape(cards, kind, effect.strength, suits_of(effect.move.text), clears, effect.reverses)
    return shapes[move.text]


@cache
def suits_of(move: str) -> int:
    """A bit for each suit that counts towards a lock."""
    return sum(1 << index for index, suit in enumerate("CDHS") if suit in move)


def hands_of(deal: Deal) -> list[int]:
    return [bits_of(deal.hand(seat), deal.reversed) for seat in range(deal.rules.players)]


class Scorer:
    """Scores the moves of the seat to move, in points of the deal. Of the other hands it uses only their sum."""

    def __init__(self, deal: Deal, hands: Sequence[int]) -> None:
        self.deal, self.hand = deal, hands[deal.to_move]
        counts = list(deal.counts)
        counts[deal.to_move] = 0
        self.counts = tuple(sorted(filter(None, counts)))
        self.outlook = outlook = Outlook(self.hand, sum(hands) - self.hand, self.counts, deal.reversed)
        self.top, self.dangers = deal.table_effect, outlook.dangers
        if self.top:
            self.top_suits, self.is_locked = suits_of(self.top.move.text), bool(deal.locked_suits)
            self.dangers = dangers(tuple(sorted([counts[seat] for seat in deal.waiting])), outlook.total)

    def score(self, move: Move) -> float:
        if move is PASS:
            return self.score_pass()
        outlook, w = self.outlook, self.outlook.weights
        shape = _SHAPES[outlook.reversed].get(move.text) or shape_of(move, self.deal)
        cards, kind, strength, suits, clears, reverses = shape
        rest = self.hand ^ cards
        if not rest:
            return GOING_OUT
        if reverses:
            after = Outlook(turned_over(self.hand), turned_over(outlook.unseen), self.counts, not outlook.reversed)
            score, way_out, control, few, cover = after.judge(turned_over(rest), kind)
            score += w.revolution
        else:
            score, way_out, control, few, cover = outlook.judge(rest, kind)
        lock = suits if self.top and (self.is_locked or suits == self.top_suits) else 0
        hold = 1.0 if clears or reverses else self.hold(cards, kind, strength, lock)
        risk, low = 1 - hold, outlook.lowness(strength)
        score += self.worth_of_the_lead(hold, way_out, control, few)
        if not self.top:
            score += w.lead_single if kind == SINGLE else w.lead_pair if kind == PAIR else 0
            score += w.lead_hold * hold + w.lead_low_control * risk * low * control
            return score + w.lead_cover * risk * cover * way_out
        if lock and kind == SINGLE and rest & CLUBS * lock > max(cards, outlook.unseen & CLUBS * lock):
            score += w.lock_with_best * risk
        score += w.answer_low * low + w.answer_hold_on_low * hold * outlook.lowness(self.top.strength)
        return score + w.answer_cover * risk * cover * way_out

    def score_pass(self) -> float:
        deal, w = self.deal, self.outlook.weights
        score, way_out, control, few, _ = self.outlook.judge(self.hand)
        counts, leader = deal.counts, deal.last_player
        if leader == deal.to_move:
            return score + self.worth_of_the_lead(1, way_out, control, few)
        score += w.passing + w.pass_way_out * way_out + w.pass_control * control + w.pass_hurry / self.counts[0]
        while not counts[leader]:
            leader = (leader + 1) % len(counts)
        if leader != deal.to_move:
            return score + w.pass_feeds / counts[leader]
        return score + self.worth_of_the_lead(0 if deal.waiting else 1, way_out, control, few)

    def hold(self, cards: int, kind: int, strength: int, lock: int) -> float:
        """The chance that no seat that is still in the trick answers a play."""
        outlook = self.outlook
        if cards == JOKER:
            return exp(-2 * self.dangers[SINGLE]) if outlook.unseen & SPADE_THREE[outlook.reversed] else 1
        if self.top and self.top.move.text == "JK":
            return 1
        answers = outlook.answers[kind]
        # Under a lock, only answers in its suits count.
        if lock and kind in (SINGLE, SEQUENCE):
            answers &= CLUBS * lock
        elif lock:
            answers = CLUBS
            for suit in range(4):
                answers &= outlook.unseen >> suit if lock >> suit & 1 else CLUBS
        count = (answers >> 4 * strength + 4).bit_count()
        return exp(-self.dangers[kind] * (count if kind else count + outlook.joker))

    def worth_of_the_lead(self, hold: float, way_out: float, control: float, few: float) -> float:
        w = self.outlook.weights
        worth = w.hold + w.hold_way_out * way_out + w.hold_sure * hold * way_out**4 + w.hold_control * control
        return hold * (worth + w.hold_few * few + w.hold_hurry / self.counts[0])


def best_move(deal: Deal, hands: Sequence[int]) -> Move:
    moves = deal.legal_moves()
    return moves[0] if len(moves) == 1 else max(moves, key=Scorer(deal, hands).score)


def play_on(deal: Deal, hands: list[int], move: Move, seat: int) -> int:
    """The place that `seat` comes to after `move`."""
    while True:
        if move is not PASS:
            shape = shape_of(move, deal)
            hands[deal.to_move] ^= shape.cards
            if shape.reverses:
                hands = list(map(turned_over, hands))
        deal.play(move)
        if deal.is_over or not hands[seat]:
            return deal.places[seat]
        move = best_move(deal, hands)


def best_gift(view: View, count: int) -> Sequence[Card]:
    hand, others = bits_of(view.hand, False), view.rules.players - 1
    outlook = Outlook(hand, 2 * JOKER - 1 - hand, (len(view.unseen) // others,) * others, False)

    def score(gift: Sequence[Card]) -> float:
        return outlook.judge(hand ^ bits_of(gift, False))[0] + GIVING_THE_LEAD * (Card("3D") in gift)

    spare = 6 if count <= 3 else 2  # A large gift can be chosen in too many ways to try them all.
    return max(combinations(view.hand[: count + spare], count), key=score)


class DaihinminPlayouts:
    def __init__(self, view: View) -> None:
        guess = view.sample()
        self.score = Scorer(guess, hands_of(guess)).score

    def candidates(self, moves: Sequence[Move]) -> list[Move]:
        """The moves that score best, best first. Those that tie play alike, so the weakest stands for them all."""
        by_score = {round(self.score(move), 9): move for move in reversed(moves)}
        return [by_score[score] for score in sorted(by_score, reverse=True)[:MOST_CANDIDATES]]

    def on(self, guess: Deal) -> Callable[[Move], int]:
        hands = hands_of(guess)
        return lambda move: play_on(guess.copy(), hands[:], move, guess.to_move)
