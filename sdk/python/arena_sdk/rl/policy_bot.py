"""Plays a trained policy on the ladder."""

from abc import abstractmethod
from typing import SupportsIndex

from arena_sdk.bot import Bot
from arena_sdk.president import PASS, Card, Move, Rules, RulesError, View
from arena_sdk.president.rules import differences
from arena_sdk.rl.encoding import Encoding, Observation


class PolicyBot(Bot):
    """Implement `act`. It is given just what the environment gives an agent, for turns, offers and exchanges."""

    def __init__(self, encoding: Encoding) -> None:
        """`encoding` is the one that the policy was trained with."""
        self.encoding = encoding
        self._fitting_rules = encoding.rules

    @abstractmethod
    def act(self, observation: Observation) -> SupportsIndex:
        """Choose an action that `observation["action_mask"]` allows."""

    def play(self, view: View) -> Move:
        return self._move(view) or PASS

    def interject(self, view: View) -> Move | None:
        return self._move(view)

    def give_back(self, view: View, count: int) -> list[Card]:
        self._require_fit(view.rules)
        chosen: list[Card] = []
        for _ in range(count):
            action = self.act(self.encoding.encode(view, give=count, chosen=chosen))
            chosen.append(self.encoding.card(view, action, chosen))
        return chosen

    def _move(self, view: View) -> Move | None:
        self._require_fit(view.rules)
        return self.encoding.move(view, self.act(self.encoding.encode(view)))

    def _require_fit(self, rules: Rules) -> None:
        """Other rules will do, so long as every number means the same under them."""
        if rules == self._fitting_rules:
            return
        trained, here = self.encoding, Encoding(rules, version=self.encoding.version)
        if (here.actions, here.sections) != (trained.actions, trained.sections):
            ours, theirs = differences(trained.rules, rules), differences(rules, trained.rules)
            changes = ", ".join(f"{key} = {theirs[key]}, not {ours[key]}" for key in ours)
            raise RulesError(
                f"This policy was trained for other rules, whose encoding differs. This table has {changes}."
            )
        self._fitting_rules = rules
