"""What the two environments have in common."""

import numpy as np
from gymnasium import spaces

from arena_sdk.president import PresidentError
from arena_sdk.rl.encoding import Encoding


def observation_space(encoding: Encoding) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (encoding.size,), np.float32),
        action_mask=spaces.Box(0, 1, (len(encoding.actions),), np.int8),
    )


def require_count(name: str, value: object) -> int:
    if not isinstance(value, int | np.integer) or value < 1:
        raise PresidentError(f"{name} must be a whole number from 1, not {value!r}")
    return int(value)
