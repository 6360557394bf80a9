"""Plays the policy that train.py saves. It needs only numpy."""

import json
from pathlib import Path

import numpy as np

from arena_sdk import Rules, run
from arena_sdk.rl import Encoding, Observation, PolicyBot

POLICY = Path(__file__).with_name("policy.npz")


class Trained(PolicyBot):
    def __init__(self) -> None:
        if not POLICY.exists():
            raise SystemExit("There is no policy.npz yet. Run: python train.py")
        with np.load(POLICY) as saved:
            super().__init__(Encoding(Rules.from_dict(json.loads(str(saved["rules"]))), version=int(saved["version"])))
            arrays = [saved[name] for name in saved if name.startswith("arr_")]
        self.layers = list(zip(arrays[::2], arrays[1::2], strict=True))

    def act(self, observation: Observation) -> int:
        numbers = observation["observation"]
        for matrix, bias in self.layers[:-1]:
            numbers = np.tanh(numbers @ matrix + bias)  # An MlpPolicy's activation, unless you chose another.
        matrix, bias = self.layers[-1]
        return int(np.where(observation["action_mask"], numbers @ matrix + bias, -np.inf).argmax())


if __name__ == "__main__":
    run(Trained())
