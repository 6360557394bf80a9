"""Reinforcement learning: three environments, and a bot that plays the policy trained in any.

`Encoding` and `PolicyBot` need only numpy. `env` and `vector_env` also need the extra `rl`, and so does
`gymnasium.make("President-v1")`, which importing this registers.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from arena_sdk.president import Rules

try:
    from arena_sdk.rl.encoding import Encoding, Observation
    from arena_sdk.rl.opponents import BatchPolicy, Opponent
    from arena_sdk.rl.policy_bot import PolicyBot
except ModuleNotFoundError as error:
    if error.name != "numpy":
        raise
    raise ModuleNotFoundError(
        "arena_sdk.rl needs numpy. For a bot, add numpy to its requirements.txt; "
        "to train, run: pip install 'president-arena[rl]'",
        name="numpy",
    ) from None

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode
    from pettingzoo import AECEnv

    from arena_sdk.rl.batched import PresidentVectorEnv

__all__ = ["BatchPolicy", "Encoding", "Observation", "PolicyBot", "env", "vector_env"]

with suppress(ModuleNotFoundError):
    import gymnasium

    gymnasium.register("President-v1", "arena_sdk.rl.single:PresidentSingleEnv")


def env(
    rules: Rules | str = "classic", *, deals: int = 1, version: int | None = None, render_mode: str | None = None
) -> "AECEnv":
    """An AEC environment in which an episode is a leg of `deals` deals. `version` is the encoding's."""
    try:
        from pettingzoo.utils.wrappers import OrderEnforcingWrapper
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "The environment needs PettingZoo. Run: pip install 'president-arena[rl]'", name=error.name
        ) from None
    from arena_sdk.rl.environment import PresidentEnv

    return OrderEnforcingWrapper(PresidentEnv(Encoding(rules, version=version), deals, render_mode))


def vector_env(
    rules: Rules | str = "classic",
    *,
    num_envs: int = 256,
    opponents: Opponent | Sequence[Opponent] = "lowest",
    deals: int = 1,
    version: int | None = None,
    autoreset_mode: "AutoresetMode | str" = "NextStep",
) -> "PresidentVectorEnv":
    """A Gymnasium vector environment in which one agent plays legs of `deals` deals at `num_envs` tables.

    An opponent is an example bot's name, a `Bot`'s class, a function that makes a bot, or a `BatchPolicy`. Give one for
    all the other seats, or a list that goes clockwise from the agent.
    """
    try:
        from gymnasium.vector import AutoresetMode  # noqa: F401
    except ImportError as error:
        raise ModuleNotFoundError(
            "The environment needs Gymnasium 1.1 or later. Run: pip install 'president-arena[rl]'", name=error.name
        ) from None
    from arena_sdk.rl.batched import PresidentVectorEnv

    return PresidentVectorEnv(Encoding(rules, version=version), num_envs, opponents, deals, autoreset_mode)
