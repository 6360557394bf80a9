"""Answers a repeated request from memory until something changes, and with 304 if the client has the answer already.

An answer is given again only to a request with the same credentials, and only while nothing at all has been committed
to the database. So whatever decides who may see a page also decides who gets it from here.
"""

import asyncio
import hashlib
import itertools
import math
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from arena.service.home import Home
from arena.web.threads import on_reserved_thread

_MOST_ANSWERS = 4_096
_MOST_BYTES = 64 * 2**20
# More would be no quicker, as they share one interpreter, and would take the threads that other requests need.
_COMPUTED_AT_ONCE = 4
# While working out answers takes more than this share of the time, pages that refresh themselves skip some updates.
_SHARE_OF_TIME = 1 / 3
_BURST_SECONDS = 3.0
_MOST_BEHIND_SECONDS = 20.0
_KEY_HEADERS = ("host", "cookie", "authorization", "accept", "x-refresh")

_Handler = Callable[[Request], Awaitable[Response]]


class CachedRoute(APIRoute):
    """The `route_class` of a router whose GET answers depend on nothing but the request and `Home.version`."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def cached(request: Request) -> Response:
            answers: Answers = request.app.state.answers
            return await (answers.to(request, handler) if request.method == "GET" else handler(request))

        return cached


@dataclass
class _Answer:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    checked: int = -1
    version: object = None
    made_at: float = -math.inf
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""


class Answers:
    """Use it on the event loop only."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._kept: OrderedDict[bytes, _Answer] = OrderedDict()
        self._bytes = 0
        self._ticks = itertools.count()
        self._turns = asyncio.Semaphore(_COMPUTED_AT_ONCE)
        self._busy_until = 0.0

    async def to(self, request: Request, handler: _Handler) -> Response:
        key, asked = _key(request), next(self._ticks)
        answer = self._kept.setdefault(key, _Answer())
        self._kept.move_to_end(key)
        self._make_room()
        async with answer.lock:
            # One that was checked while this request waited is as new as the request.
            if answer.checked < asked:
                checked, version = next(self._ticks), await on_reserved_thread(self._home.version)
                if version != answer.version:
                    if self._may_skip(request, answer):
                        return Response(status_code=304, headers={"etag": request.headers["if-none-match"]})
                    response = await self._compute(request, handler)
                    if response.status_code != 200 or "set-cookie" in response.headers or not hasattr(response, "body"):
                        return response
                    self._keep(key, answer, response, version)
                answer.checked = checked
        tag = answer.headers["etag"]
        # A proxy that compresses the answer marks its tag as weak.
        if tag in (each.strip().removeprefix("W/") for each in request.headers.get("if-none-match", "").split(",")):
            return Response(status_code=304, headers={"etag": tag})
        return Response(answer.body, headers=answer.headers)

    def _may_skip(self, request: Request, answer: _Answer) -> bool:
        """The page is only told to keep what it has. Nothing that is out of date is ever sent."""
        now, refreshing = time.monotonic(), "x-refresh" in request.headers and "if-none-match" in request.headers
        return refreshing and self._busy_until > now + _BURST_SECONDS and now - answer.made_at < _MOST_BEHIND_SECONDS

    async def _compute(self, request: Request, handler: _Handler) -> Response:
        async with self._turns:
            started = time.monotonic()
            try:
                return await handler(request)
            finally:
                now = time.monotonic()
                busy_until = max(self._busy_until, started) + (now - started) / _SHARE_OF_TIME
                self._busy_until = min(busy_until, now + _MOST_BEHIND_SECONDS)

    def _keep(self, key: bytes, answer: _Answer, response: Response, version: object) -> None:
        if self._kept.get(key) is answer:
            self._bytes += len(response.body) - len(answer.body)
        answer.version, answer.body, answer.made_at = version, bytes(response.body), time.monotonic()
        # From the content, so that a change elsewhere in the arena still gives a 304.
        answer.headers = {**response.headers, "etag": f'"{hashlib.sha256(answer.body).hexdigest()[:32]}"'}
        self._make_room()

    def _make_room(self) -> None:
        while len(self._kept) > _MOST_ANSWERS or self._bytes > _MOST_BYTES:
            self._bytes -= len(self._kept.popitem(last=False)[1].body)


def _key(request: Request) -> bytes:
    scope = request.scope
    parts = scope["scheme"], scope["path"], scope["query_string"], *map(request.headers.getlist, _KEY_HEADERS)
    return hashlib.sha256(ascii(parts).encode()).digest()
