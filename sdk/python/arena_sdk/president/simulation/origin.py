"""What came before a simulated deal, from which the deal gives each seat a history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from arena_sdk.president.cards import Card
from arena_sdk.president.events import CardsGiven, DealStarted, Event, Played, PlayStarted
from arena_sdk.president.trick import Trick


class KnownPast(NamedTuple):
    """The leg as one seat knew it when the simulation began."""

    history: tuple[Event, ...]
    """It begins with that seat's `DealStarted`."""
    deals: int
    scores: tuple[int, ...]
    past_deals: tuple[tuple[Event, ...], ...]
    played_before: tuple[Card, ...]
    unplayed: int
    """The packed cards that had not been played."""
    random: Random


class Origin:
    """Where a simulated deal began. Its copies share this."""

    __slots__ = ("bound_lead", "hands", "offer", "past", "trick")

    def __init__(
        self, trick: Trick, hands: list[int], offer: bool, past: KnownPast | None = None, bound_lead: bool = False
    ) -> None:
        self.trick, self.hands, self.offer = trick, hands, offer
        self.past = past
        """None for a deal that was made from hands alone, until a view of it is wanted."""
        self.bound_lead = bound_lead
        """Whether such a deal's leader must play the `first_lead` card."""

    def known_past(self) -> KnownPast:
        """A deal that was made from hands alone is a leg of its own, in which the other cards have been played."""
        if self.past is None:
            book, leader, seats = self.trick._book, self.trick.to_move, tuple(range(len(self.hands)))
            start = DealStarted(
                0, 0, seats, seats[leader - 1], self.trick.counts, (), book.ranking.unpack(self.hands[0])
            )
            history: tuple[Event, ...] = (start, *[PlayStarted(leader)] * self.bound_lead)
            played = book.ranking.unpack(book.deck - sum(self.hands))
            self.past = KnownPast(history, 1, (0,) * len(seats), (), played, sum(self.hands), Random(0))
        return self.past


def as_seen_by(history: Sequence[Event], player: int, held: Sequence[Card] | None = None) -> tuple[Event, ...]:
    """One seat's history of a deal as another player would know it, less what only that player saw.

    `held` is that player's hand at the end of the history, if it is known.
    """
    start = history[0]
    assert type(start) is DealStarted
    seat = start.players.index(player)
    if seat == start.seat:
        return tuple(history)
    events, dealt = [], Counter(held)
    for event in history[1:]:
        if type(event) is CardsGiven:
            if seat not in (event.giver, event.receiver):
                event = replace(event, cards=())
            dealt.update(event.cards * (event.giver == seat))
            dealt.subtract(event.cards * (event.receiver == seat))
        elif type(event) is Played and event.seat == seat:
            dealt.update(event.move.cards)
        events.append(event)
    return (replace(start, seat=seat, hand=() if held is None else tuple(dealt.elements())), *events)
