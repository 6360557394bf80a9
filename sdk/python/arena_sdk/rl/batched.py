"""President as a Gymnasium vector environment: one agent at many tables, on the referee's own rules."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from arena_sdk.president import IllegalMoveError, PresidentError
from arena_sdk.rl.encoding import Encoding, Observation
from arena_sdk.rl.opponents import BatchPolicy, Opponent, seat_opponents
from arena_sdk.rl.spaces import observation_space, require_count
from arena_sdk.rl.tables import NativeTables, Numbers, PythonTables, tables_for


class PresidentVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """A step is one decision by the agent at each table, and all that the opponents do before its next."""

    def __init__(
        self,
        encoding: Encoding,
        num_envs: int,
        opponents: Opponent | Sequence[Opponent],
        deals: int,
        autoreset_mode: AutoresetMode | str,
    ) -> None:
        # First, since an older Gymnasium closes even an environment whose arguments were refused.
        self._tables: PythonTables | NativeTables = PythonTables(encoding._layout, (), 0)
        self.encoding = encoding
        self.num_envs = require_count("num_envs", num_envs)
        seated = seat_opponents(opponents, encoding.rules.players - 1)
        self._tables = tables_for(encoding._layout, seated, require_count("deals", deals))
        self._policies: dict[BatchPolicy, list[int]] = {}
        """The seats of each, counted clockwise from the agent."""
        for step, opponent in enumerate(seated, start=1):
            if isinstance(opponent, BatchPolicy):
                self._policies.setdefault(opponent, []).append(step)
        try:
            self._autoreset = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = ", ".join(f'"{mode.value}"' for mode in AutoresetMode)
            raise PresidentError(f"autoreset_mode must be one of {modes}, not {autoreset_mode!r}") from None
        self.metadata = {"autoreset_mode": self._autoreset, "render_modes": []}
        self.single_observation_space = observation_space(encoding)
        self.single_action_space = spaces.Discrete(len(encoding.actions))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._every_table = np.arange(self.num_envs, dtype=np.int64)
        self._randoms = [Random() for _ in range(self.num_envs)]
        self._ended = np.zeros(self.num_envs, bool)
        self._ready = False

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Table `n` gets `seed + n`, which also fixes its later episodes. `options["reset_mask"]` picks the tables."""
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        seeds = [None] * self.num_envs if seed is None else list(seed)
        if len(seeds) != self.num_envs:
            raise PresidentError(f"a list of seeds needs one for each of the {self.num_envs} tables, not {len(seeds)}")
        tables = self._tables_to_reset((options or {}).get("reset_mask"))
        for table in tables.tolist():
            if (number := seeds[table]) is not None:
                self._randoms[table].seed(int(number))
        self._ready = False
        self._restart(tables)
        self._advance(tables)
        self._ready = True
        return self._tables.observe(self._every_table), {}

    def step(self, actions: ArrayLike) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """An action that its mask forbids raises `IllegalMoveError`, and changes nothing at any table."""
        self._require_ready()
        ended, playing = self._every_table[self._ended], self._every_table[~self._ended]
        if ended.size and self._autoreset is AutoresetMode.DISABLED:
            raise ResetNeeded(f'Table {ended[0]} has ended. Call reset(options={{"reset_mask": terminations}}).')
        self._act(playing, _whole_numbers(actions, self.num_envs, "step")[playing], "at table {}")
        # An opponent's exception leaves the tables part-way through a step.
        self._ready = False
        self._restart(ended)
        self._advance(self._every_table)
        rewards, deals = np.zeros(self.num_envs), np.zeros(self.num_envs, int)
        rewards[playing], deals[playing], self._ended[playing] = self._tables.pay(playing).T
        terminations = self._ended.copy()
        infos = {"deals_ended": deals, "_deals_ended": np.ones(self.num_envs, bool)}
        if self._autoreset is AutoresetMode.SAME_STEP and terminations.any():
            self._restart_at_once(self._every_table[terminations], infos)
        self._ready = True
        return self._tables.observe(self._every_table), rewards, terminations, np.zeros(self.num_envs, bool), infos

    def close_extras(self, **kwargs: Any) -> None:
        self._ready = False
        self._tables.close()

    def _require_ready(self) -> None:
        if not self._ready:
            raise ResetNeeded("Call reset for every table first: at the start, and after an opponent has failed.")

    def _tables_to_reset(self, mask: ArrayLike | None) -> Numbers:
        if mask is None:
            return self._every_table
        mask = np.asarray(mask)
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise PresidentError(f"reset_mask must be an array of {self.num_envs} booleans")
        if not mask.all():
            self._require_ready()
        return np.flatnonzero(mask).astype(np.int64)

    def _restart(self, tables: Numbers) -> None:
        players = range(self.encoding.rules.players)
        for table in tables.tolist():
            # The same draws as the PettingZoo environment makes, so that a seed deals the same cards in both.
            draw = self._randoms[table].getrandbits
            self._tables.restart(table, (draw(128), [draw(53) for _ in players]))
        self._ended[tables] = False

    def _restart_at_once(self, tables: Numbers, infos: dict[str, Any]) -> None:
        """The infos are those that Gymnasium's `_add_info` would make, table by table."""
        last, ended = self._tables.observe(tables), self._ended.copy()
        finals = np.full(self.num_envs, None, object)
        for table, numbers, mask in zip(tables.tolist(), last["observation"], last["action_mask"], strict=True):
            finals[table] = {"observation": numbers, "action_mask": mask}
        info = {"deals_ended": infos["deals_ended"] * ended, "_deals_ended": ended.copy()}
        infos.update(final_obs=finals, _final_obs=ended, final_info=info, _final_info=ended.copy())
        self._restart(tables)
        self._advance(tables)

    def _advance(self, tables: Numbers) -> None:
        """Play every table on to the agent's next decision, asking each policy about all its tables at once."""
        while tables.size:
            owing = self._tables.advance(tables)
            for policy, steps in self._policies.items():
                if (group := tables[np.isin(owing, steps)]).size:
                    actions = policy.act(self._tables.observe(group))
                    self._act(group, _whole_numbers(actions, len(group), "a BatchPolicy"), "of a BatchPolicy")
            tables = tables[owing > 0]

    def _act(self, tables: Numbers, actions: Numbers, whose: str) -> None:
        if (row := self._tables.act(tables, actions)) is not None:
            table = int(tables[row])
            raise self.encoding._refusal(f"{actions[row]} {whose.format(table)}", self._tables.allowed(table))


def _whole_numbers(actions: ArrayLike, count: int, source: str) -> Numbers:
    array = np.asarray(actions)
    if array.shape != (count,) or array.dtype.kind not in "iu":
        raise IllegalMoveError(
            f"the actions of {source} must be {count} whole numbers, not {array.dtype} in the shape {array.shape}"
        )
    return array.astype(np.int64)
