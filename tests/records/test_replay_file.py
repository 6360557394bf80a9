"""The replay file: it keeps everything, stays small, and refuses what is not a replay."""

import gzip
import json
import random
import tracemalloc
from pathlib import Path

import pytest

from arena.records.replay_export import export
from arena.records.replay_file import ReplayError, decode, encode
from arena.referee.verify import verify
from arena_sdk import Rules
from arena_sdk.president import PRESETS
from tests.support.sandboxed_matches import Whimsical, play_here, spec_for

SAMPLE = Path(__file__).parent / "samples" / "format-1.replay"
DATA = SAMPLE.read_bytes()
TEXT = gzip.decompress(DATA)


def test_a_file_in_format_1_can_always_be_read():
    replay = decode(DATA)
    stored = json.loads(SAMPLE.with_suffix(".json").read_text(encoding="utf-8"))
    exported = export(replay)
    # Rules and limits may gain options, and the export keys.
    for key in ("rules", "limits"):
        assert stored.pop(key).items() <= exported[key].items()
    assert {key: exported[key] for key in stored} == stored
    assert verify(replay) is None


@pytest.mark.parametrize("rules", [*PRESETS, Rules(players=10, decks=3, jokers=2, joker="wild")], ids=str)
def test_nothing_is_lost(rules):
    replay = play_here(spec_for(rules, mirror=False), Whimsical).replay
    assert decode(encode(replay)) == replay


def test_a_deal_takes_at_most_300_bytes_even_with_think_times_that_do_not_compress():
    luck = random.Random(0)
    replay = play_here(spec_for(deals=10), Whimsical).replay.model_dump()
    for deal in (deal for leg in replay["legs"] for deal in leg["deals"]):
        deal["think_ms"] = [luck.randrange(200) for _ in deal["moves"]]
    replay["digests"] = [luck.randbytes(32).hex() for _ in range(4)]
    assert len(encode(type(decode(DATA))(**replay))) <= 300 * 40


@pytest.mark.slow
def test_the_most_repetitive_match_is_not_taken_for_a_bomb():
    replay = play_here(spec_for(Rules(players=10, decks=3), deals=10, mirror=False)).replay
    leg = replay.legs[0].model_copy(update={"deals": replay.legs[0].deals * 3})
    repeated = replay.model_copy(update={"legs": (leg,) * 10, "deals": 30, "mirror": True})
    assert decode(encode(repeated)) == repeated


def with_header(**changes):
    title, header, rest = TEXT.split(b"\n", 2)
    return gzip.compress(b"\n".join([title, json.dumps(json.loads(header) | changes).encode(), rest]))


def with_line(column, line):
    lines = TEXT.split(b"\n")
    lines[2 + 4 * column] = line
    return gzip.compress(b"\n".join(lines))


REFUSED = {
    "empty": (b"", "not a replay file: it is empty"),
    "an export": (b' {"rules": {}}', "an export cannot be read back"),
    "other gzip": (gzip.compress(b"a list of names, say, and no replay"), "not a replay file"),
    "newer": (gzip.compress(TEXT.replace(b"replay 1", b"replay 2")), "format 2.*Upgrade"),
    "cut short": (DATA[:-9], "cut short"),
    "checksum": (DATA[:-6] + b"xx" + DATA[-4:], "checksum"),
    "two files": (DATA * 2, "follows its end"),
    "missing deal": (gzip.compress(TEXT.rpartition(b"\n")[0].rpartition(b"\n")[0] + b"\n"), "its header counts"),
    "bad rules": (with_header(rules={"players": 99}), "players must be a whole number"),
    "few bots": (with_header(bots=["a"]), "one entry for each player"),
    "stranger's fault": (
        with_header(faults=[{"bot": 7, "leg": 0, "verdict": "crash", "detail": ""}]),
        "not at the table",
    ),
    "late fault": (with_header(faults=[{"bot": 0, "leg": 5, "verdict": "crash", "detail": ""}]), "not played"),
    "seat twice": (with_line(0, b"[[0,0,1,2],0,[],[],null]"), "each seat once"),
    "far leader": (with_line(0, b"[[0,1,2,3],8,[],[],null]"), "not at the table"),
    "nested": (with_line(0, b"[" * 60_000), "not laid out"),
    "odd card": (with_line(1, b"\x1b a b c"), "not laid out"),
    "no think times": (with_line(4, b""), "one think time for each move"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_with_the_reason(case):
    data, reason = REFUSED[case]
    with pytest.raises(ReplayError, match=reason):
        decode(data)


@pytest.mark.parametrize("filling", [b"0", b"\n", b"[" * 999 + b"\n"])
def test_a_bomb_is_refused_in_little_memory(filling):
    bomb = gzip.compress(b"president-arena replay 1\n" + filling * (40_000_000 // len(filling)), 6)
    tracemalloc.start()
    with pytest.raises(ReplayError, match="more than any match could"):
        decode(bomb)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20_000_000


@pytest.mark.slow
def test_any_damage_is_refused_or_leaves_a_replay_that_can_be_verified():
    luck, outcomes = random.Random(0), set()
    for _ in range(600):
        text = bytearray(TEXT)
        at = luck.randrange(len(text))
        text[at : at + luck.choice([0, 1, 1, 3])] = luck.choice(
            [b"", b"-", b"_", b" ", b"0", b"3", b"a", b"*", b"\xff"]
        )
        try:
            outcomes.add("differs" if verify(decode(gzip.compress(text, 1))) else "harmless")
        except ReplayError:
            outcomes.add("refused")
    assert outcomes == {"differs", "harmless", "refused"}
