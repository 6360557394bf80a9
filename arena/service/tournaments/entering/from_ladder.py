"""Takes a tournament's field from a ladder, and waits for the uploads that came before its start."""

from datetime import datetime
from random import Random

from sqlalchemy import ColumnElement, Select, exists, false, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.bots.versions import playable_version
from arena.service.ladders.entries import RANKED
from arena.service.ladders.final import best_first
from arena.service.ladders.finalists import season_order
from arena.service.ladders.ladders import find_ladder
from arena.service.tournaments.entering.senders import authors_of, tie
from arena.service.tournaments.plan import LadderField, plan_of
from arena.store.bots import Bot, Entry, EntryState, Ladder, LadderState, Version
from arena.store.jobs import Job
from arena.store.tournaments import Tournament, TournamentEntry


def ladder_meant(session: Session, name: str | None) -> Ladder:
    """After a season, the default ladder is a new one, while a final is usually for the old one."""
    ladder = find_ladder(session, name)
    has_bots = exists().where(Entry.ladder_id == Ladder.id, RANKED)
    others = select(Ladder.name).where(Ladder.state != LadderState.OPEN, ~Ladder.for_class, Ladder.id != ladder.id)
    if name is None and (closed := session.scalars(others.where(has_bots).order_by(Ladder.id.desc())).all()):
        raise ArenaError(
            f"Which ladder's bots should play? With --ladder, name one of: {', '.join([*closed, ladder.name])}"
        )
    return ladder


def ladder_field(session: Session, ladder: Ladder, wanted: LadderField, start: datetime) -> list[TournamentEntry]:
    """As it will be if the uploads that are being validated pass. The entries are tied to nobody yet."""
    in_time = (Entry.ladder_id == ladder.id, Version.received_at <= start, ~Entry.bot.has(Bot.house))
    runs = select(Entry).join(Entry.version).where(*in_time).order_by(Entry.id)
    waiting = {run.bot_id: run.version for run in session.scalars(runs.where(Entry.state == EntryState.VALIDATING))}
    passed = {run.bot_id: run.version for run in session.scalars(runs.where(Entry.joined_after.is_not(None)))}
    bots = best_first(session, ladder, all_bots=wanted.all_bots, hopeful=True)
    entries = []
    for bot in [each for each in bots if each.id in waiting or each.id in passed][: wanted.top]:
        entry = None if bot.id in waiting else _listed_entry(session, bot, ladder)
        if entry is None or (entry.version and entry.version.received_at > start):
            entry = stored_entry(session, waiting.get(bot.id) or passed[bot.id], ladder)
        entries.append(entry)
    if wanted.with_failed:
        # A student whose uploads never got on the leaderboard has a broken entry, which is not the same as none.
        latest = {run.bot.owner_key: run for run in session.scalars(runs.where(Entry.state == EntryState.FAILED))}
        entered = {bot.owner_key for bot in (*season_order(session, ladder), *bots)}
        for owner in sorted(filter(None, latest.keys() - entered)):
            entries.append(entry := stored_entry(session, latest[owner].version, ladder))
            entry.problem = latest[owner].reason
    return entries


def awaited_uploads(ladder_id: int | None, start: datetime) -> Select[int]:
    """The ids of their entries on the ladder."""
    validating = (Entry.ladder_id == ladder_id, Entry.state == EntryState.VALIDATING)
    return select(Entry.id).join(Entry.version).where(*validating, Version.received_at <= start).correlate(None)


def awaited_jobs(tournament: Tournament) -> ColumnElement[bool]:
    """The ladder's builds and validations that must end before the field is known."""
    if plan_of(tournament).unsettled is None:
        return false()
    uploads = awaited_uploads(tournament.ladder_id, tournament.created_at)
    versions = select(Entry.version_id).where(Entry.id.in_(uploads))
    return Job.entry_id.in_(uploads) | Job.version_id.in_(versions)


def settle_field(session: Session, tournament: Tournament) -> None:
    """Take the field again, now that the uploads have passed or failed. No match has been drawn yet."""
    plan = plan_of(tournament)
    if plan.unsettled is None or tournament.ladder is None:
        return
    entries = ladder_field(session, tournament.ladder, plan.unsettled, tournament.created_at)
    for old in tournament.entries:
        if old.reference and old.version:
            entries.append(TournamentEntry(name=old.name, reference=True, version=old.version))
        session.delete(old)
    session.flush()
    session.expire(tournament, ["entries"])
    with session.no_autoflush:
        for entry in entries:
            if entry.version and not entry.reference:
                tie(entry, authors_of(session, entry.version))
        tournament.entries = seeded(session, tournament, entries)
    tournament.plan = plan.model_copy(update={"unsettled": None}).model_dump(mode="json")
    session.flush()


def stored_entry(session: Session, version: Version, ladder: Ladder | None) -> TournamentEntry:
    """It is late if the organiser put this version on the ladder after the deadline. It is tied to nobody yet."""
    entry = TournamentEntry(name=version.bot.name, reference=False, version=version)
    runs = select(Entry.late_by).where(Entry.version_id == version.id, Entry.ladder_id == (ladder.id if ladder else 0))
    entry.late = session.scalar(runs.order_by(Entry.id).limit(1)) is not None
    entry.sent_at = version.received_at if entry.late else None
    return entry


def seeded(session: Session, tournament: Tournament, entries: list[TournamentEntry]) -> list[TournamentEntry]:
    """The ladder's bots by rank, then the other entries by lot, then the reference bots as they were given."""
    ranked = best_first(session, tournament.ladder, all_bots=True) if tournament.ladder else ()
    ranks = {bot.id: rank for rank, bot in enumerate(ranked)}
    field = [entry for entry in entries if not entry.reference]
    Random(f"{tournament.seed}/seeding").shuffle(field)
    field.sort(key=lambda entry: ranks.get(entry.version.bot_id, len(ranks)) if entry.version else len(ranks) + 1)
    ordered = field + [entry for entry in entries if entry.reference]
    for position, entry in enumerate(ordered):
        entry.position = position
    return ordered


def _listed_entry(session: Session, bot: Bot, ladder: Ladder) -> TournamentEntry:
    try:
        return stored_entry(session, playable_version(session, bot.name, ladder, actor=ORGANISER), ladder)
    except ArenaError as error:
        listed = select(Version).join(Entry).where(Entry.bot_id == bot.id, Entry.ladder_id == ladder.id, RANKED)
        entry = stored_entry(session, session.scalars(listed).one(), ladder)
        entry.problem = str(error)
        return entry
