"""Bounds how many connections there are and how long they may keep the server waiting, and times what they send."""

import asyncio
import logging
import socket
import struct
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, cast

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from arena.store.base import now
from arena.web.guards.throttle import network_of

_HEAD_SECONDS = 10.0
# Longer than an upload may stall, so that its sender is told why.
_TRANSFER_SECONDS = 75.0
# Less than this does not restart the wait, or a byte now and then would hold a connection for ever.
_PROGRESS_BYTES = 1_024
# A request that came while the server was stalled needs a moment to reach the app.
_GRACE_SECONDS = 1.0
_WARN_EVERY_SECONDS = 60
# The place of tcpi_last_data_recv, in milliseconds, in Linux's struct tcp_info, which only ever grows at its end.
_LAST_DATA_RECEIVED = struct.Struct("52xI")

_Ends = tuple[object, object]
"""The addresses of a connection's client and server, which tell it from every other."""

_log = logging.getLogger(__name__)


class Connections:
    """Makes a protocol for each connection. When there are too many, one that keeps the server waiting is dropped."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._open: dict[_Ends, TimedConnection] = {}
        # By address, the longest wait first.
        self._waiting: dict[str, dict[TimedConnection, None]] = {}
        self._warn_at = 0.0

    def __call__(self, **options: Any) -> "TimedConnection":
        return TimedConnection(self, H11Protocol(**options))

    def around(self, app: ASGIApp) -> ASGIApp:
        """Lets each request's connection know whose turn it is."""

        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "http" and (connection := self._open.get(_ends(scope["client"], scope["server"]))):
                scope.setdefault("state", {})["connection"] = connection
                await connection.serve(app, scope, receive, send)
            else:
                await app(scope, receive, send)

        return serve

    def add(self, connection: "TimedConnection") -> None:
        self._open[connection.ends] = connection
        if len(self._open) > self._most:
            # From the address that holds the most, so that one sender cannot push the others out.
            theirs = max(self._waiting.values(), key=len)
            next(iter(theirs)).drop()
            if time.monotonic() >= self._warn_at:
                self._warn_at = time.monotonic() + _WARN_EVERY_SECONDS
                _log.warning("The site has its most connections, %d, so idle ones are being dropped.", self._most)

    def remove(self, connection: "TimedConnection") -> None:
        if self._open.get(connection.ends) is connection:
            del self._open[connection.ends]

    def set_waiting(self, connection: "TimedConnection", waiting: bool) -> None:
        theirs = self._waiting.setdefault(connection.address, {})
        theirs.pop(connection, None)
        if waiting:
            theirs[connection] = None
        elif not theirs:
            del self._waiting[connection.address]


class TimedConnection(asyncio.Protocol):
    """Passes all that happens on to uvicorn's protocol, of which it uses only asyncio's interface.

    The clock runs only while it is the client's turn: to send a request or its body, or to read an answer.
    """

    def __init__(self, connections: Connections, http: asyncio.Protocol) -> None:
        self.address = ""
        self.ends: _Ends = (None, None)
        self._all, self._http = connections, http
        self._loop = asyncio.get_running_loop()
        self._requests = 0
        self._wants_body = self._blocked = self._gone = False
        self._progress = 0
        self._read_at = time.monotonic()
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._http.connection_made(transport)
        peer = transport.get_extra_info("peername")
        self.address = network_of(peer[0]) if peer else ""
        self.ends = _ends(peer, transport.get_extra_info("sockname"))
        self._restart_clock()
        self._all.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._forget()
        self._http.connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._read_at = time.monotonic()
        self._progress += len(data)
        if self._progress >= _PROGRESS_BYTES:
            self._restart_clock()
        self._http.data_received(data)

    def eof_received(self) -> bool | None:
        return self._http.eof_received()

    def pause_writing(self) -> None:
        self._http.pause_writing()
        self._blocked = True
        self._restart_clock()

    def resume_writing(self) -> None:
        self._http.resume_writing()
        self._blocked = False
        self._restart_clock()

    async def serve(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        self._requests += 1
        self._restart_clock()
        whole = False

        async def timed_receive() -> Message:
            nonlocal whole
            if not whole and not self._wants_body:
                self._wants_body = True
                self._restart_clock()
            message = await receive()
            if not whole and not message.get("more_body"):
                whole, self._wants_body = True, False
                self._restart_clock()
            return message

        try:
            await app(scope, timed_receive, send)
        finally:
            self._requests -= 1
            self._wants_body = False
            self._restart_clock()

    def silent_seconds(self) -> float:
        """Since its last byte reached this machine. Linux knows that even if the server was too busy to read it."""
        if sys.platform == "linux":
            with suppress(OSError, struct.error):
                info = self._transport.get_extra_info("socket").getsockopt(
                    socket.IPPROTO_TCP, socket.TCP_INFO, _LAST_DATA_RECEIVED.size
                )
                return max(time.monotonic() - self._read_at, cast(int, _LAST_DATA_RECEIVED.unpack(info)[0]) / 1_000)
        return time.monotonic() - self._read_at

    def drop(self) -> None:
        self._forget()
        self._transport.abort()

    def _forget(self) -> None:
        self._gone = True
        self._restart_clock()
        self._all.remove(self)

    def _restart_clock(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._progress = 0
        waiting = not self._gone and (not self._requests or self._wants_body or self._blocked)
        self._all.set_waiting(self, waiting)
        if waiting:
            unsent = self._transport.get_write_buffer_size()
            seconds = _TRANSFER_SECONDS if self._requests or unsent else _HEAD_SECONDS
            self._timer = self._loop.call_later(seconds, self._time_up, unsent)

    def _time_up(self, unsent: int) -> None:
        if self._transport.get_write_buffer_size() < unsent:
            self._restart_clock()
        else:
            self._timer = self._loop.call_later(_GRACE_SECONDS, self.drop)


def _ends(client: Sequence[Any] | None, server: Sequence[Any] | None) -> _Ends:
    return client and tuple(client[:2]), server and tuple(server[:2])


def last_byte_at(request: Request) -> datetime:
    """When the request had arrived in full. Ask once its body has been read."""
    connection: TimedConnection | None = getattr(request.state, "connection", None)
    if connection is None:
        return now()
    silence = timedelta(seconds=connection.silent_seconds())
    return now() - silence
