"""What one student or team sent, and how to tell a bot among other files."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from arena.records.saved_text import decode
from arena.service.course.identity import Identity
from arena.service.course.unpacking import ARCHIVES, REPORTS, SCRIPTS, contents, is_archive, is_folder, listed

_ONE_BOT = {"bot.toml", "bot.py", "main.py", "__main__.py", "dockerfile", "cargo.toml", "manifest.json", "oci-layout"}
_MOST_TEXT = 2**20


@dataclass
class HandIn:
    """`sent` has its files by their own names, unless `whole` is the bot as it lies."""

    name: str
    people: list[Identity]
    sent: dict[str, Path] = field(default_factory=dict)
    whole: Path | None = None
    set_aside: list[str] = field(default_factory=list)
    """Each file's name, with the reason in brackets."""
    late: bool = False
    sent_at: datetime | None = None
    local_time: datetime | None = None
    """When it was sent, from a course site that gives no time zone."""
    plain: bool = False
    """It is a file or folder that no course site named."""
    problem: str | None = None
    """Why it cannot be an entry that plays."""

    def take_attempts(self, attempts: Sequence[dict[str, Path]], times: Sequence[datetime | None]) -> None:
        """The last attempt that holds a bot counts, with whatever was sent after it. They are given oldest first."""
        with_a_bot = [at for at, files in enumerate(attempts) if any(map(_is_a_bot, files, files.values()))]
        first = max(with_a_bot, default=0)
        for at, files in enumerate(attempts):
            self.set_aside += [f"{name} (an earlier attempt)" for name in files if at < first or name in self.sent]
            self.sent |= files if at >= first else {}
            if at == first or not all(name.lower().endswith(REPORTS) for name in files):
                self.local_time = times[at]


def plain_file(source: Path) -> HandIn:
    """It is named after its file."""
    name = source.resolve().name if source.name in ("", "..") else source.name
    if source.is_file():
        name = next((name[: -len(suffix)] for suffix in (*SCRIPTS, *ARCHIVES) if name.lower().endswith(suffix)), name)
    return HandIn(name, [Identity(name=name)], whole=source, plain=True)


def files_in(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in listed(folder)}


def is_one_bot(folder: Path) -> bool:
    return not _ONE_BOT.isdisjoint(item.name.lower() for item in contents(folder))


def looks_like_a_bot(item: Path, depth: int = 2) -> bool:
    if is_folder(item):
        inside = contents(item) if depth and os.access(item, os.R_OK) else []
        return bool(inside) and (is_one_bot(item) or any(looks_like_a_bot(each, depth - 1) for each in inside))
    return is_archive(item) or (item.suffix in SCRIPTS and bool(re.search(r"\brun\(|\(Bot\)", start_of(item))))


def start_of(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return ""
    with suppress(OSError), path.open("rb") as file:
        return decode(file.read(_MOST_TEXT)).text
    return ""


def _is_a_bot(name: str, path: Path) -> bool:
    return name.lower() in _ONE_BOT or looks_like_a_bot(path)
