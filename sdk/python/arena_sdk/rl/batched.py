"""President as a Gymnasium vector environment: one agent at many tables, on the referee's own rules."""

from collections.abc import Iterable, Sequence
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
from arena_sdk.rl.episode import Episode
from arena_sdk.rl.opponents import BatchPolicy, Opponent, seat_opponents
from arena_sdk.rl.spaces import observation_space, require_count
from arena_sdk.rl.tally import Layout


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
        self._episodes: dict[int, Episode] = {}
        self.encoding = encoding
        self.num_envs = require_count("num_envs", num_envs)
        self._deals = require_count("deals", deals)
        self._opponents = seat_opponents(opponents, encoding.rules.players - 1)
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
        self._layout = Layout(encoding)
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
        for table in tables:
            if (number := seeds[table]) is not None:
                self._randoms[table].seed(int(number))
        self._ready = False
        self._advance(self._restart(tables))
        self._ready = True
        return self._observe(range(self.num_envs)), {}

    def step(self, actions: ArrayLike) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """An action that its mask forbids raises `IllegalMoveError`, and changes nothing at any table."""
        self._require_ready()
        ended, playing = np.flatnonzero(self._ended).tolist(), np.flatnonzero(~self._ended).tolist()
        if ended and self._autoreset is AutoresetMode.DISABLED:
            raise ResetNeeded(f'Table {ended[0]} has ended. Call reset(options={{"reset_mask": terminations}}).')
        episodes = [self._episodes[table] for table in playing]
        chosen = _whole_numbers(actions, self.num_envs, "step")[playing].tolist()
        for table, episode, action in zip(playing, episodes, chosen, strict=True):
            if action not in episode.choices:
                raise self._refusal(f"at table {table}", episode, action)
        # An opponent's exception leaves the tables part-way through a step.
        self._ready = False
        for episode, action in zip(episodes, chosen, strict=True):
            episode.act(action)
        self._advance(episodes + self._restart(ended))
        rewards, deals = np.zeros(self.num_envs), np.zeros(self.num_envs, int)
        for table, episode in zip(playing, episodes, strict=True):
            rewards[table], deals[table] = episode.pay()
            if episode.leg.is_over:
                self._ended[table] = True
                episode.close()
        terminations = self._ended.copy()
        infos = {"deals_ended": deals, "_deals_ended": np.ones(self.num_envs, bool)}
        if self._autoreset is AutoresetMode.SAME_STEP and terminations.any():
            self._restart_at_once(np.flatnonzero(terminations).tolist(), infos)
        self._ready = True
        return self._observe(range(self.num_envs)), rewards, terminations, np.zeros(self.num_envs, bool), infos

    def close_extras(self, **kwargs: Any) -> None:
        self._ready = False
        for episode in self._episodes.values():
            episode.close()

    def _require_ready(self) -> None:
        if not self._ready:
            raise ResetNeeded("Call reset for every table first: at the start, and after an opponent has failed.")

    def _tables_to_reset(self, mask: ArrayLike | None) -> list[int]:
        if mask is None:
            return list(range(self.num_envs))
        mask = np.asarray(mask)
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise PresidentError(f"reset_mask must be an array of {self.num_envs} booleans")
        if not mask.all():
            self._require_ready()
        return [int(table) for table in np.flatnonzero(mask)]

    def _restart(self, tables: list[int]) -> list[Episode]:
        for table in tables:
            if table in self._episodes:
                self._episodes[table].close()
            self._episodes[table] = Episode(self._layout, self._opponents, self._deals, self._randoms[table])
            self._ended[table] = False
        return [self._episodes[table] for table in tables]

    def _restart_at_once(self, tables: list[int], infos: dict[str, Any]) -> None:
        last = self._observe(tables)
        for table, numbers, mask in zip(tables, last["observation"], last["action_mask"], strict=True):
            final = {"observation": numbers, "action_mask": mask}
            info = {"deals_ended": infos["deals_ended"][table]}
            self._add_info(infos, {"final_obs": final, "final_info": info}, table)
        self._advance(self._restart(tables))

    def _advance(self, episodes: list[Episode]) -> None:
        """Play every table on to the agent's next decision, asking each policy about all its tables at once."""
        while episodes:
            waiting: dict[BatchPolicy, list[Episode]] = {}
            for episode in episodes:
                if policy := episode.advance():
                    waiting.setdefault(policy, []).append(episode)
            episodes = []
            for policy, group in waiting.items():
                actions = policy.act(self._layout.observe([episode.tally for episode in group]))
                chosen = _whole_numbers(actions, len(group), "a BatchPolicy").tolist()
                for episode, action in zip(group, chosen, strict=True):
                    if action not in episode.choices:
                        raise self._refusal("of a BatchPolicy", episode, action)
                    episode.act(action)
                episodes += group

    def _observe(self, tables: Iterable[int]) -> Observation:
        return self._layout.observe([self._episodes[table].tally for table in tables])

    def _refusal(self, whose: str, episode: Episode, action: int) -> IllegalMoveError:
        return self.encoding._refusal(f"{action} {whose}", episode.choices)


def _whole_numbers(actions: ArrayLike, count: int, source: str) -> NDArray[np.integer]:
    array = np.asarray(actions)
    if array.shape != (count,) or array.dtype.kind not in "iu":
        raise IllegalMoveError(
            f"the actions of {source} must be {count} whole numbers, not {array.dtype} in the shape {array.shape}"
        )
    return array
