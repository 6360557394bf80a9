"""Removes the files and images that no version needs. What cannot go yet stays in the table of removals."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session

from arena.records.errors import PlatformError
from arena.records.text import counted
from arena.sandbox.kinds import kinds_used
from arena.service.bots.stored_files import files_of, removal_lock
from arena.service.home import Home
from arena.service.scheduling.runners import live_runners
from arena.store.base import now
from arena.store.blobs import Unnamed
from arena.store.bots import Version
from arena.store.cluster import Lease
from arena.store.jobs import Job, JobState
from arena.store.matches import Purpose
from arena.store.operations.removals import Removal, RemovalKind

_LONGEST_INSTALL = timedelta(minutes=15)
_CLOCK_SLACK_SECONDS = 2
# No upload can be stored while a batch is removed.
_BATCH = 500


def drop_work_of(session: Session, version_ids: Collection[int]) -> None:
    """Drop these versions' jobs, and have their files removed. The outcome of a job that is running is then ignored."""
    versions = set(version_ids)
    jobs = session.execute(select(Job.id, Job.state, Job.version_id, Job.seats)).all()
    theirs = [job for job in jobs if versions & {job.version_id, *(version for version, _ in job.seats)}]
    session.execute(delete(Job).where(Job.id.in_([job.id for job in theirs])))
    running = any(job.state == JobState.RUNNING for job in theirs)
    remove_later(session, files_of(session, Version.id.in_(versions)), in_use=running)


def remove_later(session: Session, digests: Collection[str], *, in_use: bool = False) -> None:
    """Those that another version still needs will stay."""
    until = now() + _LONGEST_INSTALL if in_use else None
    session.add_all(Removal(kind=RemovalKind.FILE, digest=digest, watch_until=until) for digest in digests)


def remove_unneeded_files(home: Home) -> list[str]:
    """Returns what is left, in words."""
    home.blobs.clear_scratch()
    _note_unnamed(home)
    with home.db.read() as session:
        pending = session.scalars(select(Removal).where(Removal.kind == RemovalKind.FILE)).all()
    if not pending:
        return []
    try:
        with removal_lock(home).acquire(blocking=False):
            gone, waiting = remove_files(home, {each.digest for each in pending if each.digest})
    except TimeoutError:
        return ["the stored files, until the backup or other removal that is under way has ended"]
    left = [f"{counted(len(waiting), 'file')}, until a build or an upload has ended"] if waiting else []
    try:
        if in_use := _remove_images(home, gone):
            left.append(f"the Docker {'images' if len(in_use) > 1 else 'image'} that a match is using, until it ends")
    except PlatformError:
        in_use = gone
        left.append("any images in Docker, until it answers")
    waiting |= in_use
    if done := [each.id for each in pending if each.digest not in waiting and (each.watch_until or now()) <= now()]:
        with home.db.write() as session:
            session.execute(delete(Removal).where(Removal.id.in_(done)))
    return left


def remove_files(home: Home, digests: set[str]) -> tuple[set[str], set[str]]:
    """As `Blobs.remove`. The caller holds the removal lock."""
    gone, waiting, ordered = set[str](), set[str](), sorted(digests)
    for start in range(0, len(ordered), _BATCH):
        removed, marked = home.blobs.remove(set(ordered[start : start + _BATCH]), lambda: _needed(home))
        gone |= removed
        waiting |= marked
    return gone, waiting


def _needed(home: Home) -> set[str]:
    with home.db.read() as session:
        return files_of(session, Version.removed_at.is_(None))


def _remove_images(home: Home, artifacts: set[str]) -> set[str]:
    """Returns those that are still installed."""
    left = set[str]()
    for kind in kinds_used(home.sandbox_state) if artifacts else ():
        with home.open_sandbox(kind) as sandbox:
            if installed := sandbox.installed() & artifacts:
                for artifact in installed:
                    sandbox.uninstall(artifact)
                left |= sandbox.installed() & artifacts
    return left


def _note_unnamed(home: Home) -> None:
    """A file gets no row if its keeper is killed, or if its build's job has been dropped."""
    if not (unnamed := home.blobs.unnamed()):
        return
    with home.db.read() as session:
        alive = Job.runner_id.in_([runner.id for runner in live_runners(home, session)])
        lent = exists().where(Lease.job_id == Job.id, ~Lease.ended)
        since = session.scalar(select(func.min(Job.started_at)).where(Job.purpose == Purpose.BUILD, alive | lent))
        needed = files_of(session, Version.removed_at.is_(None))

    def may_yet_be_named(file: Unnamed) -> bool:
        return file.built and since is not None and since.timestamp() < file.kept_at + _CLOCK_SLACK_SECONDS

    settled = [file for file in unnamed if not may_yet_be_named(file)]
    if orphans := {file.digest for file in settled} - needed:
        with home.db.write() as session:
            remove_later(session, orphans)
    for file in settled:
        with suppress(FileNotFoundError):
            file.marker.unlink()
