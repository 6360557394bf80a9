"""Guesses the hidden hands in Daihinmin, favouring those that explain the exchange and how each seat has played.

`View.sample` treats all possible hands alike. Here cards are swapped between the hands of such a sample, and a swap
that makes them less likely is often refused. The log-odds below are round numbers that are set by hand, unlike
`weights.py`, and no program in the project fits them.
"""

from collections.abc import Iterator
from itertools import chain
from math import exp

from daihinmin import suits_of

from arena_sdk import Card, Deal, Move, View
from arena_sdk.president import CardsGiven, Cleared, Passed, Played, Revolution

EIGHT, KING, ACE, TWO, JOKER = 5, 10, 11, 12, 13  # Ranks. Those below the eight are low.

# For each king, ace, 2 and joker in a hand, by how many of the best cards it gained or lost in the exchange.
HIGH_CARDS = {2: (0.4, 0.6, 0.7, 0.8), 1: (0.2, 0.3, 0.6, 0.9), -1: (0, -0.3, -0.9, -3.9), -2: (-0.4, -1, -2.7, -3.9)}
LONE_LOW_CARD_KEPT = -0.7  # For each card that the seat could give back.
LOW_CARD_RECEIVED = 0.2  # For each card that it was given back.
PASSED_WITH, PASSED_WITH_HIGH = -1.4, -0.7  # It passed, though it has a group that fits.
ANSWERED_OVER, LED_OVER = -1.2, -0.5  # It played a group, though it has a weaker one that fits.
BROKE_SET, BROKE_HIGH_SET = -2.5, -1.0

FIRST_SWAPS, SWAPS = 400, 70  # Tried before the first guess, and before each of the others.


def rank_of(card: Card) -> int:
    return (card - 1) // 4


def rank_of_set(move: Move) -> int | None:
    """None for a sequence, and for the joker alone."""
    ranks = {rank_of(card) for card in move.cards} - {JOKER}
    return ranks.pop() if len(ranks) == 1 else None


Clue = tuple[int, int, int, float]
"""A seat, a rank, a number of cards, and the log-odds that the seat still has just so many of that rank."""


def clues_of_a_gift(gift: CardsGiven) -> Iterator[Clue]:
    """From the gift of a seat's best cards, and that others were given back."""
    count = min(gift.count, 2)
    for held in range(1, 5):
        for seat, gain in (gift.receiver, count), (gift.giver, -count):
            yield from ((seat, rank, held, held * odds) for rank, odds in enumerate(HIGH_CARDS[gain], start=KING))
        yield from ((gift.giver, rank, held, held * count * LOW_CARD_RECEIVED) for rank in range(EIGHT))
    yield from ((gift.receiver, rank, 1, count * LONE_LOW_CARD_KEPT) for rank in range(EIGHT))


def clues_of_a_turn(turn: Played | Passed, top: Move | None, is_locked: bool, reversed: bool) -> Iterator[Clue]:
    order = list(range(JOKER))[:: -1 if reversed else 1]
    fitting = order
    if top:
        rank = rank_of_set(top)
        fitting = [] if is_locked or rank is None else order[order.index(rank) + 1 :]
    if type(turn) is Passed:
        for rank in fitting if top else ():
            yield turn.seat, rank, len(top.cards), PASSED_WITH_HIGH if rank in order[ACE:] else PASSED_WITH
    elif (played := rank_of_set(turn.move)) is not None:
        is_high = played == EIGHT or played in order[KING:]
        yield from ((turn.seat, played, held, BROKE_HIGH_SET if is_high else BROKE_SET) for held in (1, 2, 3))
        for rank in fitting:
            if rank != EIGHT and order.index(rank) < order.index(played):
                yield turn.seat, rank, len(turn.move.cards), ANSWERED_OVER if top else LED_OVER


def clues_of_the_play(view: View) -> set[Clue]:
    """A seat that does the same thing again tells us nothing new, so each clue counts once."""
    clues: set[Clue] = set()
    top, is_locked, reversed = None, False, False
    for event in view.history:
        if type(event) is Passed and top and event.seat != top.seat:
            clues.update(clues_of_a_turn(event, top.move, is_locked, reversed))
        elif type(event) is Played:
            clues.update(clues_of_a_turn(event, top and top.move, is_locked, reversed))
            is_locked |= bool(top) and suits_of(top.move.text) == suits_of(event.move.text)
            top = event
        elif type(event) is Cleared:
            top, is_locked = None, False
        elif type(event) is Revolution:
            reversed = event.reversed
    return clues


class Guesses:
    def __init__(self, view: View) -> None:
        self.view, seats = view, range(view.rules.players)
        forced = [event for event in view.history if type(event) is CardsGiven][::2]
        # By seat, rank and number of cards.
        self.odds = [[[0.0] * 6 for _ in range(JOKER + 1)] for _ in seats]
        for seat, rank, held, odds in chain(clues_of_the_play(view), *map(clues_of_a_gift, forced)):
            self.odds[seat][rank][held] += odds
        # What is known for certain must stay true: where some cards are, and that a seat gave us its best.
        fixed = {*view.hand, *view.given, Card("3D")}
        self.ceiling = {gift.giver: gift.cards[0] for gift in forced if gift.receiver == view.seat}
        self.hands = [list(hand) for hand in view.sample_hands()]
        self.held = [[sum(rank_of(card) == rank for card in hand) for rank in range(JOKER + 1)] for hand in self.hands]
        self.slots = [(seat, at) for seat in seats for at, card in enumerate(self.hands[seat]) if card not in fixed]
        self.swaps = FIRST_SWAPS

    def draw(self) -> Deal:
        self.shuffle(self.swaps)
        self.swaps = SWAPS
        return self.view.with_hands(self.hands)

    def shuffle(self, swaps: int) -> None:
        if not self.slots:
            return
        hands, random, ceiling = self.hands, self.view.random, self.ceiling
        slots = random.choices(self.slots, k=2 * swaps)
        for (one, i), (two, j) in zip(slots[:swaps], slots[swaps:], strict=True):
            card, other = hands[one][i], hands[two][j]
            if one == two or card > ceiling.get(two, card) or other > ceiling.get(one, other):
                continue
            out, back = rank_of(card), rank_of(other)
            if random.random() < exp(self.trade(one, out, back) + self.trade(two, back, out)):
                hands[one][i], hands[two][j] = other, card
            else:
                self.trade(one, back, out)
                self.trade(two, out, back)

    def trade(self, seat: int, lost: int, gained: int) -> float:
        """Count a card of one rank in place of another, and return what that adds to the log-odds."""
        held, odds = self.held[seat], self.odds[seat]
        before = odds[lost][held[lost]] + odds[gained][held[gained]]
        held[lost] -= 1
        held[gained] += 1
        return odds[lost][held[lost]] + odds[gained][held[gained]] - before
