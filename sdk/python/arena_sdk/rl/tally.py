"""What an observation holds, and how it is counted. Every environment and `PolicyBot` count with this.

A released version never changes, since trained policies depend on every position in it.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict, get_args

import numpy as np
from numpy.typing import NDArray

from arena_sdk.president import SUITS, Card, Cleared, DealStarted, Event, Passed, Played, Rules, Skipped
from arena_sdk.president.plays.play import Kind
from arena_sdk.president.rulebook import rulebook_for
from arena_sdk.president.trick import FollowedTrick
from arena_sdk.rl.actions import actions_for

KINDS = ("turn", "offer", "exchange")
_PLAY_KINDS = get_args(Kind)
_BY_SEAT = ("played_ranks", "counts", "last_player", "passed", "locked_out", "places", "last_places")


class Observation(TypedDict):
    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]


class Row(NamedTuple):
    """One decision. Its counts have seats from 0, and are not yet scaled."""

    seat: int
    counts: bytearray
    actions: Iterable[int]


class Layout:
    """Where an observation has each count, and by what it is divided."""

    def __init__(self, rules: Rules, version: int) -> None:
        self.rules, self.version = rules, version
        self.actions = actions_for(rules, version)
        self.card_at = {card: index for index, card in enumerate(self.actions.cards)}
        self.rank_at = {card: index for index, rank in enumerate(self.actions.ranks) for card in rank}
        self.sections: dict[str, slice] = {}
        most: list[int] = []
        for name, largest in self._largest().items():
            self.sections[name] = slice(len(most), len(most) + len(largest))
            most += largest
        self.at: dict[str, int] = {name: section.start for name, section in self.sections.items()}
        self.most = np.array(most, dtype=np.float32)
        self.before_a_deal = bytearray(len(most))
        for name in ("unseen", "unseen_ranks"):
            self.before_a_deal[self.sections[name]] = most[self.sections[name]]
        # Seats count clockwise from the one that decides, so that one policy can sit anywhere.
        self._picks = np.tile(np.arange(len(most)), (rules.players, 1))
        for seat, picks in enumerate(self._picks):
            for section in map(self.sections.__getitem__, _BY_SEAT):
                picks[section] = np.roll(picks[section], -seat * len(picks[section]) // rules.players)

    def __reduce__(self) -> tuple[object, ...]:
        return Layout, (self.rules, self.version)

    def _largest(self) -> dict[str, list[int]]:
        deck, seats, actions = self.rules.deck(), self.rules.players, self.actions
        cards = [deck.count(card) for card in actions.cards]
        ranks = [sum(map(deck.count, rank)) for rank in actions.ranks]
        share = -(-len(deck) // seats)
        table = {
            "table_kind": [1] * len(_PLAY_KINDS),
            "table_cards": cards,
            "table_ranks": [1] * len(ranks),
            "table_size": [max(len(move.cards) for move in actions.moves)],
            "table_suits": [1] * len(SUITS),
        }
        return {
            **dict.fromkeys(("hand", "unseen", "given", "received"), cards),
            **dict.fromkeys(("hand_ranks", "unseen_ranks", "trick_ranks"), ranks),
            "played_ranks": ranks * seats,
            **({"table": [1] * actions.first_give} if self.version == 1 else table),
            "kind": [1] * len(KINDS),
            "to_give": [share],
            "reversed": [1],
            "locked_suits": [1] * len(SUITS),
            "counts": [2 * share] * seats,
            **dict.fromkeys(("last_player", "passed", "locked_out"), [1] * seats),
            **dict.fromkeys(("places", "last_places"), [seats] * seats),
        }

    def observe(self, rows: Sequence[Row]) -> Observation:
        counts = np.frombuffer(b"".join([row.counts for row in rows]), np.uint8)
        picks = self._picks[[row.seat for row in rows]] + np.arange(0, len(counts), len(self.most))[:, None]
        width = len(self.actions.names)
        masks = np.zeros((len(rows), width), np.int8)
        masks.put([nth * width + action for nth, row in enumerate(rows) for action in row.actions], 1)
        return {"observation": np.divide(counts.take(picks), self.most, dtype=np.float32), "action_mask": masks}


class Tally:
    """Running counts of what every seat has seen of the current deal."""

    def __init__(self, layout: Layout, rules: Rules) -> None:
        self._layout = layout
        self._counts = layout.before_a_deal[:]
        self._trick = FollowedTrick(rulebook_for(rules), [])
        self._no_seats, self._no_ranks = bytes(layout.rules.players), bytes(len(layout.actions.ranks))

    def follow(self, events: Iterable[Event]) -> None:
        at, sections = self._layout.at, self._layout.sections
        for event in events:
            self._trick.follow(event)
            if type(event) is Passed or type(event) is Skipped:
                self._counts[at["passed"] + event.seat] = 1
            elif type(event) is Played:
                self._note_play(event)
            elif type(event) is Cleared:
                self._counts[sections["trick_ranks"]] = self._no_ranks
                self._counts[sections["passed"]] = self._no_seats
            elif type(event) is DealStarted:
                self._trick = FollowedTrick(self._trick._book, list(event.counts), later_deal=bool(event.places))
                self._counts = self._layout.before_a_deal[:]
                for seat, place in enumerate(event.places):
                    self._counts[at["last_places"] + seat] = place + 1

    def leave_out(self, cards: Iterable[Card]) -> None:
        """Count cards as played before the deal's events begin, as in a position that was set up for a test."""
        self._see(self._counts, cards)

    def row(
        self,
        seat: int,
        kind: str | None,
        actions: Iterable[int],
        hand: Sequence[Card],
        given: Iterable[Card],
        received: Iterable[Card],
        give: int = 0,
        chosen: Sequence[Card] = (),
    ) -> Row:
        """What a seat knows now. In an exchange, `give` cards are due in all, and `chosen` of `hand` are picked."""
        counts, layout = self._counts[:], self._layout
        at, card_at, rank_at = layout.at, layout.card_at, layout.rank_at
        self._see(counts, hand)
        by_card, by_rank = at["hand"], at["hand_ranks"]
        for cards, change in (hand, 1), (chosen, -1):
            for card in cards:
                counts[by_card + card_at[card]] += change
                counts[by_rank + rank_at[card]] += change
        for section, exchanged in ("given", given), ("given", chosen), ("received", received):
            for card in exchanged:
                counts[at[section] + card_at[card]] += 1
        if kind:
            counts[at["kind"] + KINDS.index(kind)] = 1
        counts[at["to_give"]] = max(0, give - len(chosen))
        self._count_the_seats(counts)
        self._count_the_table(counts)
        return Row(seat, counts, actions)

    def _see(self, counts: bytearray, cards: Iterable[Card]) -> None:
        layout = self._layout
        by_card, by_rank, card_at, rank_at = (
            layout.at["unseen"],
            layout.at["unseen_ranks"],
            layout.card_at,
            layout.rank_at,
        )
        for card in cards:
            counts[by_card + card_at[card]] -= 1
            counts[by_rank + rank_at[card]] -= 1

    def _note_play(self, event: Played) -> None:
        counts, at = self._counts, self._layout.at
        self._see(counts, event.move.cards)
        counts[self._layout.sections["passed"]] = self._no_seats
        for rank in map(self._layout.rank_at.__getitem__, event.move.cards):
            counts[at["trick_ranks"] + rank] += 1
            counts[at["played_ranks"] + event.seat * len(self._no_ranks) + rank] += 1

    def _count_the_seats(self, counts: bytearray) -> None:
        at, trick = self._layout.at, self._trick
        counts[self._layout.sections["counts"]] = trick.counts
        if trick.last_player is not None:
            counts[at["last_player"] + trick.last_player] = 1
        for seat in trick.locked_out if trick.rules.pass_locks else ():
            counts[at["locked_out"] + seat] = 1
        for seat, place in enumerate(trick.places) if 0 in trick.counts else ():
            counts[at["places"] + seat] = 0 if place is None else place + 1

    def _count_the_table(self, counts: bytearray) -> None:
        layout, at, table, pile = self._layout, self._layout.at, self._trick.table, self._trick._target.pile
        counts[at["reversed"]] = pile.reversed
        ones = [at["locked_suits"] + SUITS.index(suit) for suit in self._trick.locked_suits]
        if layout.version == 1:
            ones.append(at["table"] + (layout.actions.of_move(table) if table else 0))
        elif table:
            counts[at["table_size"]] = pile.size
            ones += [at["table_cards"] + layout.card_at[card] for card in table.cards]
            ones += [at["table_ranks"] + rank for rank in pile.ranks]
            ones += [at["table_suits"] + SUITS.index(suit) for suit in pile.suits]
            ones += [at["table_kind"] + _PLAY_KINDS.index(pile.kind)] if pile.kind else []
        for index in ones:
            counts[index] += 1
