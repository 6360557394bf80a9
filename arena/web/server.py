"""Serves the app on a socket."""

import errno
import os
import socket
import sys
from contextlib import suppress
from typing import Any, cast

import uvicorn
from fastapi import FastAPI

from arena.records.errors import ArenaError
from arena.web.connections import Connections

if sys.platform != "win32":
    import resource

_SHUTDOWN_SECONDS = 3
_BACKLOG = 2_048
# Connections are counted only a moment after they are accepted, so a larger batch could use up the open files.
_ACCEPTED_AT_ONCE = 32
_MOST_CONNECTIONS = 4_000
# A connection may have a file open too, and these are for the database and the workers.
_OTHER_FILES = 256


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ArenaError(f"Port {port} is in use. Stop what uses it, or choose another with --port.") from error
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else "no such address is known"
        raise ArenaError(f"Cannot listen on {host}, port {port}: {reason}.") from error
    # Connections inherit this. Without it, each answer on a kept connection waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # asyncio takes one number for both the batch and the kernel's queue.
        for listener in sockets or ():
            listener.listen(_BACKLOG)


def http_server(app: FastAPI) -> uvicorn.Server:
    """Start it with `run(sockets=[listener])`."""
    connections = Connections(_most_connections())
    config = uvicorn.Config(
        connections.around(app),
        http=cast(Any, connections),
        backlog=_ACCEPTED_AT_ONCE,
        log_config=None,
        access_log=False,
        server_header=False,
        # The app does this itself, for the proxies that its settings name.
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return _Server(config)


def _most_connections() -> int:
    """As many as the limit on open files allows, once it has been raised as far as is needed and permitted."""
    files = 2 * _MOST_CONNECTIONS + _OTHER_FILES
    if sys.platform != "win32":
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < files:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < files else files, hard))
            files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max(_ACCEPTED_AT_ONCE, (files - _OTHER_FILES) // 2)
