"""Views as arrays and actions as moves, the same in training and on the ladder.

A released version never changes, since trained policies depend on every position in it.
"""

import contextlib
import operator
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import SupportsIndex, TypedDict

import numpy as np
from numpy.typing import NDArray

from arena_sdk.president import (
    SUITS,
    Card,
    Cleared,
    DealStarted,
    IllegalMoveError,
    Move,
    Passed,
    Played,
    PresidentError,
    Rules,
    Skipped,
    View,
)
from arena_sdk.president.cards import as_cards
from arena_sdk.president.moves import as_move
from arena_sdk.president.rules import as_rules
from arena_sdk.rl.actions import Actions

_VERSIONS = (1,)
KINDS = ("turn", "offer", "exchange")


class Observation(TypedDict):
    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]


class Encoding:
    """The encoding for a rule set or a preset's name. Raises `RulesError` for sequences or wild cards."""

    def __init__(self, rules: Rules | str = "classic", *, version: int = 1) -> None:
        if version not in _VERSIONS:
            raise PresidentError(f"This SDK has no encoding version {version!r}: it has {list(_VERSIONS)}.")
        self.version = version
        self.rules = rules = as_rules(rules)
        self._actions = actions = Actions(rules)
        self.actions: tuple[str, ...] = actions.names
        """Each action's name, such as `pass`, `5 5` or `give 3C`."""
        self._card_at = {card: index for index, card in enumerate(actions.cards)}
        self._rank_at = {card: index for index, rank in enumerate(actions.ranks) for card in rank}
        self.action_ranks: NDArray[np.int8] = np.zeros((len(actions.names), len(actions.ranks)), dtype=np.int8)
        """For each action, how many cards of each rank it takes from the hand."""
        for action, (rank, count) in enumerate(actions.spent, start=1):
            self.action_ranks[action, rank] = count
        self.size = 0
        """The length of an observation."""
        sections, scales = {}, []
        for name, most in self._layout().items():
            sections[name] = slice(self.size, self.size + len(most))
            self.size += len(most)
            scales += most
        self.sections: Mapping[str, slice] = MappingProxyType(sections)
        """Where each part of an observation is."""
        self._most = np.array(scales, dtype=np.float32)

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (self.rules, self.version)

    def _layout(self) -> dict[str, list[int]]:
        """For each section, the largest value of each of its numbers, by which it is divided."""
        deck, seats = self.rules.deck(), self.rules.players
        cards = [deck.count(card) for card in self._actions.cards]
        ranks = [sum(map(deck.count, rank)) for rank in self._actions.ranks]
        share = -(-len(deck) // seats)
        return {
            **dict.fromkeys(("hand", "unseen", "given", "received"), cards),
            **dict.fromkeys(("hand_ranks", "unseen_ranks", "trick_ranks"), ranks),
            "played_ranks": ranks * seats,
            "table": [1] * self._actions.first_give,
            "kind": [1] * len(KINDS),
            "to_give": [share],
            "reversed": [1],
            "locked_suits": [1] * len(SUITS),
            "counts": [2 * share] * seats,
            **dict.fromkeys(("last_player", "passed", "locked_out"), [1] * seats),
            **dict.fromkeys(("places", "last_places"), [seats] * seats),
        }

    def encode(self, view: View, *, give: int = 0, chosen: Sequence[Card] = ()) -> Observation:
        """A decision. In an exchange, `give` cards are due in all, and `chosen` have been picked so far."""
        hand, chosen = list(view.hand), as_cards(chosen)
        for card in chosen:
            hand.remove(card)
        numbers = self._numbers(view, hand, chosen)
        numbers[self.sections["kind"].start + KINDS.index(view.kind)] = 1
        numbers[self.sections["to_give"].start] = give - len(chosen)
        mask = np.zeros(len(self.actions), dtype=np.int8)
        if view.kind == "exchange":
            mask[[self._actions.of_gift(card) for card in hand]] = 1
        else:
            mask[[self._actions.of_move(move) for move in view.legal_moves]] = 1
            mask[0] |= view.kind == "offer"
        return self._scaled(numbers, mask)

    def encode_waiting(self, view: View) -> Observation:
        """What a seat knows while it has no decision to make. No action is allowed."""
        return self._scaled(self._numbers(view, view.hand, ()), np.zeros(len(self.actions), dtype=np.int8))

    def action(self, choice: Move | str | Card | None) -> int:
        """The action for a legal move or its text, for giving a card, or with None for declining an offer."""
        if isinstance(choice, Card):
            return self._actions.of_gift(choice)
        return 0 if choice is None else self._actions.of_move(as_move(choice))

    def move(self, view: View, action: SupportsIndex) -> Move | None:
        """The move for an action at a turn or an offer, or None to decline. Raises `IllegalMoveError`."""
        choices = (*view.legal_moves, None) if view.kind == "offer" else view.legal_moves
        moves = {self.action(move): move for move in choices}
        return moves[self._allowed(action, moves)]

    def card(self, view: View, action: SupportsIndex, chosen: Sequence[Card] = ()) -> Card:
        """The card for an action in an exchange. Raises `IllegalMoveError`."""
        chosen = as_cards(chosen)
        cards = {self._actions.of_gift(card): card for card in view.hand if view.hand.count(card) > chosen.count(card)}
        return cards[self._allowed(action, cards)]

    def _allowed(self, action: SupportsIndex, allowed: Iterable[int]) -> int:
        with contextlib.suppress(TypeError):
            if (number := operator.index(action)) in allowed:
                return number
        raise self._refusal(repr(action), allowed)

    def _refusal(self, action: str, allowed: Iterable[int]) -> IllegalMoveError:
        names = ", ".join(f"{each} ({self.actions[each]})" for each in allowed)
        return IllegalMoveError(f"action {action} is not allowed by the action mask; choose from {names}")

    def _scaled(self, numbers: list[int], mask: NDArray[np.int8]) -> Observation:
        return {"observation": np.array(numbers, dtype=np.float32) / self._most, "action_mask": mask}

    def _numbers(self, view: View, hand: Sequence[Card], chosen: Sequence[Card]) -> list[int]:
        numbers = [0] * self.size
        at = {name: section.start for name, section in self.sections.items()}
        seats = self.rules.players
        # Seats count clockwise from this one, so that one policy can sit anywhere.
        offset = [(seat - view.seat) % seats for seat in range(seats)]
        trick, passed = _trick_so_far(view)
        by_card = {"hand": hand, "unseen": view.unseen, "given": (*view.given, *chosen), "received": view.received}
        ones = [at[name] + self._card_at[card] for name, cards in by_card.items() for card in cards]
        by_rank = {"hand_ranks": hand, "unseen_ranks": view.unseen, "trick_ranks": trick}
        ones += [at[name] + self._rank_at[card] for name, cards in by_rank.items() for card in cards]
        for event in view.history:
            if type(event) is Played:
                row = at["played_ranks"] + offset[event.seat] * len(self._actions.ranks)
                ones += [row + self._rank_at[card] for card in event.move.cards]
        ones.append(at["table"] + self.action(view.table))
        ones += [at["locked_suits"] + SUITS.index(suit) for suit in view.locked_suits]
        last_player = () if view.last_player is None else (view.last_player,)
        by_seat = {"last_player": last_player, "passed": passed, "locked_out": view.locked_out}
        ones += [at[name] + offset[seat] for name, marked in by_seat.items() for seat in marked]
        for index in ones:
            numbers[index] += 1
        numbers[at["reversed"]] = view.reversed
        start = view.history[0]
        assert isinstance(start, DealStarted)
        for seat, (count, place) in enumerate(zip(view.counts, view.places, strict=True)):
            numbers[at["counts"] + offset[seat]] = count
            numbers[at["places"] + offset[seat]] = 0 if place is None else place + 1
            numbers[at["last_places"] + offset[seat]] = start.places[seat] + 1 if start.places else 0
        return numbers


def _trick_so_far(view: View) -> tuple[list[Card], tuple[int, ...]]:
    """The cards in this trick, and the seats that have passed or been skipped since its last play."""
    cards: list[Card] = []
    passed = set()
    for event in reversed(view.history):
        if type(event) is Cleared:
            break
        if type(event) is Played:
            cards += event.move.cards
        elif not cards and isinstance(event, Passed | Skipped):
            passed.add(event.seat)
    return cards, tuple(passed)


def _restore(rules: Rules, version: int) -> Encoding:
    return Encoding(rules, version=version)
