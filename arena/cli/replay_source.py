"""Reads and writes the replays that commands are pointed at."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from arena.records import replay_file
from arena.records.base import Record
from arena.records.errors import NotFoundError
from arena.records.match import MatchRecord, Note, PrivateLog
from arena.records.replay import Replay


class LoadedReplay(NamedTuple):
    replay: Replay
    notes: dict[int, tuple[Note, ...]]
    """Those that the user may see, by the bot's index."""


class _Private(Record):
    """The bots' output and notes. They have a file of their own, so that a replay can be shared without them."""

    replay_sha256: str
    logs: tuple[PrivateLog, ...]


def without_folders(references: Iterable[str]) -> list[str]:
    """Each folder gives way to the replays in it and below it. None is listed twice."""
    every: list[str] = []
    for reference in references:
        path = Path(reference).expanduser()
        if not reference or _is_id(reference) or not path.is_dir():
            every.append(reference)
        elif files := sorted(str(each) for each in path.rglob(f"*{replay_file.SUFFIX}") if each.is_file()):
            every += files
        else:
            raise NotFoundError(f"The folder {reference} holds no {replay_file.SUFFIX} file.")
    return list(dict.fromkeys(every))


def load_replay(reference: str) -> LoadedReplay:
    """A replay's file, or a match's id. A file wins if it is both."""
    path = Path(reference).expanduser()
    if _is_id(reference) and not path.is_file():
        from arena.cli.calling import call
        from arena.service.reports.actions import get_notes, get_replay

        match_id = int(reference)
        return LoadedReplay(replay_file.decode(call(get_replay, match_id).data), call(get_notes, match_id))
    if not path.exists() or path.is_dir():
        raise NotFoundError(f"{reference!r} is neither a replay's file nor a match's id (see `arena matches`).")
    with path.open("rb") as file:
        data = file.read(replay_file.MAX_FILE_BYTES + 1)
    try:
        return LoadedReplay(replay_file.decode(data), _notes_beside(path, data))
    except replay_file.ReplayError as error:
        raise replay_file.ReplayError(f"{path}: {error}") from None


def save_replay(path: Path, record: MatchRecord) -> None:
    data = replay_file.encode(record.replay)
    path.write_bytes(data)
    if any(any(log.output) or log.notes for log in record.logs):
        private = _Private(replay_sha256=hashlib.sha256(data).hexdigest(), logs=record.logs)
        _private_file(path).write_text(private.model_dump_json(indent=1), encoding="utf-8")
    else:
        _private_file(path).unlink(missing_ok=True)


def _is_id(reference: str) -> bool:
    return reference.isascii() and reference.isdigit() and len(reference) < 20


def _private_file(replay: Path) -> Path:
    return replay.with_name(f"{replay.name}.private.json")


def _notes_beside(path: Path, data: bytes) -> dict[int, tuple[Note, ...]]:
    with suppress(OSError, ValidationError):
        private = _Private.model_validate_json(_private_file(path).read_bytes(), extra="ignore")
        if private.replay_sha256 == hashlib.sha256(data).hexdigest():
            return {index: log.notes for index, log in enumerate(private.logs) if log.notes}
    return {}
