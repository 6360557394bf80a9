"""Reports on bots and their versions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, joinedload, selectinload

from arena.records.owner import Owner
from arena.records.text import counted
from arena.service.access import STRANGER, Actor
from arena.service.bots.owners import owned_by, person_of, team_named, user_named
from arena.service.bots.versions import find_bot, find_version
from arena.service.home import Home
from arena.service.reports.matches import fault_of, private_log
from arena.service.scheduling.runners import live_runners
from arena.service.scheduling.shares import half_the_workers
from arena.service.views import NO_PUBLIC_REASON, BotView, EntryView, Page, SubmissionView, Validation, VersionView
from arena.service.visibility import visible_bots, visible_ladders
from arena.store.base import LARGEST_ID
from arena.store.bots import OWNER_KEY, Author, Bot, Entry, EntryState, Ladder, Version
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Match, Purpose, SeatResult
from arena.store.people import Person

_STAGES: dict[str | None, str] = {"installing": "Making its image", "playing": "Playing its validation match"}


def list_bots(
    home: Home, actor: Actor = STRANGER, owner: str | None = None, after: int = 0, limit: int = 100
) -> Page[BotView]:
    """In order of their first upload. An owner's include their team's. The page's cursor is the next `after`."""
    query = select(Bot).where(~Bot.house, Bot.id > max(0, min(after, LARGEST_ID)), visible_bots(actor))
    query = query.options(selectinload(Bot.versions).selectinload(Version.authors))
    with home.db.read() as session:
        if owner is not None:
            query = query.where(_bots_of(session, owner, actor))
        bots = session.scalars(query.order_by(Bot.id).limit(limit + 1)).all()
        return Page(items=_views(session, bots[:limit], actor), next=bots[limit - 1].id if len(bots) > limit else None)


def _bots_of(session: Session, owner: str, actor: Actor) -> ColumnElement[bool]:
    """It goes by public names alone, since anyone may ask."""
    if team := team_named(session, owner):
        return Bot.team_id == team.id
    user = user_named(session, owner)
    if (person := person_of(session, user) if user else None) is None:
        return Bot.person_id.in_(select(Person.id).where(Person.user_id.is_(None), Person.handle == owner))
    theirs = owned_by(Owner(person.id), Owner(team_id=person.team_id))
    earlier = Bot.versions.any(Version.authors.any(Author.person_id == person.id))
    return theirs | earlier if actor.staff or actor.person_id == person.id else theirs


def own_bot_names(home: Home, actor: Actor) -> list[str]:
    if actor.person_id is None:
        return []
    with home.db.read() as session:
        return list(session.scalars(select(Bot.name).where(owned_by(Owner(actor.person_id), actor.owner))))


def get_bot(home: Home, name: str, actor: Actor = STRANGER) -> BotView:
    with home.db.read() as session:
        return _views(session, [find_bot(session, name, actor)], actor)[0]


def get_submission(home: Home, name: str, number: int | None, actor: Actor) -> SubmissionView:
    """How far a version has come through its build and validation. With no `number`, the latest."""
    with home.db.read() as session:
        bot = find_bot(session, name, actor)
        version = find_version(session, bot, number)
        actor.require_reading(version, "see a bot's validation")
        entries = _latest_entries(session, [bot], actor)[version.id]
        job = session.scalar(select(Job).where(PENDING, Job.version_id == version.id).order_by(Job.id).limit(1))
        passed = all(entry.state not in (EntryState.FAILED, EntryState.VALIDATING) for entry in entries)
        return SubmissionView(
            **_version_fields(version, entries, actor),
            done=job is None,
            accepted=version.program is not None and passed,
            waiting_for=None if job is None else _waiting_for(home, session, job),
            command=version.program["command"] if version.program else [],
            warnings=version.warnings,
            build_log=version.build_log,
            validations=_validations(session, version, actor),
        )


