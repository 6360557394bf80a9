"""Counts cards, keeps its sets together, saves its high cards and plans its last plays. It uses no chance.

A hand is a number of groups to be rid of. A group that others can beat is a burden, since it needs the lead or some
luck; one that nobody can beat is an asset, since it wins the lead. Thrifty makes the move that leaves the least burden.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations

from arena_sdk import PASS, Bot, Card, Move, Parameter, View, run
from arena_sdk.president import Effect

DEMOTION = 20.0

# For Big Two. The number of better five-card plays that a hand of 13 is expected to hold, by the kind to beat.
FIVE_THREAT = {"straight": 0.5, "flush": 0.3, "full house": 0.12, "four of a kind": 0.02, "straight flush": 0.0}
MOST_FIVES = 30  # A large hand holds hundreds, and a plan needs only those that go well with the rest.


@cache
def chance_of_set(copies: int, size: int, share: float) -> float:
    """The chance that a hand with this share of the unseen cards has `size` of a rank's `copies`."""
    return sum(math.comb(copies, n) * share**n * (1 - share) ** (copies - n) for n in range(size, copies + 1))


@lru_cache(maxsize=4096)
def expected_sets(copies: int, size: int, opponents: tuple[int, ...], unseen: int) -> float:
    """How many opponents, with these numbers of cards, can be expected to have `size` of a rank's `copies`."""
    return sum(chance_of_set(copies, size, round(count / unseen, 2)) for count in opponents if count >= size)


def without(hand: Sequence[Card], cards: Sequence[Card]) -> list[Card]:
    rest = list(hand)
    for card in cards:
        rest.remove(card)
    return rest


class Outlook:
    """What the unseen cards can do to a hand, in one order of the ranks."""

    def __init__(self, view: View, reversed: bool, bot: "Thrifty") -> None:
        self.bot = bot
        self.unbeatable = (0.0, bot.unbeatable_single, bot.unbeatable_pair, bot.unbeatable_more)
        self.rules = rules = view.rules
        self.top = rules.top_strength
        self.strength = {card: rules.strength(card, reversed) for card in (*view.hand, *view.unseen)}
        self.eight = rules.strength(Card("8S"), reversed) if rules.eight_cut else None
        self.wild = set(filter(view.is_wild, view.hand))
        self.unseen = Counter(self.strength[card] for card in view.unseen)
        self.unseen_wilds = sum(map(view.is_wild, view.unseen))
        self.unseen_count = len(view.unseen)
        self.opponents = tuple(count for seat, count in enumerate(view.counts) if count and seat != view.seat)
        self.safeties: dict[tuple[int, int], float] = {}
        self.burdens: dict[tuple[int, int], float] = {}

    def safety(self, strength: int, size: int) -> float:
        """Roughly, the chance that a set holds the trick."""
        if strength == self.eight or (self.rules.bomb_clears and strength >= self.top):
            return 1
        if (strength, size) not in self.safeties:
            threats = sum(self.better_sets(other, strength, size) for other in self.unseen if other >= strength)
            self.safeties[strength, size] = math.exp(-1.9 * threats)
        return self.safeties[strength, size]

    def better_sets(self, other: int, strength: int, size: int) -> float:
        """The expected number of answers of strength `other` that the opponents have to a set."""
        if other == strength and self.rules.equal_rank == "no":
            return 0
        if other > strength and other >= self.top:
            size = {"same": size, "one-fewer": max(1, size - 1), "single": 1}[self.rules.bomb_count]
        if size == 1:
            return self.unseen[other]
        copies = self.unseen[other] + (self.unseen_wilds if other <= self.top else 0)
        return expected_sets(copies, size, self.opponents, self.unseen_count) if copies >= size else 0

    def group_burden(self, strength: int, size: int) -> float:
        asset = self.unbeatable[min(size, 3)] * self.safety(strength, size)
        return 1 - asset - self.bot.per_strength * strength - 0.1 * (size > 1)

    def burden(self, cards: Sequence[Card]) -> float:
        """Of a hand, with its sequences taken out if that helps."""
        naturals = [card for card in cards if card not in self.wild]
        wilds = self.bot.wild_card * (len(cards) - len(naturals))
        burden = self.sets_burden(naturals)
        for run_of_cards in self.sequences(naturals):
            rest = without(naturals, run_of_cards)
            if (lighter := self.sets_burden(rest)) < burden:
                burden, naturals = lighter, rest
        if self.rules.finish_on_bomb == "scum":
            strengths = [self.strength[card] for card in cards]
            bombs = sum(strength >= self.top for strength in strengths)
            other_groups = len({strength for strength in strengths if strength < self.top})
            burden += self.bot.late_bomb * bombs / max(1, other_groups)
        return burden - wilds

    def sets_burden(self, cards: Sequence[Card]) -> float:
        groups = Counter(self.strength[card] for card in cards).items()
        for rank, size in groups - self.burdens.keys():
            # High cards may be worth more one at a time.
            self.burdens[rank, size] = min(self.group_burden(rank, size), size * self.group_burden(rank, 1))
        return sum(self.burdens[group] for group in groups)

    def sequences(self, cards: Sequence[Card]) -> list[list[Card]]:
        """Each run of three or more in a suit, at its full length."""
        runs = []
        for suit in "CDHS" if self.rules.sequences else "":
            held = {self.strength[card]: card for card in cards if card.suit == suit}
            for low in held:
                if low - 1 not in held and low + 1 in held and low + 2 in held:
                    end = next(strength for strength in range(low, self.top + 2) if strength not in held)
                    runs.append([held[strength] for strength in range(low, end)])
        return runs

    def can_run_out(self, cards: Sequence[Card]) -> bool:
        """Whether, from the lead, every group but the last should hold its trick."""
        naturals = [card for card in cards if card not in self.wild]
        for run_of_cards in self.sequences(naturals):
            naturals = without(naturals, run_of_cards)
        groups = Counter(self.strength[card] for card in naturals).items()
        # A bomb that may not be led is no help to a seat that has the lead already.
        stuck = not self.rules.lead_bomb and any(rank >= self.top for rank, _ in groups)
        return not stuck and sum(self.safety(rank, size) < self.bot.safe for rank, size in groups) <= 1

    def is_doomed(self, cards: Sequence[Card]) -> bool:
        """Whether a hand has only cards that it may not go out on."""
        return self.rules.finish_on_bomb == "scum" and all(
            self.strength[card] >= self.top or self.strength[card] == self.eight or card in self.wild for card in cards
        )


