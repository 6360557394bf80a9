"""What a seat can deduce for certain about the hands that it cannot see. A pass proves nothing."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from arena_sdk.president.cards import ALL_CARDS, Card
from arena_sdk.president.events import CardsGiven, Cleared, DealStarted, Event, Played, PlayStarted, Revolution
from arena_sdk.president.rules import Rules, lead_card, ranking_of


class Split(NamedTuple):
    """After a forced exchange, of two seats' cards together, one has the `size` best and the other the worst."""

    high: int
    low: int
    size: int


class Knowledge:
    """By seat: the cards that it has played, those that it must still hold, and what its other cards can be."""

    def __init__(self, rules: Rules, start: DealStarted, history: Sequence[Event]) -> None:
        self._rules = rules
        self._ranking = ranking_of(rules)
        seats = range(rules.players)
        self.played: list[list[Card]] = [[] for _ in seats]
        self.held: list[Counter[Card]] = [Counter() for _ in seats]
        self.possible = [set(ALL_CARDS) for _ in seats]
        self.splits: list[Split] = []
        gifts = [event for event in history if type(event) is CardsGiven]
        for index in range(0, len(gifts), 2):
            self._learn_from_exchange(start, *gifts[index : index + 2])
        for event in history:
            if type(event) is PlayStarted:
                self._learn_from_leader(start, event.leader)
        self._learn_from_plays(history)

    def _learn_from_exchange(self, start: DealStarted, gift: CardsGiven, back: CardsGiven | None = None) -> None:
        rules, upper, lower = self._rules, gift.receiver, gift.giver
        if start.seat in (upper, lower) and not gift.cards:
            return  # In a simulated deal, a seat's own exchange may be unknown.
        if start.seat == upper:
            self.held[lower].update(back.cards if back else ())
            self._bound(lower, gift.cards, kept_better=rules.communism)
        elif start.seat == lower and back:
            self.held[upper] = Counter(gift.cards) - Counter(() if rules.communism else back.cards)
            if rules.communism or rules.exchange_return == "lowest":
                self._bound(upper, back.cards, kept_better=not rules.communism)
        elif rules.exchange_return == "lowest":
            self.splits.append(Split(upper, lower, gift.count))
        elif rules.communism and min(start.counts[upper], start.counts[lower]) >= 2 * gift.count:
            self.splits.append(Split(lower, upper, gift.count))

    def _bound(self, seat: int, gave: Sequence[Card], *, kept_better: bool) -> None:
        """The seat had to give its worst cards, or else its best."""
        unit = self._ranking.unit
        units = [unit[card] for card in gave]
        self.possible[seat] &= {
            card for card in ALL_CARDS if (unit[card] >= max(units) if kept_better else unit[card] <= min(units))
        }

    def _learn_from_leader(self, start: DealStarted, leader: int) -> None:
        if card := lead_card(self._rules, later_deal=bool(start.places)):
            self.held[leader] |= Counter([card])
            seat = start.dealer
            while (seat := (seat + 1) % self._rules.players) != leader:
                self.possible[seat].discard(card)

    def _learn_from_plays(self, history: Sequence[Event]) -> None:
        leading, reversed = True, False
        for event in history:
            if type(event) is Played:
                self.played[event.seat] += event.move.cards
                if leading and not self._rules.lead_bomb:
                    self._learn_from_lead(event, reversed)
                leading = False
            elif type(event) is Cleared:
                leading = True
            elif type(event) is Revolution:
                reversed = event.reversed
        for held, played in zip(self.held, self.played, strict=True):
            held -= Counter(played)

    def _learn_from_lead(self, lead: Played, reversed: bool) -> None:
        """A seat that leads a bomb under `lead_bomb = false` holds nothing else."""
        bombs = {card for card, rank in self._ranking.rank_of.items() if self._ranking.tier(rank, reversed)}
        move = lead.move
        symbols = {meaning[:1] or card.rank for card, meaning in zip(move.cards, move.stands_for, strict=True)}
        if len(symbols) == 1 and bombs.issuperset(move.cards):
            self.possible[lead.seat] &= bombs
