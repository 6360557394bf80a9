"""The house's own bots: they fill short tables and are the opponents in validation."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import PlatformError
from arena.records.match import HouseBot
from arena.records.program import NO_SANDBOX
from arena.sandbox.bundles import pack
from arena.service.access import Actor
from arena.service.bots.versions import add_version, bot_named, find_version
from arena.service.home import Home
from arena.service.ladders.entries import activate
from arena.service.visibility import visible_bots
from arena.shipped import example_bots
from arena.store.bots import Bot, Entry, EntryState, Ladder, Version

HOUSE_BOTS: tuple[str, ...] = get_args(HouseBot)
SEARCHER = "montecarlo"
"""It is too slow to fill tables. It is stored when a challenge first names it, and plays in a sandbox, on the clock."""
# Packing them again would be most of what a small upload costs.
_digests: dict[Path, str] = {}


def ensure_house_bots(home: Home, names: Sequence[str] = HOUSE_BOTS) -> None:
    """Store this release's house bots, if they are not stored yet. They are our own code, so no sandbox is needed."""
    folders = example_bots()
    with home.db.read() as session:
        if all(_is_stored(session, name, _digests.get(folders[name], "")) for name in names):
            return
    for name in names:
        with home.blobs.scratch() as scratch:
            bundle = pack(folders[name], scratch / "bundle", home.settings.sandbox)
            _digests[folders[name]] = bundle.digest
            with home.db.read() as session:
                if _is_stored(session, name, bundle.digest):
                    continue
            with home.open_sandbox(NO_SANDBOX) as sandbox:
                program = sandbox.build(scratch / "bundle", scratch / "artifact").program
            with home.db.write() as session:
                if not _is_stored(session, name, bundle.digest):
                    home.blobs.keep(scratch / "bundle", bundle.digest)
                    home.blobs.keep(scratch / "artifact", program.artifact)
                    bot = _bot(session, name) or Bot(name=f"house:{name}", key=f"house:{name}", house=True)
                    add_version(session, bot, bundle.digest, bundle.size).program = program.model_dump(mode="json")


def house_version(session: Session, name: str) -> Version:
    if (bot := _bot(session, name)) is None:
        raise PlatformError("The house bots are not stored yet. A scheduler stores them as it starts.")
    return find_version(session, bot)


def house_entries(session: Session, ladder: Ladder) -> list[Entry]:
    """The house's entries on a ladder. They are rated like any other, and never listed."""
    entries = []
    for name in HOUSE_BOTS:
        version = house_version(session, name)
        entry = session.scalar(select(Entry).where(Entry.version_id == version.id, Entry.ladder_id == ladder.id))
        if entry is None:
            entry = Entry(ladder=ladder, bot=version.bot, version=version, state=EntryState.VALIDATING)
            session.add(entry)
            session.flush()
            activate(session, entry)
        entries.append(entry)
    return entries


def opponent_name(session: Session, name: str, actor: Actor) -> str:
    """`thrifty` means the house's, as it does to `arena play`, unless someone's bot has that name."""
    if name not in (*HOUSE_BOTS, SEARCHER) or session.scalar(select(Bot).where(Bot.key == name, visible_bots(actor))):
        return name
    return f"house:{name}"


def _bot(session: Session, name: str) -> Bot | None:
    return bot_named(session, f"house:{name}")


def _is_stored(session: Session, name: str, digest: str) -> bool:
    bot = _bot(session, name)
    return bot is not None and find_version(session, bot).digest == digest
