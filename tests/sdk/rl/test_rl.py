import hashlib
import pickle
import subprocess
import sys
import warnings
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

from arena_sdk import Card, IllegalMoveError, Rules, rl
from arena_sdk.president import PRESETS, Leg, Observer, PresidentError, RulesError
from arena_sdk.seeds import shuffles
from tests.support.sdk.rl import SUPPORTED

every_rule_set = pytest.mark.parametrize("rules", SUPPORTED.values(), ids=SUPPORTED)


def allowed(observation):
    return np.flatnonzero(observation["action_mask"]).tolist()


def random_steps(env, seed=1):
    """Yields each agent and its observation before it acts."""
    random = Random(seed)
    env.reset(seed=seed)
    for agent in env.agent_iter():
        observation, _, over, _, _ = env.last()
        if not over:
            yield agent, observation
        env.step(None if over else allowed(observation)[int(random.random() * len(allowed(observation)))])


def view_at_start(rules, shuffle):
    leg, observer = Leg(rules, [shuffle]), Observer(rules)
    observer.see(leg.take_events(0))
    return observer.view()


@pytest.mark.slow
@every_rule_set
def test_pettingzoos_api_and_seed_tests(rules):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "Action mask numpy array is all zeros")  # Of an agent whose leg is over.
        api_test(rl.env(rules, deals=2), num_cycles=150)
        seed_test(lambda: rl.env(rules, deals=2), num_cycles=30)


def test_pettingzoos_render_test(capsys):
    render_test(rl.env)
    assert "> player_" in capsys.readouterr().out


@every_rule_set
def test_the_mask_allows_one_action_for_each_legal_move(rules):
    env = rl.env(rules, deals=3)
    for agent, observation in random_steps(env):
        view = env.view(agent)
        assert env.observation_space(agent).contains(observation)
        if view.kind != "exchange":
            choices = [*view.legal_moves, *[None] * (view.kind == "offer")]
            assert len(choices) > 1
            assert sorted(map(env.encoding.action, choices)) == allowed(observation)
            assert [env.encoding.move(view, env.encoding.action(choice)) for choice in choices] == choices


@every_rule_set
def test_a_deployed_bot_sees_and_does_what_the_agent_did(rules):
    def policy(observation):
        return allowed(observation)[int(observation["observation"].sum() * 1000) % len(allowed(observation))]

    class Deployed(rl.PolicyBot):
        def act(self, observation):
            deployed.append({key: array.tolist() for key, array in observation.items()})
            return policy(observation)

    env, trained, deployed, rewards = rl.env(rules, deals=2), [], [], {}
    env.reset(seed=5)
    for agent in env.agent_iter():
        observation, reward, over, _, _ = env.last()
        rewards[agent] = rewards.get(agent, 0) + reward
        trained += [] if over else [{key: array.tolist() for key, array in observation.items()}]
        env.step(None if over else policy(observation))

    leg = Leg(rules, shuffles(str(Random(5).getrandbits(128)), rules, 2))
    bot, observers = Deployed(rl.Encoding(rules)), [Observer(rules) for _ in range(rules.players)]
    while decision := leg.decision:
        observers[decision.player].see(leg.take_events(decision.player))
        view = observers[decision.player].view(decision.kind)
        if decision.is_forced:
            leg.play(decision.legal_moves[0])
        elif decision.kind == "exchange":
            leg.give(bot.give_back(view, decision.give))
        elif move := (bot.play if decision.kind == "turn" else bot.interject)(view):
            leg.play(move)
        else:
            leg.decline()
    assert deployed == trained
    assert [rewards[agent] for agent in env.possible_agents] == leg.points


@every_rule_set
def test_action_ranks_are_what_each_action_takes_from_the_hand(rules):
    env = rl.env(rules, deals=2)
    ranks = env.encoding._actions.ranks
    for agent, _ in random_steps(env):
        view = env.view(agent)
        for choice in view.legal_moves or view.hand:
            cards = [choice] if view.kind == "exchange" else choice.cards
            expected = [sum(card in rank for card in cards) for rank in ranks]
            assert env.encoding.action_ranks[env.encoding.action(choice)].tolist() == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "names", "expected"),
    [(1, "classic,party,suits,crowd", "276929a9a53e5d1f"), (2, "classic,uecda,red-three,big-two", "ef2649ccbb5504b3")],
)
def test_a_version_never_changes(version, names, expected):
    digest = hashlib.sha256()
    for name in names.split(","):
        env = rl.env(SUPPORTED[name], deals=2, version=version)
        digest.update(repr(env.encoding.actions).encode())
        for _, observation in random_steps(env):
            digest.update(observation["observation"].astype("<f4").tobytes() + observation["action_mask"].tobytes())
    assert digest.hexdigest()[:16] == expected


