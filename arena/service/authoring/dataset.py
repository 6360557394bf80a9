"""Writes the decisions of many matches as a dataset, one match at a time."""

import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

from arena.records.errors import ArenaError
from arena.records.replay import Replay
from arena.records.replay_export import export
from arena.service.names import name_key
from arena_sdk.president import PresidentError
from arena_sdk.replays import decisions
from arena_sdk.replays.dataset import row_of


@dataclass
class DatasetWriter:
    file: BinaryIO
    bot: str | None = None
    """If it is given, no other bot's decisions are written."""
    forced: bool = False
    matches: int = 0
    rows: int = 0

    def add(self, match: str, replay: Replay) -> bool:
        """False if the bot did not play in it."""
        names = {name for name in replay.bots if self.bot is None or name_key(name) == name_key(self.bot)}
        try:
            for name in [None] if self.bot is None else sorted(names):
                for decision in decisions(export(replay), name, forced=self.forced):
                    self.file.write(json.dumps(row_of(decision, match), separators=(",", ":")).encode() + b"\n")
                    self.rows += 1
        except PresidentError as error:
            raise ArenaError(f"Match {match}: {error}") from None
        self.matches += bool(names)
        return bool(names)


@contextmanager
def packed_as(path: Path, file: BinaryIO) -> Iterator[BinaryIO]:
    """Compresses what is written if the name ends in `.gz`. The same rows always give the same bytes."""
    if path.suffix != ".gz":
        yield file
        return
    with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as packed:
        yield cast(BinaryIO, packed)
