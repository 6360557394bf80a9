"""A replay as a file: gzip over a line with the format's version, a line of JSON, and the deals in columns."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from pydantic import ValidationError

from arena.records import replay_columns
from arena.records.base import newer_rules
from arena.records.errors import ArenaError
from arena.records.replay import MAX_DEALS, MAX_SEATS, Replay

SUFFIX = ".replay"
FORMAT = 1
MAX_FILE_BYTES = 16 * 1024 * 1024
"""More than the longest match at the largest table takes."""

_TITLE = b"president-arena replay "
_GZIP = 31
_GZIP_MAGIC = b"\x1f\x8b"
_MAX_LINE = 64 * 1024
# Real replays shrink less than twentyfold once they outgrow gzip's window, so only a large file may unpack to much.
_ANY_FILE_MAY_UNPACK_TO = 4 * 1024 * 1024
_MAX_RATIO = 25
_MAX_UNPACKED = 64 * 1024 * 1024


class ReplayError(ArenaError):
    """A file that cannot be read as a replay."""


def encode(replay: Replay) -> bytes:
    """The same replay always gives the same bytes."""
    header = replay.model_dump(mode="json", exclude={"legs"})
    header["legs"] = [{"seeds": leg.seeds, "deals": len(leg.deals)} for leg in replay.legs]
    deals = [replay_columns.to_lines(deal) for leg in replay.legs for deal in leg.deals]
    return _pack(header, zip(*deals, strict=True))


def with_names(data: bytes, names: Mapping[int, str]) -> bytes:
    """A stored replay with some bots renamed, by their indexes. If they have those names, it is `data` itself."""
    _, first, *lines, _ = _unpack(data).decode("ascii").split("\n")
    header = json.loads(first)
    if (bots := [names.get(index, name) for index, name in enumerate(header["bots"])]) == header["bots"]:
        return data
    count = len(lines) // replay_columns.COLUMNS
    return _pack(header | {"bots": bots}, (lines[start : start + count] for start in range(0, len(lines), count or 1)))


def _pack(header: dict[str, Any], columns: Iterable[Sequence[str]]) -> bytes:
    title = f"{_TITLE.decode()}{FORMAT}"
    packer = zlib.compressobj(wbits=_GZIP)
    parts = []
    for lines in [(title, json.dumps(header, separators=(",", ":"))), *columns]:
        # Each column gets a block, and so a code, of its own.
        parts += [packer.compress("\n".join([*lines, ""]).encode("ascii")), packer.flush(zlib.Z_BLOCK)]
    return b"".join([*parts, packer.flush()])


def decode(data: bytes) -> Replay:
    """Raises `ReplayError` for anything but a well-formed replay, and takes bounded memory whatever `data` is."""
    text = _unpack(data)
    try:
        return _parse(text)
    except ValidationError as error:
        if newer := newer_rules(error):
            raise ReplayError(newer) from None
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"]))[:60]
        problem = first["msg"].removeprefix("Value error, ").partition(" '^")[0]
        raise _damaged(f"{place}: {problem}" if place else problem) from None
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        raise _damaged("its contents are not laid out as a replay's") from None


def _damaged(why: str) -> ReplayError:
    return ReplayError(f"This replay is damaged: {why}.")


def _unpack(data: bytes) -> bytes:
    if not data.startswith(_GZIP_MAGIC):
        hint = " It looks like JSON: an export cannot be read back." if data[:20].lstrip().startswith(b"{") else ""
        raise ReplayError(f"This is not a replay file{'' if data else ': it is empty'}.{hint}")
    unpacker = zlib.decompressobj(_GZIP)
    limit = min(_MAX_UNPACKED, _ANY_FILE_MAY_UNPACK_TO + _MAX_RATIO * len(data))
    try:
        text = unpacker.decompress(data, limit)
    except zlib.error:
        raise _damaged("it does not match its checksum") from None
    if len(text) > len(_TITLE) or unpacker.eof:
        _check_title(text[:64].partition(b"\n")[0])
    if len(text) >= limit or len(data) > MAX_FILE_BYTES:
        raise _damaged("it holds more than any match could")
    if not unpacker.eof:
        raise _damaged("it is cut short")
    if unpacker.unused_data:
        raise _damaged("something follows its end")
    return text


def _check_title(title: bytes) -> None:
    version = title.removeprefix(_TITLE)
    if version == title or not version.isdigit():
        raise ReplayError("This is not a replay file.")
    if int(version) != FORMAT:
        raise ReplayError(
            f"This replay is in format {int(version)}, and this program reads format {FORMAT}. Upgrade president-arena."
        )


def _parse(text: bytes) -> Replay:
    if text.count(b"\n") > 2 + replay_columns.COLUMNS * MAX_SEATS * MAX_DEALS:
        raise _damaged("it holds more than any match could")
    _, first, *lines, end = text.decode("ascii").split("\n")
    if max(map(len, [first, *lines])) > _MAX_LINE:
        raise _damaged("it holds more than any match could")
    # JSON can spell half of a surrogate pair, which no page or file could then hold.
    header = json.loads(json.dumps(json.loads(first), ensure_ascii=False).encode(errors="replace"))
    count = sum(leg["deals"] for leg in header["legs"])
    if end or len(lines) != replay_columns.COLUMNS * count:
        raise _damaged("its deals are not the ones that its header counts")
    deals = (replay_columns.from_lines(lines[number::count]) for number in range(count))
    header["legs"] = [leg | {"deals": tuple(islice(deals, leg["deals"]))} for leg in header["legs"]]
    return Replay.model_validate(header, extra="ignore")
