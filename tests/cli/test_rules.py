"""`arena rules`, `--rules` and `--set`."""

import json

import pytest
from typer.testing import CliRunner

from arena.cli.commands.rules import app
from arena.cli.rule_options import resolve_rules
from arena.records.errors import ArenaError
from arena_sdk.president import PRESETS, Rules, RulesError, parse_rules
from tests.support.cli import arena, arena_json

POSITION = {"id": 7, "hands": ["4S 9H", "5C 5D", "4H KD"], "leader": 0, "moves": ["0: 4S"], "other": None}
ANSWER = {"id": 7, "illegal": None, "reason": None, "to_move": 1, "legal": ["5C", "pass"], "finish": None}


def line(**changes):
    return json.dumps(POSITION | changes) + "\n"


def run(*args, stdin=None):
    return CliRunner().invoke(app, args, input=stdin, catch_exceptions=False).stdout


def test_trace_answers_until_a_bad_line_and_names_it():
    done = arena("rules", "trace", "-", stdin=line() + "\n" + line(moves=["0: 4Z"]) + line(), status=1)
    assert [json.loads(answer) for answer in done.stdout.splitlines()] == [ANSWER]
    assert "line 3: '4Z' is not a card" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_trace_reads_a_file_saved_on_windows(tmp_path, encoding):
    (tmp_path / "in").write_text(line() * 2, encoding=encoding, newline="\r\n")
    assert [json.loads(answer) for answer in run("trace", str(tmp_path / "in")).splitlines()] == [ANSWER] * 2


def test_trace_ignores_the_exchange_and_takes_the_players_from_the_hands():
    rules = {"preset": "office", "players": 8, "exchange": [40, 1, 1], "communism": True, "exchange_return": "lowest"}
    assert json.loads(run("trace", "-", stdin=line(rules=rules))) == ANSWER


def test_an_illegal_move_is_an_answer_about_the_position_before_it():
    answer = json.loads(run("trace", "-", stdin=line(moves=["0: 4S", "7: 5C", "1: 5C"])))
    assert "turn of seat 1" in answer["reason"]
    assert answer == ANSWER | {"illegal": 1, "reason": answer["reason"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "JSON object"),
        (line(hands="3S"), '"hands" must be'),
        (line(hands=["3S", "4S"]), "from 3 to 10"),
        (line(hands=["3S", "", "4S"]), "seat 1 is empty"),
        (line(hands=["3S", "3S", "4S"]), "more than the deck has"),
        (line(hands=["3S", "JK", "4S"]), "jokers = 0"),
        (line(hands=["3S=3", "5S", "4S"]), "not a card"),
        (line(leader=3), "from 0 to 2"),
        (line(leader=True), "from 0 to 2"),
        (line(moves=["4S"]), "not a seat and its move"),
        (line(moves=["1: pass", "0:"]), "cannot be empty"),
        (line(moves=[0]), '"moves" must be'),
        (line(rules=[]), '"rules" must be'),
        (line(rules={"eigth_cut": True}), "eight_cut"),
        (line(rules={"preset": "uecda", "decks": 2}), "suit_lock"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_stops_the_trace(text, message):
    with pytest.raises(ArenaError, match="line 1") as error:
        run("trace", "-", stdin=text)
    assert message in str(error.value)


def test_list_names_every_preset():
    assert {entry["name"]: Rules.from_dict(entry["rules"]) for entry in arena_json("rules", "list")} == PRESETS
    assert all(name in run("list") for name in PRESETS)


def test_show_explains_the_rules_and_ends_with_a_file_that_gives_them():
    explanation, file = run("show", "party", "--set", "jokers=2").split("As a file for --rules:")
    assert "whoever holds 3S leads" in explanation
    assert parse_rules(file) == Rules.preset("party", jokers=2)
    assert json.loads(run("show", "--rules", "uecda", "--json"))["rules"] == PRESETS["uecda"].to_dict()


def test_show_gives_a_file_that_keeps_one_deck_for_nine():
    file = run("show", "--set", "players=9", "--set", "decks=1").split("As a file for --rules:")[1]
    assert parse_rules(file) == Rules(players=9, decks=1)


@pytest.mark.parametrize(
    ("setting", "options"),
    [
        ("order=ace-high", {"order": "ace-high"}),
        ('order = "ace-high"', {"order": "ace-high"}),
        ("pass_locks=True", {"pass_locks": True}),
        ("revolution=no", {}),
        ("first_lead=3s", {"first_lead": "3S"}),
        ("exchange=[2, 1]", {"exchange": (2, 1)}),
        ("exchange=2,1", {"exchange": (2, 1)}),
        ("exchange=", {"exchange": ()}),
    ],
)
def test_settings(setting, options):
    assert resolve_rules(None, [setting]) == Rules(**options)


def test_settings_change_a_file_and_the_table_changes_both(tmp_path):
    file = tmp_path / "ours.toml"
    file.write_text('preset = "office"\njokers = 1\nplayers = 7\n')
    assert resolve_rules(str(file), ["jokers=2"], players=4) == Rules(jokers=2, exchange=(3, 2))
    assert resolve_rules(None, ["jokers=2"], players=3, base=PRESETS["office"]) == Rules(
        players=3, jokers=2, exchange=(3,)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("clasic", []), "Did you mean classic"),
        ((".", []), "neither a preset nor a file"),
        ((__file__, []), "test_rules.py: .* not valid TOML"),
        ((None, ["jokers"]), "KEY=VALUE"),
        ((None, ["players=5"], 4), "table of 4"),
    ],
)
def test_mistakes_in_the_options(arguments, message):
    with pytest.raises(RulesError, match=message):
        resolve_rules(*arguments)
