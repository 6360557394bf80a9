"""A replay from a later release asks for an upgrade, and a person's typo is still a typo."""

import gzip
import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from arena.records import replay_file
from arena.records.base import Record, RulesField
from arena.records.errors import ArenaError
from arena_sdk.president import Rules, RulesError, parse_rules

SAMPLE = Path(__file__).parent / "samples" / "format-1.replay"


class Holder(Record):
    rules: RulesField


@pytest.mark.parametrize(
    ("table", "later"),
    [("rules", {"jack_back": True}), ("rules", {"ending": "sudden-death"}), ("limits", {"gpu_mb": 5})],
    ids=str,
)
def test_what_this_release_does_not_know_asks_for_an_upgrade(table, later):
    title, header, rest = gzip.decompress(SAMPLE.read_bytes()).split(b"\n", 2)
    values = json.loads(header)
    values[table] |= later
    with pytest.raises(ArenaError, match=f"{next(iter(later))}.*upgrade to read this") as error:
        replay_file.decode(gzip.compress(b"\n".join([title, json.dumps(values).encode(), rest])))
    assert "damaged" not in str(error.value)


@pytest.mark.parametrize("value", [False, True])
def test_a_typo_in_what_a_person_wrote_is_named(value):
    with pytest.raises(RulesError, match="Did you mean pass_locks"):
        parse_rules(f"pass_lock = {str(value).lower()}")
    with pytest.raises(ValidationError, match="Did you mean pass_locks"):
        Holder(rules=Rules().to_dict() | {"pass_lock": value})
