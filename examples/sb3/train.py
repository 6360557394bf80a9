"""Trains a policy with MaskablePPO, and saves it beside bot.py as policy.npz. It needs: pip install sb3-contrib"""

import argparse
import json
from pathlib import Path

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import arena_sdk.rl  # noqa: F401  # This registers President-v1.


def save_policy(model, path):
    """Save the layers of an `MlpPolicy` as plain arrays, so that the bot needs numpy and not torch."""
    layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
    arrays = [array.detach().cpu().numpy() for layer in layers for array in (layer.weight.T, layer.bias)]
    encoding = model.get_env().get_attr("encoding")[0]
    np.savez(path, *arrays, rules=json.dumps(encoding.rules.to_dict()), version=encoding.version)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="classic")
    parser.add_argument("--against", default="lowest", help="an example bot")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)  # The network is too small to gain from more.
    tables = make_vec_env(lambda: gymnasium.make("President-v1", rules=options.rules, opponents=options.against), 16)
    settings = {"n_steps": 256, "batch_size": 512, "n_epochs": 4, "learning_rate": 0.001, "gamma": 0.95}
    model = MaskablePPO("MlpPolicy", tables, **settings, seed=options.seed, verbose=1)
    model.learn(options.steps, log_interval=10)
    save_policy(model, Path(__file__).with_name("policy.npz"))


if __name__ == "__main__":
    main()
