"""Gives a bot's files back to its authors."""

from pathlib import Path

from arena.records.errors import NotFoundError
from arena.service.access import Actor
from arena.service.bots.versions import find_bot, find_version
from arena.service.home import Home


def source_file(home: Home, actor: Actor, name: str, number: int) -> tuple[Path, str]:
    """The stored bundle, and a name to save it under."""
    with home.db.read() as session:
        bot = find_bot(session, name, actor)
        version = find_version(session, bot, number)
        actor.require_reading(version, "download a bot's source")
        if version.removed_at is not None:
            raise NotFoundError(f"Version {version.number} of {bot.name} is no longer stored.")
    path = home.blobs.fetch(version.digest)
    with path.open("rb") as file:
        suffix = "zip" if file.read(2) == b"PK" else "tar"
    return path, f"{bot.name}-v{version.number}.{suffix}"
