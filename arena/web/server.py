"""Serves the app on a socket."""

import errno
import os
import socket

import uvicorn
from fastapi import FastAPI

from arena.records.errors import ArenaError

_SHUTDOWN_SECONDS = 3


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server(address, family=family, backlog=2_048)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ArenaError(f"Port {port} is in use. Stop what uses it, or choose another with --port.") from error
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else "no such address is known"
        raise ArenaError(f"Cannot listen on {host}, port {port}: {reason}.") from error
    # Connections inherit this. Without it, each answer on a kept connection waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def http_server(app: FastAPI) -> uvicorn.Server:
    """Start it with `run(sockets=[listener])`."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        # The app does this itself, for the proxies that its settings name.
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)