class BigTwoPlan:
    """In Big Two a card can belong to many plays, so the burden of a hand is that of the best way to split it up."""

    def __init__(self, view: View, bot: "Thrifty") -> None:
        self.view, self.bot, self.outlook = view, bot, Outlook(view, False, bot)
        self.hand = frozenset(view.hand)
        self.unseen = [(view.strength(card), view.rules.suits.index(card.suit)) for card in view.unseen]
        self.plays: dict[Card, list[tuple[frozenset[Card], float, bool]]] = {card: [] for card in view.hand}
        self.splits: dict[frozenset[Card], tuple[float, int]] = {}
        self.consider([play for play in view.leads if play.kind == "set"])
        fives = [play for play in view.leads if play.kind != "set"]
        fives.sort(key=lambda play: self.play_burden(play) + self.split(self.hand.difference(play.move.cards))[0])
        self.consider(fives[:MOST_FIVES])

    def consider(self, plays: Sequence[Effect]) -> None:
        self.splits = {frozenset(): (0.0, 0)}
        for play in plays:
            cards = frozenset(play.move.cards)
            self.plays[min(cards)].append((cards, self.play_burden(play), self.safety(play) < self.bot.safe))

    def safety(self, play: Effect) -> float:
        if play.kind != "set":
            room = sum((max(0, count - 4) / 9) ** 2 for count in self.outlook.opponents)
            return math.exp(-1.9 * FIVE_THREAT[play.kind] * room)
        if len(play.move.cards) == 1:
            return math.exp(-1.9 * sum(key > play.key for key in self.unseen))
        return self.outlook.safety(play.strength, len(play.move.cards))

    def play_burden(self, play: Effect) -> float:
        size = len(play.move.cards)
        asset = self.outlook.unbeatable[min(size, 3)] * self.safety(play)
        return 1 - asset - self.bot.per_strength * play.strength * (size < 5)

    def split(self, cards: frozenset[Card]) -> tuple[float, int]:
        """The least burden of these cards, and how many of the plays that give it are likely to be beaten."""
        if cards not in self.splits:
            ways = []
            for part, burden, is_loser in self.plays[min(cards)]:
                if part <= cards:
                    rest, losers = self.split(cards - part)
                    ways.append((burden + rest, is_loser + losers))
            self.splits[cards] = min(ways)
        return self.splits[cards]

    def burden(self, cards: Sequence[Card]) -> float:
        return self.split(frozenset(cards))[0]

    def cost(self, move: Move) -> float:
        view, opponents = self.view, self.outlook.opponents
        cost, losers = self.split(self.hand.difference(move.cards))
        if move.is_pass:
            return cost + self.bot.delay(view, opponents)
        if len(move.cards) == len(self.hand):
            return -math.inf
        play = view.effect(move)
        safety = self.safety(play)
        if safety >= self.bot.safe and losers <= 1:
            return cost - self.bot.way_out * (1 + safety)
        if view.table is None:
            cost += self.bot.leading_high * play.strength * (play.kind == "set")
            cost += self.bot.feeding * (1 - safety) * (len(move.cards) in opponents)
        else:
            cost += self.bot.too_early * safety * max(-1, min(cost, 3))
        return cost - self.bot.winning_the_lead * safety


