import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from arena_sdk import Bot, IllegalMoveError, ListeningBot, Rules, rl
from arena_sdk.examples import Lowest, Thrifty
from arena_sdk.president import PresidentError
from tests.support.native import either_engine  # noqa: F401
from tests.support.sdk.rl import SUPPORTED, scrambled

in_both_engines = pytest.mark.usefixtures("either_engine")


def as_bytes(observations, row=...):
    return observations["observation"][row].tobytes(), observations["action_mask"][row].tobytes()


def batched(rules="classic", **options):
    return rl.vector_env(rules, **{"num_envs": 3, "opponents": rl.BatchPolicy(scrambled)} | options)


def play(env, steps, seed=1):
    """What each step returned."""
    observations, results = env.reset(seed=seed)[0], []
    for _ in range(steps):
        results.append(env.step(scrambled(observations)))
        observations = results[-1][0]
    return results


def first_episodes(env, seed):
    """For each table, the observations of its first episode with the last one, and the points."""
    observations = env.reset(seed=seed)[0]
    seen = [[as_bytes(observations, table)] for table in range(env.num_envs)]
    points, playing = np.zeros(env.num_envs), np.ones(env.num_envs, bool)
    while playing.any():
        observations, rewards, terminations, _, _ = env.step(scrambled(observations))
        for table in np.flatnonzero(playing):
            seen[table].append(as_bytes(observations, table))
        points += rewards * playing
        playing &= ~terminations
    return seen, points.tolist()


def pettingzoo_episode(rules, deals, seed):
    """For each agent, the same from the other environment."""
    env = rl.env(rules, deals=deals)
    env.reset(seed=seed)
    seen, points = {agent: [] for agent in env.agents}, dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        observation, reward, over, _, _ = env.last()
        observation["action_mask"][0] |= over
        seen[agent].append(as_bytes(observation))
        points[agent] += reward
        env.step(None if over else scrambled(observation))
    return [(seen[agent], points[agent]) for agent in seen]


@pytest.mark.slow
@pytest.mark.parametrize("rules", SUPPORTED.values(), ids=SUPPORTED)
def test_observations_masks_and_points_equal_those_of_the_pettingzoo_environment(rules):
    asked = set()

    def opponent(observations):
        asked.update(as_bytes(observations, row) for row in range(len(observations["observation"])))
        return scrambled(observations)

    seen, points = first_episodes(batched(rules, num_envs=2, opponents=rl.BatchPolicy(opponent), deals=3), seed=7)
    for table in range(2):
        agents = pettingzoo_episode(rules, 3, 7 + table)
        assert (seen[table], points[table]) in agents
        others = [observations[:-1] for observations, _ in agents if observations != seen[table]]
        assert asked.issuperset(each for observations in others for each in observations)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["classic", "party"])
def test_a_bot_and_its_batched_policy_are_the_same_opponent(preset):
    class Scrambled(rl.PolicyBot):
        def act(self, observation):
            return scrambled(observation)

    mixed = [lambda: Scrambled(rl.Encoding(preset)), rl.BatchPolicy(scrambled), rl.BatchPolicy(scrambled)]
    assert first_episodes(batched(preset, opponents=mixed, deals=2), 1) == first_episodes(batched(preset, deals=2), 1)


def test_an_example_is_seated_by_its_name():
    by_name, by_class, other = (first_episodes(batched(opponents=bot), 1) for bot in ("thrifty", Thrifty, "lowest"))
    assert by_name == by_class != other


def test_opponents_sit_clockwise_from_an_agent_that_starts_anywhere():
    def watcher(steps):
        class Watcher(Lowest):
            def play(self, view):
                seats.setdefault(steps, view.seat)
                return super().play(view)

        return Watcher

    starts = set()
    for seed in range(12):
        seats = {}
        first_episodes(batched(num_envs=1, opponents=[watcher(1), watcher(2), watcher(3)]), seed)
        (start,) = {(seat - steps) % 4 for steps, seat in seats.items()}
        starts.add(start)
    assert starts == {0, 1, 2, 3}


def test_every_bot_hears_its_leg_and_is_closed_once():
    class Listener(ListeningBot, Lowest):
        def __init__(self):
            self.deals = self.closed = 0
            bots.append(self)

        def on_deal_end(self, *_):
            self.deals += 1

        def on_close(self):
            self.closed += 1

    bots = []
    env = batched(num_envs=1, opponents=Listener, deals=2)
    first_episodes(env, 1)
    assert [(bot.deals, bot.closed) for bot in bots] == [(2, 1)] * 3
    env.reset()
    env.reset()
    env.close()
    assert [bot.closed for bot in bots] == [1] * 9


