"""Removes what is past the retention limits. Results always stay, and so do tournaments' replays and entries."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from sqlalchemy import ColumnElement, SQLColumnExpression, delete, exists, false, func, select, update
from sqlalchemy.orm import Session

from arena.records.errors import DockerUnavailableError
from arena.sandbox.kinds import kinds_used
from arena.service.bots.stored_files import ARTIFACT, files_of, removal_lock
from arena.service.home import Home
from arena.service.operations.removal import finish_removals
from arena.service.operations.settings import Limit
from arena.service.reviews.removal import drop_reviews
from arena.service.scheduling.unneeded_files import remove_files
from arena.store.base import now
from arena.store.bots import Bot, Entry, EntryState, Ladder, LadderState, Version
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Match, StoredLog, StoredReplay
from arena.store.reviews import StoredReview
from arena.store.tournaments import UNDER_WAY, Tournament, TournamentEntry

_BATCH = 200
_CENTURY_DAYS = 36_500


@dataclass(frozen=True)
class Pruned:
    replays: int
    logs: int
    versions: int
    files: int
    images: int
    jobs: int
    reviews: int


def prune(home: Home, *, dry_run: bool = False) -> Pruned:
    """Safe beside a running server. With `dry_run` it only counts."""
    limits = home.settings.retention
    if not dry_run:
        finish_removals(home)
    replays = _prune_by_match(
        home, StoredReplay, Match.tournament_id.is_(None), limits.replay_days, limits.replay_mb, dry_run
    )
    logs = _prune_by_match(home, StoredLog, _could_be_read(limits.log_days), limits.log_days, limits.log_mb, dry_run)
    jobs, reviews = _prune_jobs(home, dry_run), _prune_reviews(home, dry_run)
    versions, files = _prune_versions(home, dry_run)
    return Pruned(replays, logs, versions, files, _prune_images(home, dry_run), jobs, reviews)


def _older(
    column: SQLColumnExpression[datetime] | SQLColumnExpression[datetime | None], days: Limit
) -> ColumnElement[bool]:
    return false() if days == "unlimited" else column < now() - timedelta(days=min(days, _CENTURY_DAYS))


def _could_be_read(days: Limit) -> ColumnElement[bool]:
    """A gauntlet's output is kept for as long after its release as other output is after its match."""
    lately = Tournament.deals_released_at.is_not(None) & ~_older(Tournament.deals_released_at, days)
    just_released = select(Tournament.id).where(false() if days == "unlimited" else lately)
    return ~Match.secret & (Match.tournament_id.is_(None) | Match.tournament_id.not_in(just_released))


def _prune_by_match(
    home: Home,
    table: type[StoredReplay] | type[StoredLog],
    removable: ColumnElement[bool],
    days: Limit,
    megabytes: Limit,
    dry_run: bool,
) -> int:
    with home.db.read() as session:
        due = _older(Match.finished_at, days)
        if megabytes != "unlimited":
            newer_bytes = func.sum(func.length(table.data)).over(order_by=table.match_id.desc()).label("total")
            sizes = select(table.match_id, newer_bytes).join(Match).where(removable).subquery()
            newest_over = session.scalar(select(func.max(sizes.c.match_id)).where(sizes.c.total > megabytes * 2**20))
            due |= Match.id <= (newest_over or 0)
        match_ids = session.scalars(select(table.match_id).join(Match).where(removable, due)).all()
    left = iter(match_ids)

    def delete_some(session: Session) -> bool:
        batch = list(islice(left, _BATCH))
        session.execute(delete(table).where(table.match_id.in_(batch)))
        return bool(batch)

    if match_ids and not dry_run:
        home.db.in_steps(delete_some)
    return len(match_ids)


def _prune_jobs(home: Home, dry_run: bool) -> int:
    """A tournament's abandoned job stays, as a retry starts from it."""
    old = _older(Job.started_at, home.settings.retention.abandoned_days)
    due = (Job.state == JobState.ABANDONED, Job.tournament_id.is_(None), old)
    with home.db.write() as session:
        count = session.scalar(select(func.count()).where(*due)) or 0
        if not dry_run:
            session.execute(delete(Job).where(*due))
    return count