class Thrifty(Bot):
    # A group that is sure to be beaten is a burden of 1. Most of the other weights were tuned by self-play.
    unbeatable_single = Parameter(2.75, 0, 5)  # What comes off that burden if nobody can beat the group.
    unbeatable_pair = Parameter(1.6, 0, 5)
    unbeatable_more = Parameter(0.9, 0, 5)
    per_strength = Parameter(0.065, 0, 0.3)  # And what comes off for each rank above the lowest.
    wild_card = Parameter(2.5, 0, 5)  # The worth of a wild card in hand.
    passing = Parameter(1.2, -1, 4)
    hurry = Parameter(2.15, 0, 6)  # Added to a pass when an opponent has one card, half of it for two, and so on.
    winning_the_lead = Parameter(0.9, 0, 3)
    too_early = Parameter(1.1, 0, 3)  # Spending a winner while the rest of the hand is still a burden.
    leading_high = Parameter(0.145, -0.2, 0.5)  # For each rank above the lowest.
    feeding = Parameter(0.5, 0, 3)  # Leading just as many cards as an opponent has left.
    safe = Parameter(0.58, 0, 1)  # The chance of holding the trick on which a plan to go out may rest.
    sequence_safety = Parameter(0.8, 0, 1)
    way_out = Parameter(5.0, 0, 10)
    late_bomb = Parameter(4.0, 0, 10)  # Holding a bomb that may not be the last play, shared among the other groups.

    def play(self, view: View) -> Move:
        if view.rules.plays == "big-two":
            return min(view.legal_moves, key=BigTwoPlan(view, self).cost)
        return self.cheapest(view, view.legal_moves)

    def interject(self, view: View) -> Move | None:
        move = self.cheapest(view, [*view.legal_moves, PASS])
        return None if move.is_pass else move

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        outlook = BigTwoPlan(view, self) if view.rules.plays == "big-two" else Outlook(view, False, self)
        hand = list(view.hand)
        for _ in range(count // 2):
            hand = self.lightest(outlook, hand, 2)
        return without(view.hand, self.lightest(outlook, hand, count % 2))

    def lightest(self, outlook: Outlook | BigTwoPlan, hand: Sequence[Card], count: int) -> list[Card]:
        """The best hand that is left without `count` of its low cards."""
        return min((without(hand, gift) for gift in combinations(hand[:7], count)), key=outlook.burden)

    def cheapest(self, view: View, moves: Sequence[Move]) -> Move:
        outlooks = [Outlook(view, view.reversed, self)]
        if view.rules.revolution != "no":
            outlooks.append(Outlook(view, not view.reversed, self))
        # Many wild cards make thousands of moves. Those that spend the fewest are enough.
        if len(moves) > 100:
            moves = sorted(moves, key=lambda move: sum(map(bool, move.stands_for)))[:100]
        return min(moves, key=lambda move: self.cost(view, outlooks, move))

    def delay(self, view: View, opponents: Sequence[int]) -> float:
        """What a pass costs."""
        return -self.winning_the_lead if view.last_player == view.seat else self.passing + self.hurry / min(opponents)

    def cost(self, view: View, outlooks: Sequence[Outlook], move: Move) -> float:
        now = outlooks[0]
        if move.is_pass:
            return now.burden(view.hand) + self.delay(view, now.opponents) + DEMOTION * now.is_doomed(view.hand)
        effect, rest, size = view.effect(move), without(view.hand, move.cards), len(move.cards)
        if not rest:
            return 2 * DEMOTION if effect.demotes else -math.inf
        after = outlooks[effect.reverses]
        if effect.clears or effect.is_sequence:
            safety = 1 if effect.clears else self.sequence_safety
        else:
            safety = now.safety(effect.strength, size)
        cost = after.burden(rest) + DEMOTION * after.is_doomed(rest)
        if safety >= self.safe and after.can_run_out(rest):
            return cost - self.way_out * (1 + safety)
        if view.table is None:
            cost += self.leading_high * effect.strength + self.feeding * (1 - safety) * (size in now.opponents)
        elif not effect.clears:
            cost += self.too_early * safety * max(-1, min(cost, 3))
        return cost - self.winning_the_lead * safety


if __name__ == "__main__":
    run(Thrifty())
