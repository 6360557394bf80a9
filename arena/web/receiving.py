"""Reads an upload from a request's body, and stops as soon as it is too large."""

import asyncio
from pathlib import Path

from fastapi import HTTPException, Request

from arena.sandbox.settings import MB
from arena.service.access import Actor
from arena.service.home import Home
from arena.web.middleware import allow_body

_HEAD_BYTES = 512
_SILENCE_SECONDS = 60


def most_upload_bytes(home: Home, actor: Actor, *, image: bool) -> int:
    sandbox = home.settings.sandbox
    most = sandbox.max_upload_bytes if image else sandbox.max_packed_mb * MB
    return most if actor.organiser else min(most, home.settings.site.stored_mb_per_owner * MB)


async def receive_upload(request: Request, home: Home, actor: Actor, destination: Path) -> None:
    allow_body(request, most_upload_bytes(home, actor, image=True))
    head = b""
    try:
        async with asyncio.timeout(_SILENCE_SECONDS) as patience:
            with destination.open("wb") as file:
                async for chunk in request.stream():
                    head += chunk[: _HEAD_BYTES - len(head)]
                    if len(head) == _HEAD_BYTES and not _may_be_image(head):
                        allow_body(request, most_upload_bytes(home, actor, image=False))
                    await asyncio.to_thread(file.write, chunk)
                    patience.reschedule(asyncio.get_running_loop().time() + _SILENCE_SECONDS)
    except TimeoutError:
        raise HTTPException(408, "The upload stalled, and nothing of it was kept.") from None


def _may_be_image(head: bytes) -> bool:
    """An image archive is a tar, plain or compressed, and has the larger limit."""
    return head.startswith((b"\x1f\x8b", b"BZh", b"\xfd7zXZ")) or head[257:262] == b"ustar"
