"""Trains a linear policy by self-play with REINFORCE, and saves it beside bot.py as policy.npz."""

import argparse
import json
from pathlib import Path

import numpy as np

from arena_sdk import rl

DEALS_PER_UPDATE = 10
LEARNING_RATE = 0.001


def play_deal(env, weights, random):
    """Play one deal in every seat. Return the gradient of the points with respect to `weights`."""
    steps = {agent: [] for agent in env.possible_agents}
    par = (len(steps) - 1) / 2
    seen, nudges = [], []
    for agent in env.agent_iter():
        observation, points, over, _, _ = env.last()
        if over:
            seen += [features for features, _ in steps[agent]]
            nudges += [surprise * (points - par) for _, surprise in steps[agent]]
            env.step(None)
            continue
        features = observation["observation"]
        scores = np.where(observation["action_mask"], features @ weights, -np.inf)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        action = np.argmax(scores + random.gumbel(size=len(scores)))
        surprise = -chances
        surprise[action] += 1
        steps[agent].append((features, surprise))
        env.step(action)
    return np.transpose(seen) @ np.array(nudges)


def train(env, deals, seed):
    random = np.random.default_rng(seed)
    weights = np.zeros((env.encoding.size, len(env.encoding.actions)))
    scale = np.zeros_like(weights)
    env.reset(seed=seed)
    for _ in range(0, deals, DEALS_PER_UPDATE):
        gradient = np.zeros_like(weights)
        for _ in range(DEALS_PER_UPDATE):
            gradient += play_deal(env, weights, random)
            env.reset()
        # RMSprop: rare actions learn as fast as common ones.
        scale = 0.99 * scale + 0.01 * gradient**2
        weights += LEARNING_RATE * gradient / (np.sqrt(scale) + 0.1)
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="classic", help="a preset")
    parser.add_argument("--deals", type=int, default=3_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    env = rl.env(options.rules)
    weights = train(env, options.deals, options.seed)
    file = Path(__file__).with_name("policy.npz")
    np.savez(file, weights=weights, rules=json.dumps(env.encoding.rules.to_dict()), version=env.encoding.version)
    print(f"Saved {file}")


if __name__ == "__main__":
    main()
