import dataclasses
import json

import pytest

from arena_sdk.president import PRESETS, Rules, RulesError, explain, parse_rules
from arena_sdk.president.validation import CHOICES
from tests.sdk.president.generators import FREE_OPTIONS, rule_sets

RED = {"order": "red-three-high"}
LOCK = {"suit_lock": True}


@pytest.mark.parametrize(
    "options",
    [
        RED | {"joker": "wild"},
        RED | {"revolution": "lead"},
        RED | {"sequences": True},
        RED | LOCK,
        RED | {"spade_three": True},
        {"royal_bombs": True, "sequences": True},
        LOCK | {"royal_bombs": True},
        LOCK | {"decks": 2},
        LOCK | {"bomb_count": "single"},
        LOCK | {"pair_tops_bomb": True},
        LOCK | {"quick_clear": True},
        {"trick": "one-lap", "beat_own": True},
        {"trick": "one-lap", "bomb_out_of_turn": True},
        {"communism": True, "exchange_return": "lowest"},
        {"players": 5, "exchange": [1, 1, 1]},
        {"players": 8, "exchange": [7]},
        {"first_lead": "JK", "jokers": 0},
        {"later_lead": "jk", "jokers": 0},
    ],
    ids=str,
)
def test_a_refused_combination_names_both_options(options):
    with pytest.raises(RulesError) as error:
        Rules.from_dict(options)
    assert all(f"{name} = " in str(error.value) for name in options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pass_lock": True}, "Did you mean pass_locks?"),
        ({"eight-cut": True}, "Did you mean eight_cut?"),
        ({"order": "acehigh"}, "Did you mean ace-high?"),
        ({"revolution": False}, "Did you mean no?"),
        ({"later_lead": "presidnt"}, "Did you mean president?"),
        ({"preset": "ueda"}, "Did you mean uecda?"),
        ({"preset": ["party"]}, "no preset"),
        ({"reseat": "ture"}, "Did you mean true?"),
        ({"reseat": 1}, "true or false"),
        ({"jokers": True}, "from 0 to 2"),
        ({"players": 11}, "from 3 to 10"),
        ({"players": 4.0}, "whole number"),
        ({"exchange": 2}, "list of numbers"),
        ({"exchange": [-1]}, "list of numbers"),
        ({"first_lead": "president"}, "a card such as 3S"),
        ({"name": "x"}, "no option 'name'"),
    ],
    ids=str,
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(RulesError) as error:
        Rules.from_dict(options)
    assert message in str(error.value)


def test_rules_are_a_frozen_value():
    rules = Rules.from_dict({"exchange": [2, 1], "first_lead": "10♥"})
    assert {rules} == {Rules(exchange=(2, 1), first_lead="TH")}
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.players = 5


def test_rules_survive_json_and_their_repr():
    for rules, _ in rule_sets(50):
        assert Rules.from_dict(json.loads(json.dumps(rules.to_dict()))) == rules == eval(repr(rules))


def test_nine_players_have_two_decks_unless_told_otherwise():
    assert [Rules(players=players).decks for players in (8, 9)] == [1, 2]
    assert Rules(players=9, decks=1).decks == 1
    assert [Rules().with_players(9).decks, Rules(players=9).with_players(4).decks] == [2, 1]
    assert Rules(decks=3).with_players(9).decks == 3
    assert len(Rules(players=10, jokers=2).deck()) == 108


def test_only_a_presets_own_exchange_is_cut_to_fit():
    assert Rules.preset("office", players=5).exchange == PRESETS["office"].with_players(4).exchange == (3, 2)
    with pytest.raises(RulesError, match="more pairs"):
        Rules.preset("office", players=5, exchange=[3, 2, 1])


TOML = '# ours\npreset = "party"\njokers = 2\n'


@pytest.mark.parametrize(
    "text",
    [
        TOML,
        "\ufeff" + TOML,
        TOML.replace("\n", "\r\n"),
        "[rules]\n" + TOML,
        TOML.replace(" ", "\u00a0"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text):
    assert parse_rules(text) == Rules.preset("party", jokers=2)


@pytest.mark.parametrize("text", ["order = ace-high", "a = " + "[" * 5000, "jokers = " + "9" * 5000])
def test_text_that_is_not_toml_is_refused(text):
    with pytest.raises(RulesError):
        parse_rules(text)


def test_every_option_changes_the_explanation():
    base = Rules(jokers=1)
    changes = [(name, not value) for name, value in FREE_OPTIONS.items() if isinstance(value, bool)]
    changes += [(name, value) for name, values in CHOICES.items() if name in FREE_OPTIONS for value in values[1:]]
    changes += [("players", 5), ("decks", 2), ("jokers", 0), ("exchange", []), ("exchange", [2]), ("first_lead", "3S")]
    explanations = {tuple(explain(base.replace(**{name: value}))) for name, value in changes}
    assert len(explanations | {tuple(explain(base))}) == len(changes) + 1
