"""Rules that a later release wrote are read if this one can play them, and a person's typo is still a typo."""

import httpx
import pytest
from pydantic import ValidationError

from arena.cli.remote.client import Client
from arena.cli.remote.saved_login import Login
from arena.records import replay_file
from arena.records.base import Record, RulesField
from arena.records.errors import ArenaError
from arena_sdk.president import Rules, RulesError, parse_rules
from tests.records.test_later_fields import SAMPLE, sample_with


class Holder(Record):
    rules: RulesField


@pytest.mark.parametrize("off", [False, 0, None, "", [], {}], ids=repr)
def test_an_unknown_rule_that_is_off_is_ignored(off):
    assert replay_file.decode(sample_with(rules={"jack_back": off})) == replay_file.decode(SAMPLE.read_bytes())


@pytest.mark.parametrize("later", [{"jack_back": True}, {"jack_back": "once"}, {"ending": "sudden-death"}], ids=str)
def test_an_unknown_rule_that_is_on_asks_for_an_upgrade(later):
    with pytest.raises(ArenaError, match=f"{next(iter(later))}.*upgrade to read this") as error:
        replay_file.decode(sample_with(rules=later))
    assert "damaged" not in str(error.value)
    answer = httpx.Response(200, json={"rules": Rules().to_dict() | later})
    with pytest.raises(ArenaError, match="upgrade to read this"):
        Client(Login(url="http://127.0.0.1:1", token="t")).read(Holder, answer)


@pytest.mark.parametrize("value", [False, True])
def test_a_typo_in_what_a_person_wrote_is_named(value):
    with pytest.raises(RulesError, match="Did you mean pass_locks"):
        parse_rules(f"pass_lock = {str(value).lower()}")
    with pytest.raises(ValidationError, match="Did you mean pass_locks"):
        Holder(rules={"preset": "party", "pass_lock": value})
