"""One leg of the batched environment, between the agent and its opponents."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from random import Random

from arena_sdk.bot import Bot
from arena_sdk.president import Card, Deal, Decision, Leg, Move
from arena_sdk.rl.opponents import BatchPolicy
from arena_sdk.rl.tally import Layout, Tally
from arena_sdk.seated import SeatedBot
from arena_sdk.seeds import shuffles


class Episode:
    """It plays the forced turns and the bots' decisions, and waits wherever an action is needed."""

    def __init__(
        self, layout: Layout, opponents: Sequence[Callable[[], Bot] | BatchPolicy], deals: int, random: Random
    ) -> None:
        rules = layout.encoding.rules
        # The same draws as the PettingZoo environment makes, so that a seed deals the same cards in both.
        luck, bot_seeds = random.getrandbits(128), [random.getrandbits(53) for _ in range(rules.players)]
        self.leg = Leg(rules, shuffles(str(luck), rules, deals))
        self.player = luck % rules.players
        """The agent's."""
        self.tally = Tally(layout, self.leg)
        self.choices: dict[int, Move | Card | None] = {}
        """What each action that is allowed now would do."""
        self._actions = layout.encoding._actions
        self._give = 0
        self._chosen: list[Card] = []
        self._points_paid = self._deals_paid = 0
        self._policies: dict[int, BatchPolicy] = {}
        self._bots: dict[int, SeatedBot] = {}
        with ExitStack() as seated:
            for step, opponent in enumerate(opponents, start=1):
                player = (self.player + step) % rules.players
                if isinstance(opponent, BatchPolicy):
                    self._policies[player] = opponent
                else:
                    bot = self._bots[player] = SeatedBot(opponent(), rules, deals, bot_seeds[player], None)
                    seated.callback(bot.close, self.leg, player)
            self._seated = seated.pop_all()

    def advance(self) -> BatchPolicy | None:
        """Play on until an action is needed. Return the opponent that owes it, or None for the agent."""
        leg = self.leg
        while True:
            # Asking the deal itself saves making a `Decision` for every turn.
            if deal := leg._deal:
                moves = deal.legal_moves()
                if len(moves) == 1 and not deal.is_offer:
                    leg.play(moves[0])
                    continue
                if (player := leg.deals[-1].players[deal.to_move]) not in self._bots:
                    self._await_move(deal, moves)
                    return self._policies.get(player)
            decision = leg.decision
            if decision is None:
                # An empty mask would make a softmax divide by zero.
                self.choices = {0: None}
                self.tally.at_play(leg.deals[-1].players.index(self.player), None, self.choices)
                return None
            if decision.player not in self._bots:
                self._await_gift(decision)
                return self._policies.get(decision.player)
            self._bots[decision.player].decide(leg, decision)

    def act(self, action: int) -> None:
        """Take one of `choices`."""
        choice = self.choices[action]
        if isinstance(choice, Move):
            self.leg.play(choice)
        elif choice is not None:
            self._chosen.append(choice)
            if len(self._chosen) == self._give:
                self.leg.give(self._chosen)
                self._chosen = []
        elif not self.leg.is_over:
            self.leg.decline()

    def pay(self) -> tuple[int, int]:
        """The agent's points since the last call, and the number of deals that they are for."""
        points, deals = self.leg.points[self.player], len(self.leg.deals) - (not self.leg.is_over)
        due = points - self._points_paid, deals - self._deals_paid
        self._points_paid, self._deals_paid = points, deals
        return due

    def close(self) -> None:
        """Tell the bots that the leg is over, unless they have been told."""
        self._seated.close()

    def _await_move(self, deal: Deal, moves: Sequence[Move]) -> None:
        self.choices = dict(zip(map(self._actions.of_move, moves), moves, strict=True))
        if deal.is_offer:
            self.choices[0] = None
        self.tally.at_play(deal.to_move, "offer" if deal.is_offer else "turn", self.choices)

    def _await_gift(self, decision: Decision) -> None:
        hand, chosen, self._give = decision.hand, self._chosen, decision.give
        self.choices = {self._actions.of_gift(card): card for card in hand if hand.count(card) > chosen.count(card)}
        self.tally.at_exchange(decision, chosen, self.choices)