class OneTable(gymnasium.Env):
    """One table as a plain environment, so that Gymnasium's own code can do the seeding and the resets."""

    def __init__(self):
        self.env = DictInfoToList(batched(num_envs=1, autoreset_mode="Disabled"))
        self.observation_space, self.action_space = self.env.single_observation_space, self.env.single_action_space

    def reset(self, *, seed=None, options=None):
        return {key: rows[0] for key, rows in self.env.reset(seed=seed)[0].items()}, {}

    def step(self, action):
        observations, *rest = self.env.step([action])
        return {key: rows[0] for key, rows in observations.items()}, *(each[0] for each in rest)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_it_seeds_and_resets_as_gymnasiums_own_vector_environment_does(mode):
    env, reference = batched(autoreset_mode=mode), gymnasium.vector.SyncVectorEnv([OneTable] * 3, autoreset_mode=mode)
    assert (env.observation_space, env.action_space) == (reference.observation_space, reference.action_space)
    results = play(env, 50)
    assert sum(result[2].sum() for result in results) > 5
    for ours, theirs in zip(results, play(reference, 50), strict=True):
        assert ours[0] in env.observation_space
        assert as_bytes(ours[0]) == as_bytes(theirs[0])
        for one, other in zip(ours[1:4], theirs[1:4], strict=True):
            assert (one.dtype, one.tolist()) == (other.dtype, other.tolist())
        finals = [[last and as_bytes(last) for last in infos.get("final_obs", ())] for infos in (ours[4], theirs[4])]
        assert finals[0] == finals[1]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_gymnasiums_statistics_agree_with_the_rewards_and_the_deals(mode):
    points, deals, episodes = np.zeros(3), np.zeros(3), 0
    for _, rewards, ended, _, infos in play(RecordEpisodeStatistics(batched(deals=2, autoreset_mode=mode)), 80):
        points += rewards
        deals += infos["deals_ended"]
        assert not rewards[infos["deals_ended"] == 0].any()
        for table in np.flatnonzero(ended):
            assert (infos["episode"]["r"][table], deals[table]) == (points[table], 2)
            points[table] = deals[table] = 0
            episodes += 1
    assert episodes > 3


@in_both_engines
def test_without_autoreset_only_the_chosen_tables_start_again():
    env = batched(autoreset_mode="Disabled")
    observations, ended = env.reset(seed=[4, None, 6])[0], np.zeros(3, bool)
    start = as_bytes(observations, 0)
    while not ended.any():
        observations, _, ended, _, _ = env.step(scrambled(observations))
    with pytest.raises(ResetNeeded, match="reset_mask"):
        env.step(scrambled(observations))
    after = env.reset(seed=[4] * 3, options={"reset_mask": ended})[0]
    expected = [start if ended[table] else as_bytes(observations, table) for table in range(3)]
    assert [as_bytes(after, table) for table in range(3)] == expected
    env.step(scrambled(after))


@in_both_engines
def test_a_leg_in_which_the_agent_never_chooses_is_one_step_that_pays_its_points():
    env = batched(Rules(players=10, decks=1, ending="count-cards", trick="one-lap"), num_envs=60, opponents="lowest")
    observations = env.reset(seed=0)[0]
    idle = observations["action_mask"].sum(axis=1) == 1
    _, rewards, ended, _, infos = env.step(scrambled(observations))
    assert ended[idle].all() and infos["deals_ended"][idle].all() and rewards[idle].any()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda legal: [*legal[:2], 104], "action 104 at table 2 is not allowed by the action mask; choose from"),
        (lambda legal: [*legal[:2], -1], "action -1 at table 2"),
        (lambda legal: legal[:2], "must be 3 whole numbers"),
        (lambda legal: legal / 1, "not float64"),
        (lambda legal: None, "must be 3 whole numbers"),
    ],
)
@in_both_engines
def test_a_forbidden_action_changes_nothing_at_any_table(spoil, message):
    env = batched()
    legal = scrambled(env.reset(seed=1)[0])
    with pytest.raises(IllegalMoveError, match=message):
        env.step(spoil(legal))
    assert as_bytes(env.step(legal)[0]) == as_bytes(play(batched(), 1)[0][0])


class Broken(Bot):
    def play(self, view):
        raise ZeroDivisionError("oops")


@pytest.mark.parametrize(
    ("opponent", "error", "message"),
    [
        (Broken, ZeroDivisionError, "Broken was deciding"),
        (
            rl.BatchPolicy(lambda batch: batch["action_mask"].argmin(axis=1)),
            IllegalMoveError,
            "of a BatchPolicy is not",
        ),
        (rl.BatchPolicy(lambda batch: 0), IllegalMoveError, "a BatchPolicy must be"),
    ],
)
@in_both_engines
def test_an_opponents_failure_is_raised_and_calls_for_a_reset(opponent, error, message):
    env = batched(opponents=opponent)
    with pytest.raises(error, match=message):
        play(env, 2)
    with pytest.raises(ResetNeeded):
        env.step([0, 0, 0])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"rules": "big-two", "version": 1}, PresidentError, 'version 1 has no actions for plays = "big-two"'),
        ({"num_envs": 0}, PresidentError, "num_envs must be"),
        ({"deals": 1.5}, PresidentError, "deals must be"),
        ({"autoreset_mode": "never"}, PresidentError, '"NextStep", "SameStep", "Disabled"'),
        ({"opponents": "thirfty"}, PresidentError, "not an example bot"),
        ({"opponents": ["lowest"] * 4}, PresidentError, "need 3 opponents"),
        ({"opponents": Lowest()}, TypeError, "fresh bot"),
        ({"opponents": scrambled}, TypeError, "BatchPolicy"),
        ({"opponents": None}, TypeError, "an opponent is"),
    ],
)
def test_refusals(options, error, message):
    with pytest.raises(error, match=message):
        rl.vector_env(**options)


def test_refusals_of_a_reset():
    env = batched()
    with pytest.raises(ResetNeeded):
        env.reset(options={"reset_mask": np.array([True, False, True])})
    with pytest.raises(PresidentError, match="3 booleans"):
        env.reset(options={"reset_mask": [0, 1, 2]})
    with pytest.raises(PresidentError, match="each of the 3 tables"):
        env.reset(seed=[1, 2])
