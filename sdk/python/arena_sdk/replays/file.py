"""A replay file: gzip over a line with the format's version, a line of JSON, and the deals in columns."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from arena_sdk.president import PresidentError
from arena_sdk.replays import columns

FORMAT = 1
MAX_FILE_BYTES = 16 * 1024 * 1024
"""More than the longest match at the largest table takes."""
MAX_DEALS = 1_000
MAX_SEATS = 10
TITLE = b"president-arena replay "
GZIP = 31
MALFORMED = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError)
"""What comes of reading contents that are not laid out as a replay's."""

_GZIP_MAGIC = b"\x1f\x8b"
_MAX_LINE = 64 * 1024
# Real replays shrink less than twentyfold once they outgrow gzip's window, so only a large file may unpack to much.
_ANY_FILE_MAY_UNPACK_TO = 4 * 1024 * 1024
_MAX_RATIO = 25
MAX_UNPACKED = 64 * 1024 * 1024


class UnreadableReplayError(PresidentError):
    """Not a replay, or a damaged one."""


def damaged(why: str) -> UnreadableReplayError:
    return UnreadableReplayError(f"This replay is damaged: {why}.")


def encode(match: Mapping[str, Any]) -> bytes:
    """The reverse of `unpack` and `parse`."""
    legs = [{"seeds": leg["seeds"], "deals": len(leg["deals"])} for leg in match["legs"]]
    deals = [columns.to_lines(deal) for leg in match["legs"] for deal in leg["deals"]]
    return pack({**match, "legs": legs}, zip(*deals, strict=True))


def pack(header: dict[str, Any], blocks: Iterable[Sequence[str]]) -> bytes:
    title = f"{TITLE.decode()}{FORMAT}"
    packer = zlib.compressobj(wbits=GZIP)
    parts = []
    for lines in [(title, json.dumps(header, separators=(",", ":"))), *blocks]:
        # Each column gets a block, and so a code, of its own.
        parts += [packer.compress("\n".join([*lines, ""]).encode("ascii")), packer.flush(zlib.Z_BLOCK)]
    return b"".join([*parts, packer.flush()])


def unpack(data: bytes) -> bytes:
    if not data.startswith(_GZIP_MAGIC):
        hint = " It looks like JSON: an export cannot be read back." if data[:20].lstrip().startswith(b"{") else ""
        raise UnreadableReplayError(f"This is not a replay file{'' if data else ': it is empty'}.{hint}")
    unpacker = zlib.decompressobj(GZIP)
    limit = min(MAX_UNPACKED, _ANY_FILE_MAY_UNPACK_TO + _MAX_RATIO * len(data))
    try:
        text = unpacker.decompress(data, limit)
    except zlib.error:
        raise damaged("it does not match its checksum") from None
    if len(text) > len(TITLE) or unpacker.eof:
        _check_title(text[:64].partition(b"\n")[0])
    if len(text) >= limit or len(data) > MAX_FILE_BYTES:
        raise damaged("it holds more than any match could")
    if not unpacker.eof:
        raise damaged("it is cut short")
    if unpacker.unused_data:
        raise damaged("something follows its end")
    return text


def _check_title(title: bytes) -> None:
    version = title.removeprefix(TITLE)
    if version == title or not version.isdigit():
        raise UnreadableReplayError("This is not a replay file.")
    if int(version) != FORMAT:
        raise UnreadableReplayError(
            f"This replay is in format {int(version)}, and this program reads format {FORMAT}. Upgrade president-arena."
        )


def parse(text: bytes) -> dict[str, Any]:
    """The fields of a replay, unchecked. It may raise any of `MALFORMED`."""
    if text.count(b"\n") > 2 + columns.COLUMNS * MAX_SEATS * MAX_DEALS:
        raise damaged("it holds more than any match could")
    _, first, *lines, end = text.decode("ascii").split("\n")
    if max(map(len, [first, *lines])) > _MAX_LINE:
        raise damaged("it holds more than any match could")
    # JSON can spell half of a surrogate pair, which no page or file could then hold.
    header: dict[str, Any] = json.loads(json.dumps(json.loads(first), ensure_ascii=False).encode(errors="replace"))
    count = sum(leg["deals"] for leg in header["legs"])
    if end or len(lines) != columns.COLUMNS * count:
        raise damaged("its deals are not the ones that its header counts")
    deals = (columns.from_lines(lines[number::count]) for number in range(count))
    header["legs"] = [leg | {"deals": tuple(islice(deals, leg["deals"]))} for leg in header["legs"]]
    return header
