"""Changes which version plays where: entering, leaving, rolling back, retiring and disabling.

A deadline is compared with `asked_at`, as a request may wait for the write lock until after it.
"""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import ORGANISER, Actor
from arena.service.bots.submissions import Receipt, enter_version
from arena.service.bots.versions import (
    find_bot,
    find_version,
    note_bot,
    playable_version,
    require_playable,
    require_public,
)
from arena.service.home import Home
from arena.service.ladders.entries import SEATED, last_match_id, leave_leaderboard, set_state, take_place
from arena.service.ladders.ladders import accepts_entries, find_ladder, require_open, require_visible_ladder
from arena.store.base import now
from arena.store.bots import Bot, Entry, EntryState, Ladder, LadderState, Version
from arena.store.jobs import Job, JobState
from arena.store.matches import Purpose

_CURRENT = (*SEATED, EntryState.VALIDATING)


def enter(
    home: Home,
    actor: Actor,
    name: str,
    ladder: str | None = None,
    number: int | None = None,
    *,
    asked_at: datetime | None = None,
) -> Receipt:
    """Enter a stored version on a ladder: the one numbered, or the newest that plays. It is validated there first."""
    asked_at = asked_at or now()
    with home.db.write() as session:
        bot = own_bot(session, actor, name)
        version = (
            playable_version(session, bot.name, actor=actor) if number is None else find_version(session, bot, number)
        )
        require_visible_ladder(home, actor, ladder)
        return _enter(session, home, version, [find_ladder(session, ladder)], asked_at)


def roll_back(
    home: Home,
    actor: Actor,
    name: str,
    number: int | None = None,
    ladder: str | None = None,
    *,
    asked_at: datetime | None = None,
) -> Receipt:
    """Go back to a version, by default the one before the current. It is validated and placed afresh."""
    asked_at = asked_at or now()
    with home.db.write() as session:
        bot = own_bot(session, actor, name)
        current = [entry for entry in _current_entries(session, bot) if entry.state in SEATED]
        ladders = [entry.ladder for entry in current if accepts_entries(entry.ladder, asked_at, bot.owned_by)]
        if ladder is not None or not ladders:
            ladders = [find_ladder(session, ladder)]
        if number is not None:
            return _enter(session, home, find_version(session, bot, number), ladders, asked_at)
        playing = max((entry.version.number for entry in current if entry.ladder in ladders), default=None)
        passed = exists().where(Entry.version_id == Version.id, Entry.joined_after.is_not(None))
        earlier = select(Version).where(Version.bot_id == bot.id, passed, Version.retired_at.is_(None))
        if playing is not None:
            earlier = earlier.where(Version.number < playing)
        if (version := session.scalar(earlier.order_by(Version.number.desc()).limit(1))) is None:
            raise ArenaError(f"{bot.name} has no earlier version that passed its validation and is not retired.")
        return _enter(session, home, version, ladders, asked_at)


def leave(home: Home, actor: Actor, name: str, ladder: str | None = None, *, asked_at: datetime | None = None) -> None:
    asked_at = asked_at or now()
    with home.db.write() as session:
        bot, found = own_bot(session, actor, name), find_ladder(session, ladder)
        entries = [entry for entry in _current_entries(session, bot) if entry.ladder is found]
        if found.state == LadderState.CLOSED or not actor.organiser:
            require_open(found, asked_at, bot.owned_by)
        if not entries:
            raise ArenaError(f"{bot.name} is not on the ladder {found.name!r}.")
        for entry in entries:
            _withdraw(session, entry)
        note_bot(session, bot, ladder=found.name)


