"""One leg of the batched environment, between the agent and its opponents."""

from collections.abc import Callable, Sequence

from arena_sdk.bot import Bot
from arena_sdk.president import Card, Leg, Move
from arena_sdk.rl.opponents import BatchPolicy
from arena_sdk.rl.tally import Layout, Row, Tally
from arena_sdk.seated import SeatedBot
from arena_sdk.seeds import shuffles

Start = tuple[int, list[int]]
"""The number that all the cards come from, and each player's seed."""


class Episode:
    """It plays the forced turns and the bots' decisions, and waits wherever an action is needed."""

    def __init__(
        self, layout: Layout, opponents: Sequence[Callable[[], Bot] | BatchPolicy], deals: int, start: Start
    ) -> None:
        rules, (luck, bot_seeds) = layout.rules, start
        self.leg = Leg(rules, shuffles(str(luck), rules, deals))
        self.player = luck % rules.players
        """The agent's."""
        self.choices: dict[int, Move | Card | None] = {}
        """What each action that is allowed now would do."""
        self.row = Row(0, bytearray(), ())
        self.paid = (0, 0)
        """The points and the deals that the agent has been paid for."""
        self._layout, self._tally = layout, Tally(layout, rules)
        self._give = 0
        self._chosen: list[Card] = []
        self._bots: dict[int, SeatedBot] = {}
        try:
            for step, opponent in enumerate(opponents, start=1):
                player = (self.player + step) % rules.players
                if not isinstance(opponent, BatchPolicy):
                    self._bots[player] = SeatedBot(opponent(), rules, deals, bot_seeds[player], None)
        except BaseException:
            self.close()
            raise

    def advance(self) -> int:
        """Play on until an action is needed. Return who owes it, counted clockwise from the agent."""
        leg, actions = self.leg, self._layout.actions
        while True:
            # Asking the deal itself saves making a `Decision` for every turn.
            if deal := leg._deal:
                moves = deal.legal_moves()
                if len(moves) == 1 and not deal.is_offer:
                    leg.play(moves[0])
                    continue
                if leg.deals[-1].players[deal.to_move] not in self._bots:
                    self.choices = dict(zip(map(actions.of_move, moves), moves, strict=True))
                    if deal.is_offer:
                        self.choices[0] = None
                    return self._await(deal.to_move, "offer" if deal.is_offer else "turn", 0)
            decision = leg.decision
            if decision is None:
                # An empty mask would make a softmax divide by zero.
                self.choices = {0: None}
                return self._await(leg.deals[-1].players.index(self.player), None, 0)
            if decision.player not in self._bots:
                self.choices = {**actions.gifts(decision.hand, self._chosen)}
                return self._await(decision.seat, "exchange", decision.give)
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

    def pay(self) -> tuple[int, int, bool]:
        """The agent's points since the last call, the number of deals that they are for, and whether that is all."""
        is_over, (points, deals) = self.leg.is_over, self.paid
        self.paid = self.leg.points[self.player], len(self.leg.deals) - (not is_over)
        if is_over:
            self.close()
        return self.paid[0] - points, self.paid[1] - deals, is_over

    def close(self) -> None:
        """Tell the bots that the leg is over, unless they have been told. One's exception does not stop the others."""
        if self._bots:
            player, bot = self._bots.popitem()
            try:
                bot.close(self.leg, player)
            finally:
                self.close()

    def _await(self, seat: int, kind: str | None, give: int) -> int:
        leg, log = self.leg, self.leg.deals[-1]
        self._tally.follow(leg.take_events(None))
        given = [card for gift in log.exchange if gift.giver == seat for card in gift.cards]
        received = [card for gift in log.exchange if gift.receiver == seat for card in gift.cards]
        self.row = self._tally.row(seat, kind, self.choices, leg.hand(seat), given, received, give, self._chosen)
        self._give = give
        return (log.players[seat] - self.player) % leg.rules.players
