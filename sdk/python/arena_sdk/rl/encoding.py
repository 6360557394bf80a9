"""Views as arrays and actions as moves, the same in training and on the ladder."""

import contextlib
import operator
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena_sdk.president import Card, IllegalMoveError, Move, PresidentError, Rules, View
from arena_sdk.president.cards import as_cards
from arena_sdk.president.moves import as_move
from arena_sdk.president.rules import as_rules
from arena_sdk.rl.actions import beyond_version_1
from arena_sdk.rl.tally import Layout, Tally
from arena_sdk.rl.tally import Observation as Observation

_VERSIONS = (1, 2)


class Encoding:
    """The encoding for a rule set or a preset's name. By default, it is the first version that covers the rules."""

    def __init__(self, rules: Rules | str = "classic", *, version: int | None = None) -> None:
        self.rules = rules = as_rules(rules)
        if version is None:
            version = 2 if beyond_version_1(rules) else 1
        if version not in _VERSIONS:
            raise PresidentError(f"This SDK has no encoding version {version!r}: it has {list(_VERSIONS)}.")
        self.version = version
        self._layout = layout = Layout(rules, version)
        self._actions = actions = layout.actions
        self.actions: tuple[str, ...] = actions.names
        """Each action's name, such as `pass`, `5 5` or `give 3C`."""
        self.action_ranks: NDArray[np.int8] = np.zeros((len(actions.names), len(actions.ranks)), dtype=np.int8)
        """For each action, how many cards of each rank it takes from the hand."""
        spent = enumerate([*(move.cards for move in actions.moves), *zip(actions.cards)])
        cells = [action * len(actions.ranks) + layout.rank_at[card] for action, cards in spent for card in cards]
        np.add.at(self.action_ranks.reshape(-1), cells, 1)
        self.size = len(layout.most)
        """The length of an observation."""
        self.sections: Mapping[str, slice] = MappingProxyType(layout.sections)
        """Where each part of an observation is."""

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (self.rules, self.version)

    def encode(self, view: View, *, give: int = 0, chosen: Sequence[Card] = ()) -> Observation:
        """A decision. In an exchange, `give` cards are due in all, and `chosen` have been picked so far."""
        chosen = as_cards(chosen)
        actions = self._actions.gifts(view.hand, chosen) if view.kind == "exchange" else self._moves(view)
        return self._observe(view, view.kind, actions, give, chosen)

    def encode_waiting(self, view: View) -> Observation:
        """What a seat knows while it has no decision to make. No action is allowed."""
        return self._observe(view, None, (), 0, ())

    def action(self, choice: Move | str | Card | None) -> int:
        """The action for a legal move or its text, for giving a card, or with None for declining an offer."""
        if isinstance(choice, Card):
            return self._actions.of_gift(choice)
        return 0 if choice is None else self._actions.of_move(as_move(choice))

    def move(self, view: View, action: SupportsIndex) -> Move | None:
        """The move for an action at a turn or an offer, or None to decline. Raises `IllegalMoveError`."""
        moves = self._moves(view)
        return moves[self._allowed(action, moves)]

    def card(self, view: View, action: SupportsIndex, chosen: Sequence[Card] = ()) -> Card:
        """The card for an action in an exchange. Raises `IllegalMoveError`."""
        cards = self._actions.gifts(view.hand, as_cards(chosen))
        return cards[self._allowed(action, cards)]

    def _moves(self, view: View) -> dict[int, Move | None]:
        choices = (*view.legal_moves, None) if view.kind == "offer" else view.legal_moves
        return {self.action(move): move for move in choices}

    def _allowed(self, action: SupportsIndex, allowed: Iterable[int]) -> int:
        with contextlib.suppress(TypeError):
            if (number := operator.index(action)) in allowed:
                return number
        raise self._refusal(repr(action), allowed)

    def _refusal(self, action: str, allowed: Iterable[int]) -> IllegalMoveError:
        names = ", ".join(f"{each} ({self.actions[each]})" for each in allowed)
        return IllegalMoveError(f"action {action} is not allowed by the action mask; choose from {names}")

    def _observe(
        self, view: View, kind: str | None, actions: Iterable[int], give: int, chosen: Sequence[Card]
    ) -> Observation:
        # A policy may play under other rules than its own, and it is the table's that say what each play does.
        tally = Tally(self._layout, view.rules)
        tally.follow(view.history)
        tally.leave_out(view._leg.played_before)
        rows = self._layout.observe(
            [tally.row(view.seat, kind, actions, view.hand, view.given, view.received, give, chosen)]
        )
        return {"observation": rows["observation"][0], "action_mask": rows["action_mask"][0]}


def _restore(rules: Rules, version: int) -> Encoding:
    return Encoding(rules, version=version)
