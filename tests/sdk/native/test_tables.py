"""The batched environment on the native engine, against the same one in Python."""

import copy
import pickle
from itertools import cycle

import numpy as np
import pytest

from arena_sdk import rl
from arena_sdk.president import RulesError
from arena_sdk.rl.tables import NativeTables, PythonTables
from tests.sdk.president.generators import rule_sets
from tests.support.native import native_engine
from tests.support.sdk.rl import SUPPORTED, scrambled

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def engine():
    return native_engine()


def mixed(rules, **options):
    kinds = cycle([rl.BatchPolicy(scrambled), "random", "greedy", "lowest"])
    return rl.vector_env(rules, opponents=[next(kinds) for _ in range(rules.players - 1)], deals=2, **options)


def steps(env, observations, count):
    results = []
    for _ in range(count):
        observations, *rest, infos = env.step(scrambled(observations))
        finals = [last and last["observation"].tobytes() for last in infos.get("final_obs", ())]
        results.append([finals, *(each.tobytes() for each in (*observations.values(), *rest, infos["deals_ended"]))])
    return observations, results


def test_the_same_seed_gives_the_same_observations_and_rewards(monkeypatch):
    compared = 0
    for nth, rules in enumerate([*SUPPORTED.values(), *(rules for rules, _ in rule_sets(12) if rules.plays == "sets")]):
        options = {
            "num_envs": 2,
            "autoreset_mode": ("NextStep", "SameStep")[nth % 2],
            "version": (None, None, 2)[nth % 3],
        }
        try:
            fast = mixed(rules, **options)
        except RulesError:
            continue
        with monkeypatch.context() as patch:
            patch.setenv("ARENA_NATIVE", "0")
            slow = mixed(rules, **options)
        assert (type(fast._tables), type(slow._tables)) == (NativeTables, PythonTables)
        ours, theirs = (steps(env, env.reset(seed=nth)[0], 60)[1] for env in (fast, slow))
        assert [one == other for one, other in zip(ours, theirs, strict=True)] == [True] * 60, rules
        compared += 1
    assert compared > 30


def test_a_bot_that_it_cannot_play_for_is_played_in_python():
    assert type(rl.vector_env(opponents=["lowest", "thrifty", "lowest"])._tables) is PythonTables


@pytest.mark.parametrize(("made", "restored"), ["11", "10", "00"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
def test_a_copy_in_mid_episode_plays_on_alike_even_without_the_engine(clone, made, restored, monkeypatch):
    monkeypatch.setenv("ARENA_NATIVE", made)
    env = mixed(SUPPORTED["uecda"], num_envs=8)
    observations = steps(env, env.reset(seed=5)[0], 11)[0]
    monkeypatch.setenv("ARENA_NATIVE", restored)
    twin = clone(env)
    assert steps(twin, observations, 30)[1] == steps(env, observations, 30)[1]
    assert np.array_equal(twin.reset()[0]["observation"], env.reset()[0]["observation"])
