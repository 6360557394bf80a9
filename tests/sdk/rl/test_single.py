"""`President-v1`, and copies of every environment."""

import pickle
from copy import deepcopy

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from arena_sdk import rl
from arena_sdk.president import PRESETS

COPIES = [deepcopy, lambda env: pickle.loads(pickle.dumps(env))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", PRESETS)
def test_it_passes_gymnasiums_check(rules):
    check_env(gymnasium.make("President-v1", rules=rules).unwrapped)


def play_out(env, steps=10_000):
    seen = []
    while len(seen) < steps and not (seen and seen[-1][2]):
        allowed = env.get_wrapper_attr("action_masks")().nonzero()[0]
        observation, reward, terminated, _, info = env.step(allowed[len(seen) % len(allowed)])
        seen.append((observation.tolist(), reward, terminated, info["deals_ended"], info["illegal_action"]))
    return seen


def test_an_episode_is_a_leg_and_a_forbidden_action_ends_it():
    env = gymnasium.make("President-v1", opponents="greedy", deals=3)
    env.reset(seed=1)
    _, rewards, _, deals, illegal = zip(*play_out(env), strict=True)
    assert (sum(deals), any(illegal)) == (3, False) and 0 <= sum(rewards) <= 9
    _, info = env.reset()
    _, reward, terminated, _, info = env.step(int(info["action_mask"].argmin()))
    assert (reward, terminated, info["illegal_action"]) == (-1, True, True)
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("copied", COPIES)
@pytest.mark.parametrize("opponents", ["lowest", "random", "thrifty"])
def test_a_copy_in_mid_episode_plays_on_as_the_original_does(copied, opponents):
    env = gymnasium.make("President-v1", rules="party", opponents=opponents, deals=2)
    env.reset(seed=2)
    play_out(env, 3)
    twin = copied(env)
    assert play_out(twin) == play_out(env)
    assert np.array_equal(twin.reset()[0], env.reset()[0])


@pytest.mark.parametrize("copied", COPIES)
def test_so_does_a_copy_of_the_pettingzoo_environment(copied):
    def play(env, steps):
        seen = []
        for agent in env.agent_iter(steps):
            observation, reward, terminated, _, _ = env.last()
            seen.append((agent, observation["observation"].tolist(), reward))
            env.step(None if terminated else observation["action_mask"].nonzero()[0][-1])
        return seen

    env = rl.env("party", deals=3)
    env.reset(seed=3)
    play(env, 7)
    twin = copied(env)
    assert play(twin, 10_000) == play(env, 10_000)
    assert twin.agents == []