def _waiting_for(home: Home, session: Session, job: Job) -> str:
    runners = live_runners(home, session)
    if not runners:
        return "Waiting: no scheduler is running"
    if job.state == JobState.RUNNING:
        return "Building" if job.purpose == Purpose.BUILD else _STAGES.get(home.live.stage(job.id), "Being validated")
    if all(runner.paused_reason for runner in runners):
        return "Waiting: play is paused"
    owner = session.get_one(Version, job.version_id).bot.owner_key
    uploads = (Job.purpose.in_((Purpose.BUILD, Purpose.VALIDATION)), Job.tournament_id.is_(None))
    others = select(Job.state, OWNER_KEY).join(Version, Version.id == Job.version_id).join(Version.bot)
    found = Counter(map(tuple, session.execute(others.where(PENDING, *uploads, Job.id != job.id))))
    if owner is not None and found[JobState.RUNNING, owner] >= half_the_workers(session):
        return "Waiting for an earlier upload of yours"
    # Users take turns, so the order of the queue is not known beforehand.
    waiting = sum(count for (state, _), count in found.items() if state == JobState.QUEUED)
    return "Waiting for a free worker" + (f", along with {counted(waiting, 'other upload')}" if waiting else "")


def _validations(session: Session, version: Version, actor: Actor) -> list[Validation]:
    own = (
        SeatResult.bot_id == version.bot_id,
        SeatResult.version_id == version.id,
        Match.purpose == Purpose.VALIDATION,
    )
    seats = session.scalars(
        select(SeatResult).join(Match).where(*own, SeatResult.position == 0).order_by(SeatResult.match_id)
    )
    latest = {seat.match.ladder.name: seat for seat in seats if seat.match.ladder}
    return [
        Validation(
            match=seat.match_id,
            ladder=ladder,
            fault=fault_of(seat, actor),
            output="".join(private_log(session, seat).output),
        )
        for ladder, seat in latest.items()
    ]


def _latest_entries(session: Session, bots: Sequence[Bot], actor: Actor) -> defaultdict[int, list[Entry]]:
    """Each version's latest entry on each ladder, by the version's id."""
    query = select(Entry).where(Entry.bot_id.in_([bot.id for bot in bots])).options(joinedload(Entry.ladder))
    query = query.where(Entry.ladder_id.in_(select(Ladder.id).where(visible_ladders(actor))))
    latest = {(entry.version_id, entry.ladder_id): entry for entry in session.scalars(query.order_by(Entry.id))}
    entries = defaultdict[int, list[Entry]](list)
    for entry in latest.values():
        entries[entry.version_id].append(entry)
    return entries


def _views(session: Session, bots: Sequence[Bot], actor: Actor) -> list[BotView]:
    entries = _latest_entries(session, bots, actor)
    return [
        BotView(
            name=bot.name,
            owner=bot.owner,
            own=actor.is_or_is_in(bot.owned_by),
            team_owned=bot.team_id is not None,
            house=bot.house,
            disabled=bot.disabled_reason,
            versions=[VersionView(**_version_fields(each, entries[each.id], actor)) for each in bot.versions],
        )
        for bot in bots
    ]


def _version_fields(version: Version, entries: Sequence[Entry], actor: Actor) -> dict[str, Any]:
    own = actor.may_read(version)
    return {
        "bot": version.bot.name,
        "version": version.number,
        "own": actor.took_part_in(version),
        "digest": version.digest,
        "size": version.size,
        "received_at": version.received_at if own else None,
        "state": _version_state(version, {entry.state for entry in entries}),
        "failure": version.failure if own else None,
        "pins": version.program.get("pins", []) if own and version.program else [],
        "entries": [_entry_view(entry, own) for entry in entries],
    }


def _version_state(version: Version, states: set[EntryState]) -> str:
    if version.retired_at is not None:
        return "retired"
    if version.program is None:
        return "building" if version.failure is None else "failed"
    for state in (EntryState.VALIDATING, EntryState.ACTIVE, EntryState.BENCHED):
        if state in states:
            return state.value
    return "failed" if states == {EntryState.FAILED} else "inactive"


def _entry_view(entry: Entry, own: bool) -> EntryView:
    rated = entry.joined_after is not None
    return EntryView(
        ladder=entry.ladder.name,
        state=entry.state.value,
        reason=entry.reason,
        rating=entry.score if rated else None,
        mu=entry.mu if rated else None,
        sigma=entry.sigma if rated else None,
        matches=entry.matches,
        late_by=entry.late_by if own else None,
        disqualified=entry.disqualified and (entry.disqualified if own else entry.public_reason or NO_PUBLIC_REASON),
    )
