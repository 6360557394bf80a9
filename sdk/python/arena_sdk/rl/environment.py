"""President as a PettingZoo AEC environment, on the referee's own rules."""

from random import Random
from typing import Any, ClassVar, SupportsIndex

from gymnasium import spaces
from pettingzoo import AECEnv

from arena_sdk.president import Card, Decision, Leg, Observer, PresidentError, View, format_cards
from arena_sdk.rl.encoding import Encoding, Observation
from arena_sdk.rl.spaces import observation_space, require_count
from arena_sdk.seeds import shuffles


class PresidentEnv(AECEnv):  # type: ignore[misc]
    """Agents are asked just what a bot is asked on the ladder, and are rewarded with each deal's points."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "president_v1",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, encoding: Encoding, deals: int, render_mode: str | None) -> None:
        super().__init__()
        self._deals = require_count("deals", deals)
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise PresidentError(f'render_mode must be "ansi", "human" or None, not {render_mode!r}')
        self.encoding = encoding
        self.render_mode = render_mode
        self.possible_agents = [f"player_{player}" for player in range(encoding.rules.players)]
        self.action_spaces = {agent: spaces.Discrete(len(encoding.actions)) for agent in self.possible_agents}
        self.observation_spaces = {agent: observation_space(encoding) for agent in self.possible_agents}
        self._random = Random()

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed also fixes the episodes that follow it."""
        if seed is not None:
            self._random.seed(int(seed))
        rules = self.encoding.rules
        self._leg = Leg(rules, shuffles(str(self._random.getrandbits(128)), rules, self._deals))
        self.agents = self.possible_agents[:]
        self._observers = [Observer(rules, deals=self._deals, seed=self._random.getrandbits(53)) for _ in self.agents]
        self._points = [0] * rules.players
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[0]
        self._move_on()

    def view(self, agent: str) -> View:
        """What an agent knows, as a `Bot` is given it. This lets a scripted bot be an opponent."""
        player, decision = self.possible_agents.index(agent), self._decision_of(agent)
        self._observers[player].see(self._leg.take_events(player))
        return self._observers[player].view(decision.kind if decision else "turn")

    def observe(self, agent: str) -> Observation:
        if decision := self._decision_of(agent):
            return self.encoding.encode(self.view(agent), give=decision.give, chosen=self._chosen)
        return self.encoding.encode_waiting(self.view(agent))

    def step(self, action: SupportsIndex | None) -> None:
        """An action that the mask forbids raises `IllegalMoveError`, and changes nothing."""
        agent, decision = self.agent_selection, self._decision
        if decision is None:
            self._was_dead_step(action)
            return
        answered = self._answer(decision, self.view(agent), action)
        self._cumulative_rewards[agent] = 0.0
        self._clear_rewards()
        if answered:
            self._move_on()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Every hand and the play to beat."""
        if self.render_mode is None:
            return None
        decision, players = self._decision, self._leg.deals[-1].players
        lines = [f"deal {len(self._leg.deals)} of {self._deals}"]
        for seat, player in enumerate(players):
            mark = ">" if decision and decision.seat == seat else " "
            lines.append(f"{mark} {self.possible_agents[player]}: {format_cards(self._leg.hand(seat)) or 'out'}")
        lines.append(f"{decision.kind} on {decision.table or 'an empty table'}" if decision else "over")
        if self.render_mode == "ansi":
            return "\n".join(lines)
        print(*lines, sep="\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _decision_of(self, agent: str) -> Decision | None:
        return self._decision if agent == self.agent_selection else None

    def _answer(self, decision: Decision, view: View, action: Any) -> bool:
        """Whether the decision is now complete: an exchange takes one step for each card."""
        if decision.kind == "exchange":
            self._chosen.append(self.encoding.card(view, action, self._chosen))
            if len(self._chosen) < decision.give:
                return False
            self._leg.give(self._chosen)
        elif (move := self.encoding.move(view, action)) is not None:
            self._leg.play(move)
        else:
            self._leg.decline()
        return True

    def _move_on(self) -> None:
        """Play the forced turns as the referee does, and reward any deal that has ended."""
        self._decision = decision = self._leg.next_choice()
        self._chosen: list[Card] = []
        for agent, points, before in zip(self.possible_agents, self._leg.points, self._points, strict=True):
            self.rewards[agent] = float(points - before)
        self._points = self._leg.points[:]
        self._accumulate_rewards()
        if decision:
            self.agent_selection = self.possible_agents[decision.player]
        else:
            self.terminations = dict.fromkeys(self.agents, True)
