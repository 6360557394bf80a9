"""A replay as a file. The SDK unpacks one, since authors read replays too; this writes it and checks it."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from arena.records.base import newer_rules
from arena.records.errors import ArenaError
from arena.records.replay import Replay
from arena_sdk.replays import columns, file

SUFFIX = ".replay"
FORMAT = file.FORMAT
MAX_FILE_BYTES = file.MAX_FILE_BYTES


class ReplayError(ArenaError):
    """A file that cannot be read as a replay."""


def encode(replay: Replay) -> bytes:
    """The same replay always gives the same bytes."""
    header = replay.model_dump(mode="json", exclude={"legs"})
    header["legs"] = [{"seeds": leg.seeds, "deals": len(leg.deals)} for leg in replay.legs]
    deals = [columns.to_lines(deal.model_dump()) for leg in replay.legs for deal in leg.deals]
    return _pack(header, zip(*deals, strict=True))


def with_names(data: bytes, names: Mapping[int, str]) -> bytes:
    """A stored replay with some bots renamed, by their indexes. If they have those names, it is `data` itself."""
    _, first, *lines, _ = file.unpack(data).decode("ascii").split("\n")
    header = json.loads(first)
    if (bots := [names.get(index, name) for index, name in enumerate(header["bots"])]) == header["bots"]:
        return data
    count = len(lines) // columns.COLUMNS
    return _pack(header | {"bots": bots}, (lines[start : start + count] for start in range(0, len(lines), count or 1)))


def _pack(header: dict[str, Any], blocks: Iterable[Sequence[str]]) -> bytes:
    title = f"{file.TITLE.decode()}{FORMAT}"
    packer = zlib.compressobj(wbits=file.GZIP)
    parts = []
    for lines in [(title, json.dumps(header, separators=(",", ":"))), *blocks]:
        # Each column gets a block, and so a code, of its own.
        parts += [packer.compress("\n".join([*lines, ""]).encode("ascii")), packer.flush(zlib.Z_BLOCK)]
    return b"".join([*parts, packer.flush()])


def decode(data: bytes) -> Replay:
    """Raises `ReplayError` for anything but a well-formed replay, and takes bounded memory whatever `data` is."""
    try:
        return _validated(file.unpack(data))
    except file.UnreadableReplayError as error:
        raise ReplayError(str(error)) from None


def _validated(text: bytes) -> Replay:
    try:
        return Replay.model_validate(file.parse(text), extra="ignore")
    except ValidationError as error:
        if newer := newer_rules(error):
            raise ReplayError(newer) from None
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"]))[:60]
        problem = first["msg"].removeprefix("Value error, ").partition(" '^")[0]
        raise file.damaged(f"{place}: {problem}" if place else problem) from None
    except file.UnreadableReplayError:
        raise
    except file.MALFORMED:
        raise file.damaged("its contents are not laid out as a replay's") from None
