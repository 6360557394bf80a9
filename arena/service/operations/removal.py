"""Deletes a tournament, and removes at once the files that only deleted or erased bots needed."""

from collections.abc import Collection
from contextlib import suppress

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, DockerUnavailableError
from arena.sandbox import KINDS
from arena.service.home import Home
from arena.service.ladders.entries import last_match_id
from arena.service.operations.stored_files import ARTIFACT, files_of, removal_lock
from arena.service.reviews.removal import drop_reviews
from arena.service.scheduling.runners import live_runners
from arena.service.tournaments.reports import find_tournament
from arena.store.bots import Bot, Entry, Ladder, Version
from arena.store.jobs import Job, JobState
from arena.store.matches import Match, Purpose, SeatResult, StoredLog, StoredReplay
from arena.store.reviews import StoredReview
from arena.store.tournaments import ScheduledMatch, Tournament, TournamentEntry


def delete_tournament(home: Home, name: str) -> None:
    """With its matches and marks, and the bots that were handed in to it. Ladders' bots and ratings are untouched."""
    with removal_lock(home):
        with home.db.write() as session:
            number = find_tournament(session, name).id
            require_no_build(home, session, session.scalars(select(Bot.id).where(Bot.tournament_id == number)).all())
            matches = select(Match.id).where(Match.tournament_id == number)
            for table in (Job, ScheduledMatch, TournamentEntry):
                session.execute(delete(table).where(table.tournament_id == number))
            drop_reviews(session, StoredReview.match_id.in_(matches))
            for rows in (StoredLog, StoredReplay, SeatResult):
                session.execute(delete(rows).where(rows.match_id.in_(matches)))
            session.execute(delete(Match).where(Match.tournament_id == number))
            session.execute(delete(Tournament).where(Tournament.id == number))
            _allow_for_reused_ids(session)
            unused = _unused_bots(session, number)
            files = files_only_of(session, unused)
            session.execute(delete(Version).where(Version.bot_id.in_(unused)))
            session.execute(delete(Bot).where(Bot.id.in_(unused)))
        remove_files(home, files)


def require_no_build(home: Home, session: Session, bot_ids: Collection[int]) -> None:
    """A build that is under way would store a copy of the source after it had been removed."""
    alive = [runner.id for runner in live_runners(home, session)]
    running = (Job.purpose == Purpose.BUILD, Job.state == JobState.RUNNING, Job.runner_id.in_(alive))
    if session.scalar(select(exists().where(*running, Job.version_id == Version.id, Version.bot_id.in_(bot_ids)))):
        raise ArenaError("One of these bots is being built. Nothing was changed; try again once it is.")


def files_only_of(session: Session, bot_ids: Collection[int]) -> set[str]:
    """Another bot with the very same files keeps them, and may still be building the same artifact from them."""
    theirs = Version.bot_id.in_(bot_ids)
    others = (~theirs, Version.removed_at.is_(None))
    shared = select(ARTIFACT).where(theirs, Version.digest.in_(select(Version.digest).where(*others).correlate(None)))
    return files_of(session, theirs) - files_of(session, *others) - set(session.scalars(shared))


def remove_files(home: Home, digests: set[str]) -> None:
    """And their images. The caller holds the removal lock."""
    # An upload stores its bundle inside its own transaction, so none can slip in between.
    with home.db.write() as session:
        digests = digests - files_of(session, Version.removed_at.is_(None))
        for digest in digests:
            home.blobs.path(digest).unlink(missing_ok=True)
    for kind in KINDS if digests and not home.broker_url else ():
        with suppress(DockerUnavailableError), home.open_sandbox(kind) as sandbox:
            for artifact in sandbox.installed() & digests:
                sandbox.uninstall(artifact)


def _unused_bots(session: Session, tournament_id: int) -> list[int]:
    """Those of its bots that play nowhere else. The others pass to another tournament of theirs, or are public."""
    unused = []
    for bot in session.scalars(select(Bot).where(Bot.tournament_id == tournament_id)).all():
        entered = select(func.min(TournamentEntry.tournament_id)).join(Version).where(Version.bot_id == bot.id)
        bot.tournament_id = session.scalar(entered)
        played = exists().where(SeatResult.bot_id == bot.id) | exists().where(Entry.bot_id == bot.id)
        if bot.tournament_id is None and not session.scalar(select(played)):
            unused.append(bot.id)
    drop_jobs(session, unused)
    return unused


def drop_jobs(session: Session, bot_ids: Collection[int]) -> None:
    """The outcome of one that is running is then dropped too."""
    versions = set(session.scalars(select(Version.id).where(Version.bot_id.in_(bot_ids))))
    jobs = session.execute(select(Job.id, Job.version_id, Job.seats)).all()
    theirs = [number for number, built, seats in jobs if versions & {built, *(version for version, _ in seats)}]
    session.execute(delete(Job).where(Job.id.in_(theirs)))


def _allow_for_reused_ids(session: Session) -> None:
    """SQLite gives the ids of deleted matches to new ones, which must not seem to come before what is stored."""
    last = last_match_id(session)
    for column in (Entry.joined_after, Entry.forgiven_until, Ladder.old_faults_until):
        session.execute(update(column.class_).where(column > last).values({column: last}))
