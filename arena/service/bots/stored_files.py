"""Which of the stored files the versions need, and the lock that keeps them in place."""

from filelock import BaseFileLock, FileLock
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from arena.service.home import Home
from arena.store.bots import Version

ARTIFACT = Version.program["artifact"].as_string()


def files_of(session: Session, *conditions: ColumnElement[bool]) -> set[str]:
    """The digests of the bundles and artifacts of the versions that meet the conditions."""
    rows = session.execute(select(Version.digest, ARTIFACT).where(*conditions))
    return {digest for row in rows for digest in row if digest}


def removal_lock(home: Home) -> BaseFileLock:
    """Retention holds it to remove files, and a backup so that none is removed under it."""
    return FileLock(home.created() / "files.lock")
