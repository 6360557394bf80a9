"""Records that gain a field stay readable, by the release before and the release after."""

import gzip
import json
from pathlib import Path

from arena.records import replay_file
from arena.records.base import later
from arena.records.limits import Limits

SAMPLE = Path(__file__).parent / "samples" / "format-1.replay"


class LaterLimits(Limits):
    gpu_mb: int = later(0, ge=0)


def test_a_later_field_is_written_only_when_it_is_in_use():
    assert LaterLimits().model_dump_json() == Limits().model_dump_json()
    assert LaterLimits(gpu_mb=5).model_dump() == Limits().model_dump() | {"gpu_mb": 5}


def sample_with(**tables):
    title, header, rest = gzip.decompress(SAMPLE.read_bytes()).split(b"\n", 2)
    values = json.loads(header)
    values |= {name: values.get(name, {}) | keys for name, keys in tables.items()}
    return gzip.compress(b"\n".join([title, json.dumps(values).encode(), rest]))


def test_a_replay_with_keys_of_a_later_release_reads_the_same():
    newer = sample_with(limits={"gpu_mb": 5}, weather={"rain": True})
    assert replay_file.decode(newer) == replay_file.decode(SAMPLE.read_bytes())
