"""Plays the policy that train.py saves."""

import json
from pathlib import Path

import numpy as np

from arena_sdk import Rules, run
from arena_sdk.rl import Encoding, Observation, PolicyBot

POLICY = Path(__file__).with_name("policy.npz")


class Linear(PolicyBot):
    def __init__(self) -> None:
        if not POLICY.exists():
            raise SystemExit("There is no policy.npz yet. Run: python train.py")
        with np.load(POLICY) as saved:
            super().__init__(Encoding(Rules.from_dict(json.loads(str(saved["rules"]))), version=int(saved["version"])))
            self.weights = saved["weights"]

    def act(self, observation: Observation) -> int:
        scores = observation["observation"] @ self.weights
        return int(np.where(observation["action_mask"], scores, -np.inf).argmax())


if __name__ == "__main__":
    run(Linear())
