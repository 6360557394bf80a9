"""Finds and stores bots and their versions. All of it runs in a transaction."""

from typing import Any

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.records.match import Entrant
from arena.records.program import Program
from arena.service.access import Actor
from arena.service.actions import note
from arena.service.bots.house_code import house_entrants
from arena.service.ladders.entries import SEATED
from arena.service.names import name_key, no_such, split_version
from arena.service.visibility import is_public_bot, visible_bots
from arena.store.base import LARGEST_ID
from arena.store.bots import Bot, Entry, Ladder, Version


def bot_named(session: Session, name: str) -> Bot | None:
    return session.scalar(select(Bot).where(Bot.key == name_key(name)))


def names_a_bot(session: Session, reference: str) -> bool:
    """Whether the NAME of `NAME` or `NAME@NUMBER` is a bot's."""
    return bool(bot_named(session, reference) or bot_named(session, reference.rpartition("@")[0]))


def holder_of(session: Session, name: str) -> Bot | None:
    """The bot that has a name which someone has chosen, if any does."""
    bot = bot_named(session, name)
    # A full-width colon reads as the one in TOURNAMENT:NAME, and must not find out whether such a bot exists.
    if ":" in name_key(name) and (bot is None or ":" in bot.name):
        raise ArenaError("A bot's name cannot contain a colon of any kind.")
    return bot


def find_bot(session: Session, name: str, actor: Actor) -> Bot:
    if (bot := session.scalar(select(Bot).where(Bot.key == name_key(name), visible_bots(actor)))) is None:
        raise no_such("bot", name, session.scalars(select(Bot.name).where(visible_bots(actor))))
    return bot


def note_bot(session: Session, bot: Bot, old: dict[str, Any] | None = None, **new: Any) -> None:
    """A bot's name can tell who wrote it, so its row of the history is about all of its authors."""
    authors = (person_id for version in bot.versions for person_id in version.person_ids)
    note(session, bot.name, old=old, new=new, people=[bot.person_id, *authors])


def find_version(session: Session, bot: Bot, number: int | None = None) -> Version:
    """The version with this number, or the latest."""
    query = select(Version).where(Version.bot_id == bot.id).order_by(Version.number.desc()).limit(1)
    if number is not None:
        query = query.where(Version.number == max(0, min(number, LARGEST_ID)))
    if (version := session.scalar(query)) is None:
        raise NotFoundError(f"{bot.name} has no version {number}.")
    return version


def playable_version(session: Session, reference: str, ladder: Ladder | None = None, *, actor: Actor) -> Version:
    """The version that `NAME@NUMBER` means. `NAME` alone is the one on `ladder`, or else the newest that plays."""
    numbered = split_version(reference)
    if numbered and bot_named(session, reference) is None:
        version = find_version(session, find_bot(session, numbered[0], actor), numbered[1])
    else:
        bot = find_bot(session, reference, actor)
        seated = exists().where(Entry.version_id == Version.id, Entry.state.in_(SEATED))
        here = seated.where(Entry.ladder_id == ladder.id) if ladder else seated
        passed = exists().where(Entry.version_id == Version.id, Entry.joined_after.is_not(None))
        order = (here.desc(), seated.desc(), Version.retired_at.is_(None).desc(), passed.desc(), Version.number.desc())
        version = session.scalars(select(Version).where(Version.bot_id == bot.id).order_by(*order).limit(1)).one()
    require_playable(version)
    return version


def require_playable(version: Version) -> None:
    name = f"Version {version.number} of {version.bot.name}"
    if version.bot.disabled_reason is not None:
        raise ArenaError(f"{version.bot.name} is disabled: {version.bot.disabled_reason}")
    if version.removed_at is not None:
        raise ArenaError(f"{name} is no longer stored. Submit it again.")
    if version.program is None:
        raise ArenaError(f"{name} {'could not be built' if version.failure else 'is not built yet'}.")


def require_public(session: Session, bot: Bot) -> None:
    """For what would put a bot's name and results before everyone."""
    if not session.scalar(select(exists().where(Bot.id == bot.id, is_public_bot()))):
        raise NotAllowedError(f"{bot.name} belongs to a private tournament. Upload it as a bot of its own first.")


def add_version(session: Session, bot: Bot, digest: str, size: int) -> Version:
    session.add(bot)
    session.flush()
    latest = session.scalar(select(func.max(Version.number)).where(Version.bot_id == bot.id)) or 0
    version = Version(bot=bot, number=latest + 1, digest=digest, size=size)
    session.add(version)
    session.flush()
    return version


def entrant_of(version: Version) -> Entrant:
    """A house bot needs no sandbox, unless this version is one that an earlier release shipped."""
    for shipped in house_entrants().values() if version.bot.house else ():
        if shipped.digest == version.digest:
            return shipped.model_copy(update={"name": version.bot.name})
    return Entrant(name=version.bot.name, digest=version.digest, program=Program.model_validate(version.program))
