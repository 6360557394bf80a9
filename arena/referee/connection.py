"""The server's end of a bot's one gRPC call, on the `h2` library.

grpcio's server has no option that stops a flood of frames or of connections, and it answers from threads of its own.
Here every byte from a bot is counted before it is parsed, and a reply stops the clock in the step that reads it.
"""

import asyncio
import socket
from collections.abc import Callable
from typing import cast

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import H2Error
from h2.settings import SettingCodes, Settings

METHOD = b"/president.v1.Referee/PlayLeg"
MAX_MESSAGE = 64 * 1024

# What a bot may send between one request and the next.
BYTE_BUDGET = 2 * MAX_MESSAGE
FRAME_BUDGET = 128

_MAX_UNREAD = 1024 * 1024
_MAX_HEADERS = 8 * 1024
_MAX_FRAME = 16 * 1024
_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_FRAME_HEADER = 9
_MESSAGE_HEADER = 5
_NOT_HTTP2 = "sent bytes that are not valid HTTP/2"


class _ViolationError(Exception):
    """The message says what the bot did, in our own words."""


class Connection(asyncio.BufferedProtocol):
    """Calls `on_message` with each message, then `on_end` once: with what the bot did wrong, or None if it hung up."""

    def __init__(
        self,
        caller: socket.socket,
        on_message: Callable[["Connection", bytes], None],
        on_end: Callable[["Connection", str | None], None],
    ) -> None:
        self._socket = caller
        self._on_message = on_message
        self._on_end = on_end
        self._transport: asyncio.Transport | None = None
        self._open = True
        self._stream: int | None = None
        self._chunk = memoryview(bytearray(_MAX_FRAME))
        self._greeted = False
        self._frames = b""
        self._incoming = b""
        self._outgoing = b""
        self._bytes_left, self._frames_left = BYTE_BUDGET, FRAME_BUDGET
        # Clients on a unix socket differ in the :authority that they send, and it means nothing here.
        self._http = H2Connection(H2Configuration(client_side=False, validate_inbound_headers=False))
        self._http.local_settings = Settings(
            client=False,
            initial_values={SettingCodes.MAX_CONCURRENT_STREAMS: 1, SettingCodes.MAX_HEADER_LIST_SIZE: _MAX_HEADERS},
        )
        self._http.decoder.max_header_list_size = _MAX_HEADERS

    def send(self, message: bytes) -> None:
        """Send a request, which renews the bot's budget."""
        if self._open:
            self._bytes_left, self._frames_left = BYTE_BUDGET, FRAME_BUDGET
            self._outgoing += b"\0%b%b" % (len(message).to_bytes(4, "big"), message)
            self._guarded(self._flush)

    def has_unread(self) -> bool:
        """Whether the bot has sent bytes that the event loop has yet to hand us."""
        try:
            return bool(self._socket.recv(1, socket.MSG_PEEK))
        except OSError:
            return False

    def close(self) -> None:
        self._open = False
        if self._transport:
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._http.initiate_connection()
        self._transport.write(self._http.data_to_send())

    def connection_lost(self, error: Exception | None) -> None:
        self._end(None)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._chunk

    def buffer_updated(self, size: int) -> None:
        self._bytes_left -= size
        self._frames += self._chunk[:size]
        self._guarded(self._read)

    def _guarded(self, step: Callable[[], None]) -> None:
        try:
            step()
        except _ViolationError as violation:
            self._end(str(violation))
        except H2Error:
            self._end(_NOT_HTTP2)

    def _end(self, violation: str | None) -> None:
        if self._open:
            self.close()
            self._on_end(self, violation)

    def _read(self) -> None:
        if not self._greeted:
            if not _PREFACE.startswith(self._frames[: len(_PREFACE)]):
                raise _ViolationError(_NOT_HTTP2)
            if len(self._frames) < len(_PREFACE):
                return
            self._greeted = True
            self._parse(len(_PREFACE))
        while self._open and len(self._frames) >= _FRAME_HEADER:
            length = int.from_bytes(self._frames[:3], "big")
            if length > _MAX_FRAME:
                raise _ViolationError(_NOT_HTTP2)
            if self._bytes_left < 0 or self._frames_left <= 0:
                raise _ViolationError("flooded its connection")
            if len(self._frames) < _FRAME_HEADER + length:
                break
            self._frames_left -= 1
            self._parse(_FRAME_HEADER + length)
        if self._open:
            self._flush()

    def _parse(self, size: int) -> None:
        frame, self._frames = self._frames[:size], self._frames[size:]
        try:
            happened = self._http.receive_data(frame)
        except Exception as error:
            # Whatever a bot's bytes make the parser raise, the bot answers for it: it must not void the match.
            raise _ViolationError(_NOT_HTTP2) from error
        for event in happened:
            if isinstance(event, events.DataReceived):
                self._http.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                self._take(event.data)
            elif isinstance(event, events.RequestReceived):
                self._begin_call(event)
            elif isinstance(event, events.StreamEnded | events.StreamReset | events.ConnectionTerminated):
                self._end(None)

    def _begin_call(self, request: events.RequestReceived) -> None:
        if (b":path", METHOD) not in request.headers:
            raise _ViolationError(f"called a method other than {METHOD.decode()}")
        self._stream = request.stream_id
        self._http.send_headers(request.stream_id, [(":status", "200"), ("content-type", "application/grpc")])

    def _take(self, data: bytes) -> None:
        self._incoming += data
        while self._open and len(self._incoming) >= _MESSAGE_HEADER:
            length = int.from_bytes(self._incoming[1:_MESSAGE_HEADER], "big")
            if self._incoming[0]:
                raise _ViolationError("sent a compressed message")
            if length > MAX_MESSAGE:
                raise _ViolationError(f"sent a message of more than {MAX_MESSAGE // 1024} KiB")
            end = _MESSAGE_HEADER + length
            if len(self._incoming) < end:
                return
            message, self._incoming = self._incoming[_MESSAGE_HEADER:end], self._incoming[end:]
            self._on_message(self, message)

    def _flush(self) -> None:
        assert self._transport is not None
        while self._outgoing and self._stream is not None:
            room = min(self._http.local_flow_control_window(self._stream), _MAX_FRAME)
            if room <= 0:
                break
            self._http.send_data(self._stream, self._outgoing[:room])
            self._outgoing = self._outgoing[room:]
        if data := self._http.data_to_send():
            self._transport.write(data)
        if len(self._outgoing) + self._transport.get_write_buffer_size() > _MAX_UNREAD:
            raise _ViolationError("did not read what it was sent")
