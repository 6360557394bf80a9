"""Uploads that have reached a server. Each is kept on the disk, with the time of its last byte, until it is stored."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from sqlalchemy import select

from arena.service.access import Actor
from arena.service.bots import submissions
from arena.service.bots.submissions import Quota, Receipt
from arena.service.home import Home
from arena.service.kept_requests import UPLOADS, KeptRequest, SavedRequest, keep_request, left_over, waiting
from arena.store.bots import Version
from arena.store.database import DatabaseUnusableError


def keep_upload(
    home: Home, store: Callable[..., Receipt], actor: Actor, source: Path, received_at: datetime, **options: Any
) -> KeptRequest:
    """It needs no database. Later, `store(home, actor, source, received_at, **options)` makes it a version."""
    what = f"{store.__module__}:{store.__name__}"
    return keep_request(_place(home), what, actor, received_at, options, {"source": source})


def submit_upload(home: Home, actor: Actor, source: Path, received_at: datetime, **options: Any) -> Receipt:
    quota = None if actor.organiser else Quota(home.site.bots_per_owner, home.site.stored_mb_per_owner)
    return submissions.submit(home, source, actor=actor, received_at=received_at, quota=quota, **options)


def store_upload(home: Home, kept: KeptRequest) -> Receipt:
    """After a `DatabaseUnusableError` the upload is still kept, so try again."""
    try:
        receipt = _stored_already(home, kept.saved) or _store(home, kept)
    except DatabaseUnusableError:
        raise
    except Exception:
        kept.end()
        raise
    kept.end()
    return receipt


def uploads_left_over(home: Home) -> list[KeptRequest]:
    return left_over(_place(home))


def waiting_uploads(home: Home) -> list[SavedRequest]:
    """Those that have arrived and have no version yet. What ends a contest should wait for them."""
    return waiting(_place(home))


def _place(home: Home) -> Path:
    return home.path / UPLOADS


def _stored_already(home: Home, saved: SavedRequest) -> Receipt | None:
    """The server may have stopped, or lost the database, just after the commit."""
    same = (Version.sender_id == saved.actor.person_id, Version.received_at == saved.asked_at)
    with home.db.read() as session:
        version = session.scalar(select(Version).where(*same))
        return Receipt(version.bot.name, version.number, version.id) if version else None


def _store(home: Home, kept: KeptRequest) -> Receipt:
    saved = kept.saved
    receipt: Receipt = resolve_name(saved.what)(home, saved.actor, kept.files["source"], saved.asked_at, **saved.values)
    return receipt
