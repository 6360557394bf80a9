"""Trains a policy from nothing by self-play with PPO, and saves it beside bot.py as policy.npz.

The actor scores the legal actions. The critic estimates what the rest of a deal is worth. The actor is nudged towards
the actions that turned out better than the critic expected.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from model import Network, describe, scores

from arena_sdk import rl
from arena_sdk.president import RulesError

TABLES = 256
STEPS_PER_ROUND = 24  # At each table, between one bout of learning and the next.
EPOCHS = 2  # How often each step is learnt from.
HIDDEN = [128, 64]
LEARNING_RATE = 0.002  # At the start. It falls to 0.
TRACE = 0.8  # From 0 to judge an action by the critic's next estimate, to 1 to judge it by the deal's result.
CLIP = 0.2  # How far one round may change the chance of an action.
ENTROPY_BONUS = 0.02  # The reward for keeping several actions likely.
TITLE_WORTH = 0.4  # A guess at what the next deal's exchange gives the President and costs the Scum, in points.


class Adam:
    """Moves a network's weights uphill, each at a pace that suits the size of its recent gradients."""

    def __init__(self, network):
        self.network, self.steps = network, 0
        self.moments = [(np.zeros_like(array), np.zeros_like(array)) for array in network.weights]

    def climb(self, slopes, rate):
        self.steps += 1
        rate *= (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        gradients = self.network.gradients(slopes)
        for array, gradient, (mean, square) in zip(self.network.weights, gradients, self.moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            array += rate * mean / (np.sqrt(square) + 1e-5)


def softmax(table):
    chances = np.exp(table - table.max(axis=1, keepdims=True))
    return chances / chances.sum(axis=1, keepdims=True)


class Trainer:
    def __init__(self, rules, seed):
        self.random = np.random.default_rng(seed)
        itself = rl.BatchPolicy(lambda observations: self.choose(observations)[0])
        self.env = rl.vector_env(rules, num_envs=TABLES, opponents=itself, deals=10, autoreset_mode="SameStep")
        inputs = self.position(self.env.observation_space.sample()).shape[1]
        self.actor, self.critic = (Network.untrained([inputs, *HIDDEN], self.random) for _ in range(2))
        self.actor_adam, self.critic_adam = Adam(self.actor), Adam(self.critic)
        self.observations, _ = self.env.reset(seed=seed * TABLES)

    def position(self, observations):
        """The critic's features, which are those of a pass, since that leaves the hand as it is."""
        return describe(self.env.encoding, observations["observation"], np.arange(TABLES), np.zeros(TABLES, int))

    def choose(self, observations):
        """Draw an action for each row. Return them, the chance that each had, and the features of all legal ones."""
        table, features = scores(self.env.encoding, self.actor, observations)
        chances = softmax(table)
        running = chances.cumsum(axis=1)
        actions = (running > self.random.random((len(table), 1)) * running[:, -1:]).argmax(axis=1)
        return actions, chances[np.arange(len(table)), actions], features

    def play_round(self):
        """Play on at every table. Yield each step, with how much better it went than expected, and its worth."""
        best, steps, results = self.env.encoding.rules.players - 1, [], []
        for _ in range(STEPS_PER_ROUND):
            position, legal = self.position(self.observations), self.observations["action_mask"] > 0
            actions, chances, features = self.choose(self.observations)
            self.observations, points, _, _, infos = self.env.step(actions)
            ended = infos["deals_ended"] > 0
            title = TITLE_WORTH * (points == best) - TITLE_WORTH * (points == 0)
            reward = ended * (points - best / 2 + title)
            steps.append((position, legal, features, actions, chances))
            results.append((self.critic(position), reward, ended))
        # Backwards, so that each step shares in the surprises that came after it in its deal.
        next_value, advantage = self.critic(self.position(self.observations)), 0
        for step, (value, reward, ended) in zip(steps[::-1], results[::-1], strict=True):
            advantage = reward - value + ~ended * (next_value + TRACE * advantage)
            next_value = value
            yield *step, advantage, value + advantage

    def learn(self, rate, position, legal, features, actions, old_chances, advantage, worth):
        """One nudge to both networks, from one step at every table."""
        self.critic_adam.climb(worth - self.critic(position), rate)
        table = np.full(legal.shape, -np.inf, dtype=np.float32)
        table[legal] = self.actor(features)
        chances, taken = softmax(table), np.arange(legal.shape[1]) == actions[:, None]
        ratio = chances[taken] / old_chances
        # PPO stops pushing an action once its chance has moved far enough since it was played.
        push = advantage * ratio * (np.sign(advantage) * (ratio - 1) < CLIP)
        logs = np.log(chances + 1e-12)
        entropy_slopes = chances * ((chances * logs).sum(axis=1, keepdims=True) - logs)
        slopes = push[:, None] * (taken - chances) + ENTROPY_BONUS * entropy_slopes
        self.actor_adam.climb(slopes[legal], rate)

    def train(self, rounds):
        for done in range(rounds):
            steps = list(self.play_round())
            for index in self.random.permutation(EPOCHS * len(steps)):
                self.learn(LEARNING_RATE * (1 - done / rounds), *steps[index % len(steps)])
            print(f"Round {done + 1} of {rounds}", end="\r", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="classic", help="a preset")
    parser.add_argument("--rounds", type=int, default=150, help=f"of {TABLES * STEPS_PER_ROUND} steps each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        trainer = Trainer(options.rules, options.seed)
    except RulesError as error:
        parser.error(str(error))
    trainer.train(options.rounds)
    file, encoding = Path(__file__).with_name("policy.npz"), trainer.env.encoding
    np.savez(file, *trainer.actor.weights, rules=json.dumps(encoding.rules.to_dict()), version=encoding.version)
    print(f"\nSaved {file}")


if __name__ == "__main__":
    main()
