"""A replay as a file. The SDK packs and unpacks one, since authors make and read replays too; this checks it."""

import json
from collections.abc import Mapping

from pydantic import ValidationError

from arena.records.errors import ArenaError
from arena.records.replay import Replay
from arena_sdk.president import Rules, RulesError
from arena_sdk.president.errors import NewerRulesError, quoted
from arena_sdk.replays import columns, file

SUFFIX = ".replay"
FORMAT = file.FORMAT
MAX_FILE_BYTES = file.MAX_FILE_BYTES


class ReplayError(ArenaError):
    """A file that cannot be read as a replay."""


def encode(replay: Replay) -> bytes:
    """The same replay always gives the same bytes."""
    legs = [leg.model_dump() for leg in replay.legs]
    return file.encode(replay.model_dump(mode="json", exclude={"legs"}) | {"legs": legs})


def with_names(data: bytes, names: Mapping[int, str]) -> bytes:
    """A stored replay with some bots renamed, by their indexes. If they have those names, it is `data` itself."""
    _, first, *lines, _ = file.unpack(data).decode("ascii").split("\n")
    header = json.loads(first)
    if (bots := [names.get(index, name) for index, name in enumerate(header["bots"])]) == header["bots"]:
        return data
    count = len(lines) // columns.COLUMNS
    return file.pack(
        header | {"bots": bots}, (lines[start : start + count] for start in range(0, len(lines), count or 1))
    )


def decode(data: bytes) -> Replay:
    """Raises `ReplayError` for anything but a well-formed replay, and takes bounded memory whatever `data` is."""
    try:
        return _validated(file.unpack(data))
    except file.UnreadableReplayError as error:
        raise ReplayError(str(error)) from None


def _validated(text: bytes) -> Replay:
    try:
        values = file.parse(text)
        return Replay.model_validate(values | {"rules": Rules.from_stored(values["rules"])})
    except NewerRulesError as error:
        raise ReplayError(str(error)) from None
    except RulesError as error:
        raise file.damaged(f"rules: {error}") from None
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"]))[:60]
        if first["type"] == "extra_forbidden":
            raise ReplayError(str(NewerRulesError(f"the key {quoted(place)}"))) from None
        problem = first["msg"].removeprefix("Value error, ").partition(" '^")[0]
        raise file.damaged(f"{place}: {problem}" if place else problem) from None
    except file.UnreadableReplayError:
        raise
    except file.MALFORMED:
        raise file.damaged("its contents are not laid out as a replay's") from None
