"""Takes an upload in, and enters versions on ladders. A scheduler then builds and validates them."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.records.errors import DiskFullError, NotAllowedError
from arena.records.owner import NOBODY, Owner
from arena.records.text import counted
from arena.sandbox.bundles import pack
from arena.service.access import Actor
from arena.service.actions import acting
from arena.service.bots.house import ensure_house_bots, house_version
from arena.service.bots.jobs import queue_build, queue_match
from arena.service.bots.owners import (
    new_owner,
    owned_by,
    owner_name,
    owner_named,
    people_of,
    record_authors,
    team_or_self,
)
from arena.service.bots.validation import OPPONENT, validation_spec
from arena.service.bots.versions import add_version, entrant_of, holder_of, note_bot
from arena.service.home import Home
from arena.service.ladders.entries import SEATED, disqualification
from arena.service.ladders.ladders import accepts_entries, deadline_for, find_ladder, ladder_limits, require_open
from arena.service.names import clean_name, name_key, usable_name
from arena.service.settings import Settings
from arena.store.base import now
from arena.store.bots import Author, Bot, Entry, EntryState, Ladder, Version
from arena.store.matches import Purpose
from arena_sdk.president import Rules

# A moment before every deadline.
_IN_TIME = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Quota:
    """What one owner may keep."""

    bots: int
    stored_mb: int


@dataclass(frozen=True)
class Receipt:
    bot: str
    version: int
    version_id: int
    warnings: tuple[str, ...] = ()


def submit(
    home: Home,
    source: Path,
    name: str | None = None,
    ladders: Sequence[str] | None = (),
    *,
    actor: Actor,
    owner: str | None = None,
    received_at: datetime | None = None,
    quota: Quota | None = None,
    late: bool = False,
) -> Receipt:
    """Store a new version and queue its build. A refused upload leaves nothing behind.

    With no `ladders` it goes to those that the bot is on, or to the default one; with None it is only built.
    A new bot belongs to the actor, or to the `owner` that the organiser names, or to their team if they have one.
    The version records who makes up the bot's owner now, and only they can ever read it.
    With `late`, the organiser has it taken after the deadline, and the entry records that.
    """
    if late and not actor.organiser:
        raise NotAllowedError("Only the organiser may submit after the deadline.")
    received_at = received_at or now()
    name = None if name is None else clean_name(name, "bot")
    require_room(home)
    ensure_house_bots(home)
    with home.blobs.scratch() as scratch:
        bundle = pack(source, scratch / "bundle", home.settings.sandbox)
        with home.db.write() as session:
            bot = _bot_for_upload(session, name or usable_name(bundle.name), actor, owner)
            authors = people_of(session, bot.owned_by)
            warnings = bundle.warnings
            # Anyone may have signed up under the name that the organiser has in mind.
            if bot.id is None and not actor.is_or_is_in(bot.owned_by) and any(each.user for each in authors):
                account = owner_name(session, bot.owned_by)
                warnings += (f"The site's account {account!r} owns this bot, and can read its source and output.",)
            targets = (
                [] if ladders is None else _target_ladders(session, bot, ladders, _IN_TIME if late else received_at)
            )
            if quota:
                _require_within(session, quota, bot, bundle.digest, bundle.size)
            version = add_version(session, bot, bundle.digest, bundle.size)
            version.received_at, version.sender_id = received_at, actor.person_id
            record_authors(version, [each.id for each in authors], bot.team_id)
            version.add_warnings(bundle.warnings)
            for ladder in targets:
                entry = enter_version(session, home.settings, version, ladder)
                if late and received_at > (deadline_for(ladder, bot.owned_by) or received_at):
                    entry.late_by = actor.name or "the organiser"
            if late or (actor.name and not actor.is_or_is_in(bot.owned_by)):
                with acting("bots.submit", actor):
                    note_bot(session, bot, version=version.number, late=late)
            queue_build(session, version)
            home.blobs.keep(scratch / "bundle", bundle.digest)
            return Receipt(bot.name, version.number, version.id, warnings)


def enter_version(session: Session, settings: Settings, version: Version, ladder: Ladder) -> Entry:
    if reason := disqualification(session, version.bot, ladder):
        raise NotAllowedError(f"{version.bot.name} is disqualified from the ladder {ladder.name!r}: {reason}")
    entry = Entry(ladder=ladder, bot=version.bot, version=version, state=EntryState.VALIDATING)
    session.add(entry)
    session.flush()
    if version.program is not None:
        queue_validation(session, settings, entry)
    return entry


def queue_validation(session: Session, settings: Settings, entry: Entry) -> None:
    rules, opponent = Rules.from_stored(entry.ladder.rules), house_version(session, OPPONENT)
    limits, deals = ladder_limits(settings, entry.ladder), settings.ladder.validation_deals
    queue_match(
        session,
        Purpose.VALIDATION,
        validation_spec(rules, limits, deals, entrant_of(entry.version), entrant_of(opponent)),
        [entry.version, *[opponent] * (rules.players - 1)],
        version_id=entry.version_id,
        entry_id=entry.id,
        ladder_id=entry.ladder_id,
    )


def require_room(home: Home) -> None:
    free_mb, needed_mb = shutil.disk_usage(home.created()).free // 2**20, home.settings.scheduler.min_free_mb
    if free_mb < needed_mb:
        raise DiskFullError(f"The arena's disk is full: {free_mb:,} MB are free, and it needs {needed_mb:,}.")


def _bot_for_upload(session: Session, name: str, actor: Actor, owner: str | None) -> Bot:
    claimed, bot = _claimed_owner(session, actor, owner), holder_of(session, name)
    if bot is None:
        return Bot(name=name, key=name_key(name), owned_by=team_or_self(session, claimed))
    # An organiser who is signed in must name the owner, so as not to replace a namesake by accident.
    if bot.house or (claimed != NOBODY and bot.owned_by not in (claimed, team_or_self(session, claimed))):
        raise NotAllowedError(f"The name {bot.name!r} belongs to someone else's bot. Choose another.")
    if bot.disabled_reason is not None:
        raise NotAllowedError(f"{bot.name} is disabled: {bot.disabled_reason}")
    return bot


def _claimed_owner(session: Session, actor: Actor, owner: str | None) -> Owner:
    if actor.organiser:
        return (owner_named(session, owner) or new_owner(session, owner)) if owner else Owner(actor.person_id)
    own_side = people_of(session, team_or_self(session, Owner(actor.person_id)))
    names = [actor.team or "", *(each.user.name for each in own_side if each.user)]
    if actor.person_id is None or (owner and name_key(owner) not in map(name_key, names)):
        raise NotAllowedError("A bot can only be submitted in its owner's name.")
    return Owner(actor.person_id)


def _target_ladders(session: Session, bot: Bot, names: Sequence[str], moment: datetime) -> list[Ladder]:
    ladders = list(dict.fromkeys(find_ladder(session, name) for name in names))
    if not ladders and bot.id is not None:
        entries = session.scalars(select(Entry).where(Entry.bot_id == bot.id).order_by(Entry.id)).all()
        current = [entry for entry in entries if entry.state in (*SEATED, EntryState.VALIDATING)]
        entered = dict.fromkeys(entry.ladder for entry in current or entries[-1:])
        ladders = [ladder for ladder in entered if accepts_entries(ladder, moment, bot.owned_by)]
        ladders = [ladder for ladder in ladders if not disqualification(session, bot, ladder)] or ladders
    ladders = ladders or [find_ladder(session, None)]
    for ladder in ladders:
        require_open(ladder, moment, bot.owned_by)
    return ladders


def require_room_for_bot(session: Session, owner: Owner, bot: Bot, most: int) -> None:
    kept = (owned_by(owner), Bot.tournament_id.is_(None), Version.retired_at.is_(None))
    if len(set(session.scalars(select(Version.bot_id).join(Version.bot).where(*kept))) - {bot.id}) >= most:
        raise NotAllowedError(f"An owner may have {counted(most, 'bot')}. Retire one, or upload a new version.")


def _require_within(session: Session, quota: Quota, bot: Bot, digest: str, size: int) -> None:
    require_room_for_bot(session, bot.owned_by, bot, quota.bots)
    # An upload counts against those it was made for, wherever its bot has gone since.
    alone = Version.team_id.is_(None) & Version.authors.any(Author.person_id == bot.person_id)
    theirs = alone if bot.team_id is None else Version.team_id == bot.team_id
    stored = (theirs, Bot.tournament_id.is_(None), Version.removed_at.is_(None), Version.digest != digest)
    files = select(Version.digest, Version.size).join(Version.bot).where(*stored).distinct().subquery()
    total = size + (session.scalar(select(func.sum(files.c.size))) or 0)
    if total > quota.stored_mb * 2**20:
        raise NotAllowedError(
            f"An owner may store {quota.stored_mb:,} MB, and this upload would make it {total / 2**20:,.1f} MB. "
            "Retire old versions; their room is freed when the arena removes them."
        )
