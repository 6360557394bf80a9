"""Counts cards, keeps its sets together, saves its high cards and plans its last plays. It uses no chance.

A hand is a number of groups to be rid of. A group that others can beat is a burden, since it needs the lead or some
luck; one that nobody can beat is an asset, since it wins the lead. Thrifty makes the move that leaves the least burden.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations

from arena_sdk import PASS, Bot, Card, Move, View, run

# Burdens are measured in leads: a hopeless group costs 1.
LEAD_WINNING = [0, 2.0, 1.5, 1.1]  # What a group of 1, 2, or more cards takes off that, if nobody can beat it.
FADING = 1.0  # The expected number of better sets with each opponent at which most of that worth is gone.
LEAD_WORTH = 1.0  # Winning the trick now.
TEMPO = 0.1  # Playing rather than passing.
HURRY = 0.5  # The same, when an opponent is nearly out.
WILD_WORTH = 1.2
LOW_FIRST = 0.02  # For each step of strength: of equal burdens, shed the lowest.
FEEDING = 0.5  # Leading just as many cards as an opponent has left.
LEAD_KEEPING = 0.5
SAFE = 0.7  # The chance of holding the trick on which a plan to go out may rest.
WAY_OUT = 5.0
DEMOTION = 20.0


@cache
def chance_of_set(copies: int, size: int, share: float) -> float:
    """The chance that a hand with this share of the unseen cards has `size` of a rank's `copies`."""
    return sum(math.comb(copies, n) * share**n * (1 - share) ** (copies - n) for n in range(size, copies + 1))


class Outlook:
    """What the unseen cards can do to a hand, in one order of the ranks."""

    def __init__(self, view: View, reversed: bool) -> None:
        self.view, self.rules = view, view.rules
        self.strength = {card: view.rules.strength(card, reversed) for card in (*view.hand, *view.unseen)}
        self.top = 13 if view.rules.order == "red-three-high" else 12
        self.wild = {card for card in self.strength if view.is_wild(card)}
        self.unseen = Counter(self.strength[card] for card in view.unseen)
        self.unseen_wilds = sum(card in self.wild for card in view.unseen)
        self.opponents = [count for seat, count in enumerate(view.counts) if count and seat != view.seat]
        self.threat = cache(self._threat)

    def _threat(self, strength: int, size: int) -> float:
        """The expected number of sets in other hands that beat this one."""
        if self.rules.bomb_clears and strength >= self.top:
            return 0
        total = 0.0
        for other, copies in self.unseen.items():
            if other > strength or (other == strength and self.rules.equal_rank != "no"):
                needed = size
                if other >= self.top and other > strength and self.rules.bomb_count != "same":
                    needed = 1 if self.rules.bomb_count == "single" else max(1, size - 1)
                if needed == 1:
                    total += copies
                    continue
                copies += self.unseen_wilds if other < self.top else 0
                shares = [round(count / len(self.view.unseen), 2) for count in self.opponents if count >= needed]
                total += sum(chance_of_set(copies, needed, share) for share in shares)
        return total

    def safety(self, strength: int, size: int) -> float:
        """Roughly, the chance that a set holds the trick."""
        if self.rules.eight_cut and any(c.rank == "8" and s == strength for c, s in self.strength.items()):
            return 1
        return math.exp(-1.5 * self.threat(strength, size))

    def group_burden(self, strength: int, size: int) -> float:
        fading = math.exp(-self.threat(strength, size) / (FADING * len(self.opponents)))
        return 1 - LEAD_WINNING[min(size, 3)] * fading - LOW_FIRST * strength

    def burden(self, cards: Sequence[Card]) -> float:
        """Of a hand, with its sequences taken out where that helps."""
        naturals = [card for card in cards if card not in self.wild]
        groups = Counter(self.strength[card] for card in naturals)
        # High cards may be worth more one at a time.
        total = sum(min(self.group_burden(s, size), size * self.group_burden(s, 1)) for s, size in groups.items())
        total -= WILD_WORTH * (len(cards) - len(naturals))
        without = [self.burden([card for card in cards if card not in run]) for run in self.sequences(naturals)]
        return min([total, *without])

    def sequences(self, cards: Sequence[Card]) -> list[list[Card]]:
        """The longest run of each suit."""
        runs = []
        for suit in "CDHS" if self.rules.sequences else "":
            held = {self.strength[card]: card for card in cards if card.suit == suit}
            for low in held:
                if low - 1 not in held and low + 1 in held and low + 2 in held:
                    high = next(strength for strength in range(low, 20) if strength not in held)
                    runs.append([held[strength] for strength in range(low, high)])
        return runs

    def can_run_out(self, cards: Sequence[Card]) -> bool:
        """Whether, from the lead, every group but the last should hold its trick."""
        naturals = [card for card in cards if card not in self.wild]
        for run in self.sequences(naturals):
            naturals = [card for card in naturals if card not in run]
        groups = Counter(self.strength[card] for card in naturals)
        return sum(self.safety(strength, size) < SAFE for strength, size in groups.items()) <= 1

    def is_doomed(self, cards: Sequence[Card]) -> bool:
        """Whether a hand has only cards that it may not go out on."""
        return self.rules.finish_on_bomb == "scum" and all(
            self.strength[card] >= self.top or card in self.wild or (self.rules.eight_cut and card.rank == "8")
            for card in cards
        )


def without(hand: Sequence[Card], cards: Sequence[Card]) -> list[Card]:
    rest = list(hand)
    for card in cards:
        rest.remove(card)
    return rest


class Thrifty(Bot):
    def play(self, view: View) -> Move:
        now = Outlook(view, view.reversed)
        return min(view.legal_moves, key=lambda move: self.cost(view, now, move))

    def interject(self, view: View) -> Move | None:
        now = Outlook(view, view.reversed)
        move = min([PASS, *view.legal_moves], key=lambda move: self.cost(view, now, move))
        return None if move.is_pass else move

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        now, hand = Outlook(view, False), list(view.hand)
        return min(combinations(hand[: count + 4], count), key=lambda gift: now.burden(without(hand, gift)))

    def cost(self, view: View, now: Outlook, move: Move) -> float:
        if move.is_pass:
            return (
                now.burden(view.hand)
                + TEMPO
                + (HURRY / min(now.opponents) if view.last_player != view.seat else -LEAD_WORTH)
            )
        effect, rest, size = view.effect(move), without(view.hand, move.cards), len(move.cards)
        if not rest:
            return DEMOTION if effect.demotes else -100
        after = Outlook(view, not view.reversed) if effect.reverses else now
        safety = 1 if effect.clears else 0.8 if effect.is_sequence else now.safety(effect.strength, size)
        cost = after.burden(rest) + DEMOTION * after.is_doomed(rest)
        if safety >= SAFE and after.can_run_out(rest):
            return cost - WAY_OUT * (1 + safety)
        if view.table is None:
            return cost - LEAD_KEEPING * safety + FEEDING * (1 - safety) * (size in now.opponents)
        return cost - LEAD_WORTH * safety


if __name__ == "__main__":
    run(Thrifty())