def test_the_classic_encoding_by_hand():
    encoding = rl.Encoding()
    assert (encoding.size, len(encoding.actions)) == (385, 105)
    assert encoding.actions[:6] == ("pass", "3", "3 3", "3 3 3", "3 3 3 3", "4")
    assert encoding.actions[encoding.action(Card("2S"))] == encoding.actions[-1] == "give 2S"
    observation = encoding.encode(view_at_start(Rules(), Rules().deck()))
    parts = {name: observation["observation"][part].tolist() for name, part in encoding.sections.items()}
    assert parts["hand"] == [1] * 13 + [0] * 39
    assert parts["unseen_ranks"] == [0, 0, 0, 0.75] + [1] * 9
    assert (parts["kind"], parts["counts"], parts["table"][0]) == ([1, 0, 0], [0.5] * 4, 1)
    assert allowed(observation) == list(range(1, 14))


def test_seats_count_from_the_agent_and_a_waiting_agent_may_do_nothing():
    env = rl.env()
    env.reset(seed=1)
    env.step(allowed(env.observe("player_0"))[0])
    env.step(0)
    waiting = env.observe("player_3")
    parts = {name: waiting["observation"][part].tolist() for name, part in env.encoding.sections.items()}
    assert (parts["last_player"], parts["passed"], parts["kind"]) == ([0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0])
    assert sum(parts["played_ranks"][13:26]) == sum(parts["played_ranks"]) == sum(parts["trick_ranks"]) == 0.25
    assert allowed(waiting) == []


def test_an_observation_does_not_depend_on_who_holds_the_hidden_cards():
    deck = Rules().deck()
    one, other = (rl.Encoding().encode(view_at_start(Rules(), deck[:13] + rest)) for rest in (deck[13:], deck[:12:-1]))
    assert np.array_equal(one["observation"], other["observation"])


def test_a_seed_fixes_the_later_episodes_too():
    def hands(seed):
        env = rl.env()
        env.reset(seed=seed)
        first = env.view("player_0").hand
        env.reset()
        return first, env.view("player_0").hand

    assert hands(1) == hands(np.int64(1))
    assert len({*hands(1), *hands(2)}) == 4


@pytest.mark.parametrize("action", [0, -1, 104, 999, None, 1.0, "3", np.array([1, 2])])
def test_a_forbidden_action_is_refused_and_changes_nothing(action):
    env = rl.env()
    env.reset(seed=1)
    before = env.last()[0]
    with pytest.raises(IllegalMoveError, match="not allowed by the action mask; choose from"):
        env.step(action)
    assert np.array_equal(env.last()[0]["observation"], before["observation"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": "big-two", "version": 1}, 'no actions for plays = "big-two"'),
        ({"rules": "uecda", "version": 1}, 'sequences = true and joker = "wild"'),
        ({"rules": "red-three", "version": 1}, "2s are wild. Use version 2"),
        ({"rules": Rules(sequences=True, joker="wild", jokers=2, decks=2)}, "at most 2 wild jokers"),
        ({"rules": "clasic"}, "classic"),
        ({"version": 3}, "no encoding version 3"),
        ({"deals": 0}, "deals must be"),
        ({"render_mode": "rgb_array"}, "render_mode must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(PresidentError, match=message):
        rl.env(**options)


def test_a_policy_plays_under_other_rules_only_if_the_encoding_is_the_same():
    class First(rl.PolicyBot):
        def act(self, observation):
            return allowed(observation)[0]

    bot = First(rl.Encoding("classic"))
    assert str(bot.play(view_at_start(Rules(pass_locks=True), Rules().deck()))) == "3C"
    with pytest.raises(RulesError, match="players = 5, not 4"):
        bot.play(view_at_start(Rules(players=5), Rules().deck()))


def test_an_environment_can_be_sent_to_another_process():
    env = pickle.loads(pickle.dumps(rl.env("party", deals=2)))
    assert env.encoding.rules == PRESETS["party"]
    assert len(list(random_steps(env))) > 20


@pytest.mark.parametrize(("absent", "words"), [("pettingzoo", "needs PettingZoo"), ("numpy", "requirements.txt")])
def test_a_missing_package_is_named_only_where_it_is_needed(absent, words):
    source = f"import sys; sys.modules.update({absent}=None, gymnasium=None); from arena_sdk import rl; rl.env()"
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, check=False)
    assert words in done.stderr.splitlines()[-1]
