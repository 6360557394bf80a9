"""President as a plain Gymnasium environment: one agent at one table."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from arena_sdk.president import Rules
from arena_sdk.rl.batched import PresidentVectorEnv
from arena_sdk.rl.encoding import Encoding, Observation
from arena_sdk.rl.opponents import Opponent
from arena_sdk.rl.spaces import observation_space

FORBIDDEN_REWARD = -1.0


class PresidentSingleEnv(Env[NDArray[Any], SupportsIndex]):
    """Make it with `gymnasium.make("President-v1")`. An episode is a leg, and a reward is a deal's points.

    An action that `action_masks` forbids ends the episode, with a reward of -1 and `info["illegal_action"]`.
    """

    def __init__(
        self,
        rules: Rules | str = "classic",
        opponents: Opponent | Sequence[Opponent] = "lowest",
        deals: int = 10,
        version: int | None = None,
        render_mode: None = None,
    ) -> None:
        self.encoding = Encoding(rules, version=version)
        self._table = PresidentVectorEnv(self.encoding, 1, opponents, deals, "Disabled")
        self.observation_space = observation_space(self.encoding)["observation"]
        self.action_space = self._table.single_action_space
        self._numbers: NDArray[Any] = np.zeros(self.encoding.size, np.float32)
        self._mask = np.zeros(len(self.encoding.actions), bool)
        self._is_over = True

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each action that is allowed now."""
        return self._mask.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """A seed also fixes the episodes that follow it."""
        super().reset(seed=seed)
        self._see(self._table.reset(seed=int(self.np_random.integers(2**62)))[0], is_over=False)
        return self._numbers.copy(), {"action_mask": self._mask.astype(np.int8)}

    def step(self, action: SupportsIndex) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        if self._is_over:
            raise ResetNeeded("Call reset first: at the start, and after an episode has ended.")
        number, reward, deals = action.__index__(), FORBIDDEN_REWARD, 0
        if illegal := not (0 <= number < len(self._mask) and self._mask[number]):
            self._is_over = True
        else:
            observations, rewards, terminations, _, infos = self._table.step([number])
            self._see(observations, is_over=bool(terminations[0]))
            reward, deals = float(rewards[0]), int(infos["deals_ended"][0])
        info = {"action_mask": self._mask.astype(np.int8), "deals_ended": deals, "illegal_action": illegal}
        return self._numbers.copy(), reward, self._is_over, False, info

    def close(self) -> None:
        self._table.close()

    def _see(self, observations: Observation, *, is_over: bool) -> None:
        self._numbers, self._mask = observations["observation"][0], observations["action_mask"][0].astype(bool)
        self._is_over = is_over
