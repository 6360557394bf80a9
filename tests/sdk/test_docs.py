"""The examples in the rule book and the SDK's reference are true."""

import json
import re

import pytest
from typer.testing import CliRunner

from arena.cli.commands.rules import app
from arena_sdk import Deal, Rules, View
from arena_sdk.president import PRESETS, parse_rules
from arena_sdk.president.validation import CHOICES
from arena_sdk.testing import view_of
from tests.support.pages import code_blocks, text_of

RULES, SDK = text_of("rules.md"), text_of("sdk.md")


def blocks(page, language):
    found = code_blocks(page, language)
    assert found
    return found


@pytest.mark.slow
def test_the_sdks_examples_run(capsys):
    exec("\n".join(blocks("sdk.md", "python")), {})
    assert "±" in capsys.readouterr().out


def test_all_of_a_view_and_a_deal_is_described():
    view = view_of("3S")
    names = {name for name in (*dir(View), *vars(view), *dir(Deal)) if not name.startswith("_")}
    assert {name for name in names if not re.search(rf"[`.]{name}\b", SDK)} == set()


def test_the_trace_example_is_true():
    position, answer = blocks("rules.md", "json")[0].splitlines()
    assert json.loads(CliRunner().invoke(app, ["trace", "-"], input=position).stdout) == json.loads(answer)


def test_the_table_of_presets_and_the_example_file_are_true():
    for name, rules in PRESETS.items():
        row = re.search(rf"^\| `{name}` \| (None|`\w+ = .*) \|$", RULES, re.MULTILINE)[1]
        assert parse_rules("\n".join(re.findall("`(.*?)`", row))) == rules
    assert parse_rules(blocks("rules.md", "toml")[0]).players == 5


def test_every_option_is_listed_with_its_default_first():
    for name, default in Rules().to_dict().items():
        shown = re.escape(json.dumps(default).strip('"'))
        row = re.search(rf"^\| `{name}` \| `?{shown}.*", RULES, re.MULTILINE)
        assert row, name
        assert all(f"`{value}`" in row[0] for value in CHOICES.get(name, ()))
