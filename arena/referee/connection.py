"""The referee's end of a bot's one gRPC call.

grpcio's server has no option that stops a flood of frames or of connections, and it answers from threads of its own.
Here all that a bot sends is counted before it is parsed, and a reply stops the clock in the step that reads it.
"""

import asyncio
import socket
from collections.abc import Callable
from typing import cast

import hpack

from arena_sdk import http2
from arena_sdk.http2 import WireError

MAX_MESSAGE = 64 * 1024

# What a bot may send between one request and the next.
BYTE_BUDGET = 2 * MAX_MESSAGE
FRAME_BUDGET = 128

_MAX_UNREAD = 1024 * 1024
_MAX_HEADERS = 8 * 1024


class Connection(asyncio.BufferedProtocol):
    """Calls `on_message` with each message, then `on_end` once: with what the bot did wrong, or None if it hung up."""

    def __init__(
        self,
        caller: socket.socket,
        on_message: Callable[["Connection", bytes], None],
        on_end: Callable[["Connection", str | None], None],
    ) -> None:
        self._socket = caller
        self._on_end = on_end
        self._transport: asyncio.Transport | None = None
        self._open = True
        self._chunk = memoryview(bytearray(http2.MAX_FRAME))
        self._preface_due = http2.PREFACE
        self._call = http2.Call(lambda message: on_message(self, message), self._begin_call, MAX_MESSAGE)
        self._bytes_left, self._call.frames_left = BYTE_BUDGET, FRAME_BUDGET

    def send(self, message: bytes) -> None:
        """Send a request, which renews the bot's budget."""
        self._bytes_left, self._call.frames_left = BYTE_BUDGET, FRAME_BUDGET
        self._call.send(message)
        self._flush()

    def has_unread(self) -> bool:
        """Whether the bot has sent bytes that the event loop has yet to hand us."""
        try:
            return bool(self._socket.recv(1, socket.MSG_PEEK))
        except OSError:
            return False

    def close(self) -> None:
        self._open, self._call.ended = False, True
        if self._transport:
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if not self._open:
            self._transport.abort()
        self._flush()

    def connection_lost(self, error: Exception | None) -> None:
        self._end(None)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._chunk

    def buffer_updated(self, size: int) -> None:
        self._bytes_left -= size
        try:
            if self._bytes_left < 0:
                raise WireError("flooded its connection")
            self._call.feed(self._past_preface(self._chunk[:size]) if self._preface_due else self._chunk[:size])
        except WireError as violation:
            self._end(str(violation))
        if self._call.ended:
            self._end(None)
        self._flush()

    def _past_preface(self, data: memoryview) -> memoryview:
        size = min(len(data), len(self._preface_due))
        if data[:size] != self._preface_due[:size]:
            raise http2.not_http2()
        self._preface_due = self._preface_due[size:]
        return data[size:]

    def _begin_call(self, stream: int, header_block: bytes) -> None:
        if len(header_block) > _MAX_HEADERS:
            raise WireError(f"sent more than {_MAX_HEADERS // 1024} KiB of headers")
        try:
            headers = list(hpack.Decoder().decode(header_block, raw=True))
        except (hpack.HPACKError, ValueError) as error:
            raise http2.not_http2() from error
        if (b":path", http2.METHOD.encode()) not in headers:
            raise WireError(f"called a method other than {http2.METHOD}")
        self._call.open(stream, {":status": "200", "content-type": "application/grpc"})

    def _flush(self) -> None:
        if self._open and self._transport and (output := self._call.take_output()):
            self._transport.write(output)
        if self._transport and len(self._call.unsent) + self._transport.get_write_buffer_size() > _MAX_UNREAD:
            self._end("did not read what it was sent")

    def _end(self, violation: str | None) -> None:
        if self._open:
            self.close()
            self._on_end(self, violation)
