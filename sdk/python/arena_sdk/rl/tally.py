"""The encoding again, for many legs at once.

`Encoding.encode` reads a deal's whole history for each decision. A `Tally` keeps running counts instead, for all the
seats together, and numpy picks out what the deciding seat may see. The tests hold the two equal.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from arena_sdk.president import (
    SUITS,
    Card,
    Cleared,
    Decision,
    Event,
    Leg,
    Passed,
    Played,
    PlayStarted,
    Revolution,
    Skipped,
    WentOut,
)
from arena_sdk.president.rulebook import rulebook_for
from arena_sdk.president.trick import FollowedTrick
from arena_sdk.rl.encoding import KINDS, Encoding, Observation

_PRIVATE = ("hand", "hand_ranks", "given", "received")
_BY_SEAT = ("played_ranks", "counts", "last_player", "passed", "locked_out", "places", "last_places")
_KIND_COUNTS = {kind: bytearray(kind == each for each in KINDS) for kind in (*KINDS, None)}


class Layout:
    """Where a tally keeps each count.

    It has the encoding's sections, except that seats count from 0, the private ones are there once for each seat, and
    `unseen` takes in every hand. The action mask comes last.
    """

    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding
        seats = encoding.rules.players
        self.spans: dict[str, slice] = {}
        picks, size = [], 0
        for name, section in encoding.sections.items():
            length = section.stop - section.start
            self.spans[name] = slice(size, size + length * (seats if name in _PRIVATE else 1))
            if name in _PRIVATE:
                picks.append(size + np.arange(seats * length).reshape(seats, length))
            else:
                turn = length // seats if name in _BY_SEAT else 0
                picks.append(size + np.array([np.roll(np.arange(length), -turn * seat) for seat in range(seats)]))
            size = self.spans[name].stop
        self.at: dict[str, int] = {name: span.start for name, span in self.spans.items()} | {"mask": size}
        self.size = size + len(encoding.actions)
        self._picks = np.hstack(picks)

    def observe(self, tallies: Sequence["Tally"]) -> Observation:
        """The decision that each tally was last brought up to, with one row for each."""
        counts = np.frombuffer(b"".join([tally.counts for tally in tallies]), np.uint8)
        picks = self._picks[[tally.seat for tally in tallies]]
        picks += np.arange(0, len(counts), self.size)[:, None]
        numbers, sections = counts.take(picks), self.encoding.sections
        numbers[:, sections["unseen"]] -= numbers[:, sections["hand"]]
        numbers[:, sections["unseen_ranks"]] -= numbers[:, sections["hand_ranks"]]
        masks = counts.reshape(-1, self.size)[:, self.at["mask"] :]
        return {
            "observation": np.divide(numbers, self.encoding._most, dtype=np.float32),
            "action_mask": masks.astype(np.int8),
        }


class Tally:
    """The counts of one leg's current deal."""

    def __init__(self, layout: Layout, leg: Leg) -> None:
        self.counts = bytearray(layout.size)
        self.seat = 0
        self._leg = leg
        self._at, self._spans = layout.at, layout.spans
        self._encoding = encoding = layout.encoding
        self._cards, self._ranks = len(encoding._actions.cards), len(encoding._actions.ranks)
        self._no_seats, self._no_actions = bytearray(leg.rules.players), bytearray(len(encoding.actions))
        self._table = layout.at["table"]
        self._trick: FollowedTrick | None = None

    def at_play(self, seat: int, kind: str | None, actions: Iterable[int]) -> None:
        """Catch up with a leg in which `seat` has a turn or an offer, or with None, that is over."""
        self._follow(self._leg.take_events(None))
        self._ask(seat, kind, actions)

    def at_exchange(self, decision: Decision, chosen: Sequence[Card], actions: Iterable[int]) -> None:
        """Catch up with a leg in which a seat is giving cards back, and has picked `chosen` so far."""
        self._start([self._leg.hand(seat) for seat in range(self._leg.rules.players)])
        for card in chosen:
            self._take(decision.seat, [card])
        self._note_gift("given", decision.seat, chosen)
        self.counts[self._at["to_give"]] = decision.give - len(chosen)
        self._ask(decision.seat, "exchange", actions)

    def _ask(self, seat: int, kind: str | None, actions: Iterable[int]) -> None:
        counts, mask = self.counts, self._at["mask"]
        self.seat = seat
        counts[self._spans["kind"]] = _KIND_COUNTS[kind]
        counts[mask:] = self._no_actions
        for action in actions:
            counts[mask + action] = 1

    def _start(self, hands: Sequence[Sequence[Card]]) -> None:
        at, log = self._at, self._leg.deals[-1]
        card_at, rank_at = self._encoding._card_at, self._encoding._rank_at
        counts = self.counts = bytearray(len(self.counts))
        unseen, unseen_ranks = at["unseen"], at["unseen_ranks"]
        for seat, cards in enumerate(hands):
            hand, hand_ranks = at["hand"] + seat * self._cards, at["hand_ranks"] + seat * self._ranks
            for card in cards:
                index, rank = card_at[card], rank_at[card]
                counts[hand + index] += 1
                counts[unseen + index] += 1
                counts[hand_ranks + rank] += 1
                counts[unseen_ranks + rank] += 1
            counts[at["counts"] + seat] = len(cards)
        for seat, place in enumerate(log.places):
            counts[at["last_places"] + seat] = place + 1
        for gift in log.exchange:
            self._note_gift("given", gift.giver, gift.cards)
            self._note_gift("received", gift.receiver, gift.cards)
        self._set_table(0)
        if self._leg.rules.suit_lock:
            self._trick = FollowedTrick(rulebook_for(self._leg.rules), [len(hand) for hand in hands])

    def _follow(self, events: list[Event]) -> None:
        if PlayStarted in map(type, events):
            self._start(self._leg.deals[-1].hands)
            events = events[max(index for index, event in enumerate(events) if type(event) is PlayStarted) + 1 :]
        at, counts = self._at, self.counts
        for event in events:
            if type(event) is Passed:
                counts[at["passed"] + event.seat] = 1
                counts[at["locked_out"] + event.seat] = self._leg.rules.pass_locks
            elif type(event) is Played:
                self._play(event)
            elif type(event) is Cleared:
                self._set_table(0)
                counts[self._spans["trick_ranks"]] = bytearray(self._ranks)
                counts[self._spans["locked_out"]] = self._no_seats
            elif type(event) is Skipped:
                counts[at["passed"] + event.seat] = 1
            elif type(event) is WentOut:
                counts[at["places"] + event.seat] = event.place + 1
            elif type(event) is Revolution:
                counts[at["reversed"]] = event.reversed
        if self._trick:
            self._follow_lock(self._trick, events)

    def _follow_lock(self, trick: FollowedTrick, events: list[Event]) -> None:
        """No event tells of a suit lock, so the rules are asked."""
        for event in events:
            trick.follow(event)
        self.counts[self._spans["locked_suits"]] = [suit in trick.locked_suits for suit in SUITS]

    def _play(self, event: Played) -> None:
        at, counts, seat, cards = self._at, self.counts, event.seat, event.move.cards
        rank, size = self._take(seat, cards), len(cards)
        counts[at["trick_ranks"] + rank] += size
        counts[at["played_ranks"] + seat * self._ranks + rank] += size
        counts[at["counts"] + seat] -= size
        self._set_table(self._encoding._actions.of_move(event.move))
        counts[at["last_player"] + seat] = 1

    def _take(self, seat: int, cards: Sequence[Card]) -> int:
        """Take a set from a hand, and return its rank."""
        at, counts, rank = self._at, self.counts, self._encoding._rank_at[cards[0]]
        hand, unseen, card_at = at["hand"] + seat * self._cards, at["unseen"], self._encoding._card_at
        for card in cards:
            counts[hand + card_at[card]] -= 1
            counts[unseen + card_at[card]] -= 1
        counts[at["hand_ranks"] + seat * self._ranks + rank] -= len(cards)
        counts[at["unseen_ranks"] + rank] -= len(cards)
        return rank

    def _set_table(self, action: int) -> None:
        counts = self.counts
        counts[self._table] = 0
        self._table = self._at["table"] + action
        counts[self._table] = 1
        counts[self._spans["last_player"]] = counts[self._spans["passed"]] = self._no_seats

    def _note_gift(self, section: str, seat: int, cards: Iterable[Card]) -> None:
        for card in cards:
            self.counts[self._at[section] + seat * self._cards + self._encoding._card_at[card]] += 1
