"""Reads an upload from a request's body, notes when it had arrived, and stores it in its turn."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Annotated, TypeVar
from weakref import WeakValueDictionary

from fastapi import Depends, HTTPException, Request

from arena.sandbox.settings import MB
from arena.service.access import Actor
from arena.service.home import Home
from arena.web.connections import last_byte_at
from arena.web.middleware import allow_body
from arena.web.threads import on_reserved_thread

_Result = TypeVar("_Result")

_HEAD_BYTES = 512
_SILENCE_SECONDS = 60
# Packing is slow, so it has threads of its own, and never holds up an upload that is still arriving.
_PACKERS = ThreadPoolExecutor(2, "packing")
_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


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


async def in_turn(sender: str, store: Callable[[], _Result]) -> _Result:
    """Store one sender's uploads in the order in which they arrived, so that the last is the version that plays."""
    async with _turns.setdefault(sender, asyncio.Lock()):
        return await asyncio.get_running_loop().run_in_executor(_PACKERS, store)


def _may_be_image(head: bytes) -> bool:
    """An image archive is a tar, plain or compressed, and has the larger limit."""
    return head.startswith((b"\x1f\x8b", b"BZh", b"\xfd7zXZ")) or head[257:262] == b"ustar"
