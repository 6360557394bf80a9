"""Reads an upload from a request's body, notes when it had arrived, and stores it in its turn."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Annotated
from weakref import WeakValueDictionary

from fastapi import Depends, HTTPException, Request

from arena.sandbox.settings import MB
from arena.service.access import Actor
from arena.service.bots.submissions import Receipt
from arena.service.bots.uploads import store_upload, uploads_left_over
from arena.service.home import Home
from arena.service.kept_requests import KeptRequest
from arena.store.database import DatabaseUnusableError
from arena.web.connections import last_byte_at
from arena.web.guards.middleware import allow_body
from arena.web.threads import on_reserved_thread

_HEAD_BYTES = 512
_SILENCE_SECONDS = 60
# The `arena` command waits for 300.
_LONGEST_WAIT_SECONDS = 240
_RETRY_SECONDS = 2
# Packing is slow, so it has threads of its own, and never holds up an upload that is still arriving.
# On a busy machine they mostly wait for the process that parses the code, so two would fall behind.
_PACKERS = ThreadPoolExecutor(4, "packing")
_turns: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()
_storing: set[asyncio.Task[Receipt]] = set()

_log = logging.getLogger(__name__)


async def _asked_at(request: Request) -> datetime:
    return last_byte_at(request)


AskedAt = Annotated[datetime, Depends(_asked_at)]
"""For a route that takes a form or JSON, which is read before its dependencies run."""


def most_upload_bytes(home: Home, actor: Actor, *, image: bool) -> int:
    sandbox = home.settings.sandbox
    most = sandbox.max_upload_bytes if image else sandbox.max_packed_mb * MB
    return most if actor.organiser else min(most, home.site.stored_mb_per_owner * MB)


async def receive_upload(request: Request, home: Home, actor: Actor, destination: Path) -> datetime:
    """Returns the moment of its last byte. It stops as soon as the upload is too large."""
    allow_body(request, most_upload_bytes(home, actor, image=True))
    head = b""
    try:
        async with asyncio.timeout(_SILENCE_SECONDS) as patience:
            with destination.open("wb") as file:
                async for chunk in request.stream():
                    head += chunk[: _HEAD_BYTES - len(head)]
                    if len(head) == _HEAD_BYTES and not _may_be_image(head):
                        allow_body(request, most_upload_bytes(home, actor, image=False))
                    await on_reserved_thread(file.write, chunk)
                    patience.reschedule(asyncio.get_running_loop().time() + _SILENCE_SECONDS)
    except TimeoutError:
        raise HTTPException(408, "The upload stalled, and nothing of it was kept.") from None
    return last_byte_at(request)


async def store(home: Home, kept: KeptRequest) -> Receipt:
    """It goes on even if this gives up, or its sender does."""
    try:
        return await asyncio.wait_for(asyncio.shield(_begin_storing(home, kept)), _LONGEST_WAIT_SECONDS)
    except TimeoutError:
        raise HTTPException(
            503,
            f"The arena is too busy to take your upload in just now. It arrived at {kept.saved.asked_at:%H:%M:%S} UTC, "
            "is safely kept, and will count from then. There is no need to send it again.",
        ) from None


def store_left_over(home: Home) -> None:
    for kept in uploads_left_over(home):
        _begin_storing(home, kept).add_done_callback(_log_refusal)


def _begin_storing(home: Home, kept: KeptRequest) -> asyncio.Task[Receipt]:
    _storing.add(task := asyncio.create_task(_store_in_turn(home, kept)))
    task.add_done_callback(_storing.discard)
    return task


async def _store_in_turn(home: Home, kept: KeptRequest) -> Receipt:
    """One sender's uploads are stored in the order in which they arrived, so that the last is the one that plays."""
    async with _turns.setdefault((home.path, kept.saved.actor.person_id), asyncio.Lock()):
        while True:
            try:
                return await asyncio.get_running_loop().run_in_executor(_PACKERS, store_upload, home, kept)
            except DatabaseUnusableError as error:
                _log.warning("An upload is kept until the database is free. %s", error)
                await asyncio.sleep(_RETRY_SECONDS)


def _log_refusal(task: asyncio.Task[Receipt]) -> None:
    if not task.cancelled() and (error := task.exception()):
        _log.warning("An upload from before the restart was refused: %s", error)


def _may_be_image(head: bytes) -> bool:
    """An image archive is a tar, plain or compressed, and has the larger limit."""
    return head.startswith((b"\x1f\x8b", b"BZh", b"\xfd7zXZ")) or head[257:262] == b"ustar"