def _prune_reviews(home: Home, dry_run: bool) -> int:
    """None goes in its first day, during which it counts towards its user's quota."""
    due = _older(StoredReview.asked_at, home.settings.retention.review_days) & _older(StoredReview.asked_at, 1)
    with home.db.write() as session:
        count = session.scalar(select(func.count()).where(due)) or 0
        if not dry_run:
            drop_reviews(session, due)
    return count


def _in_pending_job(session: Session) -> ColumnElement[bool]:
    matches = session.scalars(select(Job.seats).where(PENDING, Job.tournament_id.is_(None)))
    seated = {version_id for seats in matches for version_id, _ in seats}
    return Version.id.in_(seated) | Version.id.in_(select(Job.version_id).where(PENDING, Job.version_id.is_not(None)))


def _can_be_audited(home: Home) -> ColumnElement[bool]:
    """Retiring a version that has played must not destroy the evidence of a copy."""
    days = home.settings.retention.audit_days
    closed_long_ago = (Ladder.state == LadderState.CLOSED) & _older(
        func.coalesce(Ladder.locked_at, Entry.changed_at), days
    )
    played = select(Entry.version_id).join(Ladder).where(Entry.joined_after.is_not(None), ~closed_long_ago)
    return Version.id.in_(played)


def _prune_versions(home: Home, dry_run: bool) -> tuple[int, int]:
    """Only files that a removed version names are deleted: an arena pointed at the wrong database loses nothing."""
    days = home.settings.retention.retired_days
    with home.db.read() if dry_run else home.db.write() as session:
        old = _older(Version.retired_at, days) | (Version.failure.is_not(None) & _older(Version.received_at, days))
        entered = exists().where(TournamentEntry.version_id == Version.id)
        due = Version.removed_at.is_(None) & old & ~entered & ~_can_be_audited(home) & ~_in_pending_job(session)
        count = session.scalar(select(func.count()).select_from(Version).where(due)) or 0
        if not dry_run:
            session.execute(update(Version).where(due).values(removed_at=now()))
    with home.db.read() as session:
        going = Version.id.in_(select(Version.id).where(Version.removed_at.is_not(None) | due))
        unneeded = files_of(session, going) - files_of(session, ~going)
    stored = {digest for digest in unneeded if home.blobs.path(digest).exists()}
    if dry_run:
        return count, len(stored - home.blobs.marked())
    with removal_lock(home):
        return count, len(remove_files(home, stored)[0])


def _prune_images(home: Home, dry_run: bool) -> int:
    """Its artifact is enough to install a version again, should it come back into play."""
    days = home.settings.retention.image_days
    if days == "unlimited" or home.broker_url:
        return 0
    with home.db.read() as session:
        playing = Entry.state.in_((EntryState.ACTIVE, EntryState.VALIDATING)) & (Ladder.state != LadderState.CLOSED)
        entered = select(Entry.version_id).join(Ladder).where(playing | ~_older(Entry.changed_at, days))
        competing = select(TournamentEntry.version_id).join(Tournament).where(UNDER_WAY, TournamentEntry.version_id > 0)
        house = select(func.max(Version.id)).join(Bot).where(Bot.house).group_by(Bot.id)
        wanted = Version.removed_at.is_(None) & (
            ~_older(Version.received_at, days)
            | Version.id.in_(entered.union(competing, house))
            | _in_pending_job(session)
        )
        idle = set(session.scalars(select(ARTIFACT))) - set(session.scalars(select(ARTIFACT).where(wanted))) - {None}
    count = 0
    for kind in kinds_used(home.sandbox_state) if idle else ():
        with suppress(DockerUnavailableError), home.open_sandbox(kind) as sandbox:
            for artifact in sandbox.installed() & idle:
                count += 1
                if not dry_run:
                    sandbox.uninstall(artifact)
    return count