def retire(home: Home, actor: Actor, name: str, number: int | None = None, *, asked_at: datetime | None = None) -> None:
    """Take one version, or all, out of play. Their results stay, and retention may then remove their files."""
    asked_at = asked_at or now()
    with home.db.write() as session:
        bot = own_bot(session, actor, name)
        versions = bot.versions if number is None else [find_version(session, bot, number)]
        for entry in _current_entries(session, bot):
            if entry.version in versions:
                if not actor.organiser:
                    require_open(entry.ladder, asked_at, bot.owned_by)
                _withdraw(session, entry)
        for version in versions:
            version.retired_at = version.retired_at or now()
        note_bot(session, bot, versions=[version.number for version in versions])


def disable_bot(home: Home, name: str, reason: str) -> None:
    with home.db.write() as session:
        disable_in(session, bot := own_bot(session, Actor(organiser=True), name), reason)
        note_bot(session, bot, reason=reason)


def disable_in(session: Session, bot: Bot, reason: str) -> None:
    """Stop a bot from playing and take it off the running leaderboards, until the organiser enables it."""
    bot.disabled_reason = reason
    for entry in _current_entries(session, bot):
        set_state(entry, EntryState.FAILED if entry.state == EntryState.VALIDATING else EntryState.DISABLED, reason)
        leave_leaderboard(session, entry)
    version_ids = {version.id for version in bot.versions}
    unstarted = (Job.state == JobState.QUEUED, Job.purpose.not_in((Purpose.TOURNAMENT, Purpose.BUILD)))
    for job in session.scalars(select(Job).where(*unstarted)).all():
        if version_ids.intersection(version_id for version_id, _ in job.seats):
            session.delete(job)


def enable_bot(home: Home, name: str) -> None:
    with home.db.write() as session:
        enable_in(session, bot := find_bot(session, name, ORGANISER))
        note_bot(session, bot)


def enable_in(session: Session, bot: Bot) -> None:
    """Undo `disable_in`, and take the bot off the bench."""
    bot.disabled_reason = None
    for entry in _current_entries(session, bot):
        if entry.state in (EntryState.DISABLED, EntryState.BENCHED):
            set_state(entry, EntryState.ACTIVE)
            entry.forgiven_until = last_match_id(session)
            take_place(session, entry)


def own_bot(session: Session, actor: Actor, name: str) -> Bot:
    bot = find_bot(session, name, actor)
    actor.require(bot.owned_by, "change a bot")
    if bot.house:
        raise NotAllowedError(f"{bot.name} is a house bot, and cannot be changed.")
    return bot


def _current_entries(session: Session, bot: Bot) -> Sequence[Entry]:
    """A closed ladder's entries are left out, as they never change."""
    running = (Entry.bot_id == bot.id, Entry.state.in_(_CURRENT), Ladder.state != LadderState.CLOSED)
    return session.scalars(select(Entry).join(Entry.ladder).where(*running).order_by(Entry.id)).all()


def _enter(session: Session, home: Home, version: Version, ladders: Sequence[Ladder], asked_at: datetime) -> Receipt:
    require_playable(version)
    require_public(session, version.bot)
    if version.retired_at is not None:
        raise ArenaError(f"Version {version.number} of {version.bot.name} is retired. Submit it again.")
    for ladder in ladders:
        require_open(ladder, asked_at, version.bot.owned_by)
    current = _current_entries(session, version.bot)
    already = {entry.ladder for entry in current if entry.version is version and entry.state != EntryState.BENCHED}
    if already.issuperset(ladders):
        raise ArenaError(f"Version {version.number} of {version.bot.name} is already on {ladders[0].name!r}.")
    for ladder in ladders:
        if ladder not in already:
            enter_version(session, home.settings, version, ladder)
    note_bot(session, version.bot, version=version.number, ladders=[ladder.name for ladder in ladders])
    return Receipt(version.bot.name, version.number, version.id)


def take_out_of_play(session: Session, version: Version) -> None:
    for entry in _current_entries(session, version.bot):
        if entry.version is version:
            _withdraw(session, entry)


def _withdraw(session: Session, entry: Entry) -> None:
    if entry.state in SEATED:
        leave_leaderboard(session, entry)
    set_state(entry, EntryState.WITHDRAWN)
