"""Reinforcement learning: a PettingZoo environment, and a bot that plays the policy trained in it.

`Encoding` and `PolicyBot` need only numpy. `env` also needs the extra `rl`.
"""

from typing import TYPE_CHECKING

from arena_sdk.president import Rules

try:
    from arena_sdk.rl.encoding import Encoding, Observation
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
    from pettingzoo import AECEnv

__all__ = ["Encoding", "Observation", "PolicyBot", "env"]


def env(
    rules: Rules | str = "classic", *, deals: int = 1, version: int = 1, render_mode: str | None = None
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
