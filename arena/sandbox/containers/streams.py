"""A container's standard streams, over any kind of connection to the engine."""

import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from arena.sandbox.containers.connection import PIPE_ERRORS

STDOUT = 1

_FRAME_HEADER = struct.Struct(">B3xI")
_READ_BYTES = 256 * 1024
# TLS and named pipes have errors of their own for a connection that another thread has closed.
_ENDED: tuple[type[Exception], ...] = (OSError, ValueError, RuntimeError, *PIPE_ERRORS)
# An engine on another machine can vanish without a word, and is then given up after about two minutes.
_KEEPALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 6}


class Stream:
    """Attach before the container starts. It goes one way only, since two threads cannot share a TLS connection."""

    def __init__(self, api: Any, container: str, *names: str) -> None:
        self._attached = api.attach_socket(container, dict.fromkeys((*names, "stream"), 1))
        self._socket = getattr(self._attached, "_sock", self._attached)
        self._socket.settimeout(None)
        if getattr(self._socket, "family", None) in (socket.AF_INET, socket.AF_INET6):
            with suppress(OSError):
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
                for name, value in _KEEPALIVE.items():
                    if hasattr(socket, name):
                        self._socket.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)

    def frames(self) -> Iterator[list[tuple[int, bytes]]]:
        """Each write, with its stream's number, in batches until the end. docker-py takes two reads for each."""
        buffer, pending = memoryview(bytearray(_READ_BYTES)), b""
        while size := self._read_into(buffer):
            pending += buffer[:size]
            batch, start = [], 0
            while (body := start + _FRAME_HEADER.size) <= len(pending):
                stream, length = _FRAME_HEADER.unpack_from(pending, start)
                if body + length > len(pending):
                    break
                start = body + length
                batch.append((stream, pending[body:start]))
            pending = pending[start:]
            yield batch

    def write(self, data: bytes) -> bool:
        """Whether the engine took it."""
        try:
            self._socket.sendall(data)
        except _ENDED:
            return False
        return True

    def interrupt(self) -> None:
        """End another thread's read or write."""
        with suppress(*_ENDED):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with suppress(AttributeError, *_ENDED):
            self._attached._response.close()
        with suppress(*_ENDED):
            self._socket.close()

    def _read_into(self, buffer: memoryview) -> int:
        try:
            return int(self._socket.recv_into(buffer))
        except _ENDED:
            return 0
