"""How many steps a second does the batched environment make, beside the PettingZoo one?

A step is one decision by the agent, with its observation and mask, and all the play up to its next decision. In the
PettingZoo environment the other seats' decisions are calls of `step` too, so they are played but not counted. Both play
classic legs of 10 deals, in this process, in rounds by turns. They are timed by CPU time, with the dealing and the
choice of actions.
"""

import argparse
import os
import sys
import time
from collections.abc import Iterator
from statistics import median

import numpy as np

from arena_sdk import Bot, rl
from arena_sdk.examples import bot_class

TARGET = 5
DEALS = 10
PLAYERS = 4

random = np.random.default_rng(1)


def any_action(observation: rl.Observation) -> np.ndarray:
    """A legal action at random, for one observation or for a batch."""
    mask = observation["action_mask"]
    return (mask * (1 + random.random(mask.shape, dtype=np.float32))).argmax(axis=-1)


def ask(bot: Bot, env, agent: str) -> int:
    view = env.view(agent)
    return env.encoding.action(bot.give_back(view, 1)[0] if view.kind == "exchange" else bot.play(view))


def pettingzoo_steps(opponent: str | None) -> Iterator[int]:
    env, bot = rl.env(deals=DEALS), bot_class(opponent)() if opponent else None
    env.reset(seed=1)
    while True:
        learner = env.possible_agents[random.integers(PLAYERS)]
        for agent in env.agent_iter():
            if env.terminations[agent]:
                break
            env.step(ask(bot, env, agent) if bot and agent != learner else any_action(env.observe(agent)))
            if agent == learner:
                yield 1
        env.reset()


def batched_steps(opponent: str | None, tables: int) -> Iterator[int]:
    opponents = opponent or rl.BatchPolicy(any_action)
    env = rl.vector_env(num_envs=tables, opponents=opponents, deals=DEALS, autoreset_mode="SameStep")
    observations, _ = env.reset(seed=1)
    while True:
        observations = env.step(any_action(observations))[0]
        yield tables


def steps_per_second(steps: Iterator[int], seconds: float) -> float:
    made, started = 0, time.process_time()
    while (spent := time.process_time() - started) < seconds:
        made += next(steps)
    return made / spent


def compare(opponent: str | None, tables: int, rounds: int, seconds: float) -> float:
    """Print the mean speeds over all the rounds, so that a leg's start and end count too, and return their ratio."""
    contestants = pettingzoo_steps(opponent), batched_steps(opponent, tables)
    speeds = np.array([[steps_per_second(steps, seconds) for steps in contestants] for _ in range(rounds)])
    old, new = speeds.mean(axis=0)
    ratios = speeds[:, 1] / speeds[:, 0]
    print(
        f"{opponent or 'a random policy':18}{old:12,.0f}{new:12,.0f}{new / old:8.1f}"
        f"   (rounds from {ratios.min():.1f} to {ratios.max():.1f}, median {median(ratios):.1f})",
        flush=True,
    )
    return float(new / old)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=1.5, help="for each environment in each round")
    parser.add_argument("--bots", nargs="*", default=["lowest", "thrifty"], help="example bots to play against as well")
    options = parser.parse_args()
    os.environ["ARENA_NATIVE"] = "0"  # native_speed.py measures what the native engine adds.
    print(f"{'Opponents':18}{'PettingZoo':>12}{'batched':>12}{'ratio':>8}   (target against the policy: {TARGET})")
    ratios = [compare(name, options.tables, options.rounds, options.seconds) for name in (None, *options.bots)]
    sys.exit(ratios[0] < TARGET)


if __name__ == "__main__":
    main()
