"""Plays the policy that train.py saves."""

import json
from pathlib import Path

import numpy as np
from model import Network, scores

from arena_sdk import Rules, run
from arena_sdk.rl import Encoding, Observation, PolicyBot

POLICY = Path(__file__).with_name("policy.npz")


class Learner(PolicyBot):
    def __init__(self) -> None:
        if not POLICY.exists():
            raise SystemExit("There is no policy.npz yet. Run: python train.py")
        with np.load(POLICY) as saved:
            super().__init__(Encoding(Rules.from_dict(json.loads(str(saved["rules"]))), version=int(saved["version"])))
            self.network = Network([saved[name] for name in saved if name.startswith("arr_")])

    def act(self, observation: Observation) -> int:
        batch_of_one = {name: array[None] for name, array in observation.items()}
        return int(scores(self.encoding, self.network, batch_of_one)[0].argmax())


if __name__ == "__main__":
    run(Learner())
