"""One gRPC call on an HTTP/2 connection of its own (RFC 9113), for either end. It does no I/O.

That is all that the protocol needs. A general gRPC library takes longer to load than the rest of a bot, and its threads
cost more for each move than the rules do. The tests run both ends against grpcio.
"""

import struct
from collections.abc import Callable

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
METHOD = "/president.v1.Referee/PlayLeg"
MAX_FRAME = 16 * 1024

_DATA, _HEADERS, _RST_STREAM, _SETTINGS, _PUSH_PROMISE = 0, 1, 3, 4, 5
_PING, _WINDOW_UPDATE, _CONTINUATION = 6, 8, 9
_END_STREAM = _ACK = 0x1
_END_HEADERS, _PADDED, _HAS_PRIORITY = 0x4, 0x8, 0x20
_INITIAL_WINDOW_SIZE = 4
_USUAL_WINDOW, _OUR_WINDOW = 65_535, 1024 * 1024
_31_BITS = 2**31 - 1
_NO_HEADER_TABLE = b"\x20"

# The first number is a frame's 24-bit length and its type.
_FRAME = struct.Struct(">IBI")
_MESSAGE = struct.Struct(">BI")
_SETTING = struct.Struct(">HI")


class WireError(Exception):
    """The other end broke the rules. The message completes "it ...", and quotes nothing that it sent."""


def not_http2() -> WireError:
    return WireError("sent bytes that are not valid HTTP/2")


class Call:
    """`feed` it what arrives, `send` it messages, and write out what `take_output` gives.

    A server passes `on_headers`, which gets the request's header block and must `open` the call.
    """

    def __init__(
        self,
        on_message: Callable[[bytes], None],
        on_headers: Callable[[int, bytes], None] | None = None,
        max_message: int = _31_BITS,
    ) -> None:
        self.ended = False
        """Whether the other end has finished or dropped the call."""
        self.frames_left = float("inf")
        """One more frame than this is a flood."""
        self.unsent = b""
        """Messages that wait for the other end to make room."""
        self._on_message, self._on_headers, self._max_message = on_message, on_headers, max_message
        self._stream = 0
        self._frames = self._messages = b""
        self._header_block: bytes | None = None
        self._connection_room = self._stream_room = self._initial_room = _USUAL_WINDOW
        self._taken = 0
        self._output = b""
        self._write(_SETTINGS, 0, 0, _SETTING.pack(_INITIAL_WINDOW_SIZE, _OUR_WINDOW))
        self._write(_WINDOW_UPDATE, 0, 0, (_OUR_WINDOW - _USUAL_WINDOW).to_bytes(4))

    def open(self, stream: int, headers: dict[str, str]) -> None:
        """Send the request's or the response's headers, each of which must be shorter than 127 bytes."""
        self._stream = stream
        block = b"".join(b"\0%c%b%c%b" % (len(k), k.encode(), len(v), v.encode()) for k, v in headers.items())
        self._write(_HEADERS, _END_HEADERS, stream, _NO_HEADER_TABLE + block)

    def send(self, message: bytes) -> None:
        self.unsent += _MESSAGE.pack(0, len(message)) + message

    def take_output(self) -> bytes:
        while self.unsent and (size := min(len(self.unsent), MAX_FRAME, self._connection_room, self._stream_room)) > 0:
            self._write(_DATA, 0, self._stream, self.unsent[:size])
            self.unsent = self.unsent[size:]
            self._connection_room -= size
            self._stream_room -= size
        output, self._output = self._output, b""
        return output

    def feed(self, data: bytes | memoryview) -> None:
        """Raises `WireError`."""
        frames, start = self._frames + data, 0
        while not self.ended and (body := start + _FRAME.size) <= len(frames):
            size_and_kind, flags, stream = _FRAME.unpack_from(frames, start)
            if (end := body + (size_and_kind >> 8)) > body + MAX_FRAME:
                raise not_http2()
            if end > len(frames):
                break
            self.frames_left -= 1
            if self.frames_left < 0:
                raise WireError("flooded its connection")
            self._frame(size_and_kind & 0xFF, flags, stream & _31_BITS, frames[body:end])
            start = end
        self._frames = frames[start:]

    def _frame(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        if (kind == _CONTINUATION) != (self._header_block is not None):
            raise not_http2()
        if kind in (_DATA, _HEADERS):
            if not stream or (stream != self._stream and (self._stream or kind == _DATA)):
                raise WireError("sent on a stream other than its one call")
            content = _unpadded(payload) if flags & _PADDED else payload
            if kind == _DATA:
                self._data(content, len(payload))
            else:
                self._headers(flags, stream, content[5:] if flags & _HAS_PRIORITY else content)
            self.ended |= bool(flags & _END_STREAM)
        elif kind == _CONTINUATION:
            self._headers(flags, stream, payload)
        else:
            self._control(kind, flags, stream, payload)

    def _data(self, content: bytes, size: int) -> None:
        self._taken += size
        if self._taken > _OUR_WINDOW // 2:
            for stream in (0, self._stream):
                self._write(_WINDOW_UPDATE, 0, stream, self._taken.to_bytes(4))
            self._taken = 0
        self._messages += content
        while not self.ended and len(self._messages) >= _MESSAGE.size:
            compressed, length = _MESSAGE.unpack_from(self._messages)
            if compressed:
                raise WireError("sent a compressed message")
            if length > self._max_message:
                raise WireError(f"sent a message of more than {self._max_message // 1024} KiB")
            if len(self._messages) < (end := _MESSAGE.size + length):
                return
            message, self._messages = self._messages[_MESSAGE.size : end], self._messages[end:]
            self._on_message(message)

    def _headers(self, flags: int, stream: int, fragment: bytes) -> None:
        block = (self._header_block or b"") + fragment
        self._header_block = None if flags & _END_HEADERS else block
        if flags & _END_HEADERS and self._on_headers and not self._stream:
            self._on_headers(stream, block)

    def _control(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        if kind == _WINDOW_UPDATE and len(payload) == 4:
            if stream:
                self._stream_room += int.from_bytes(payload) & _31_BITS
            else:
                self._connection_room += int.from_bytes(payload) & _31_BITS
        elif kind == _SETTINGS and not len(payload) % _SETTING.size:
            room = dict(_SETTING.iter_unpack(payload)).get(_INITIAL_WINDOW_SIZE, self._initial_room)
            self._stream_room += room - self._initial_room
            self._initial_room = room
            if not flags & _ACK:
                self._write(_SETTINGS, _ACK, 0, b"")
        elif kind == _PING and len(payload) == 8:
            if not flags & _ACK:
                self._write(_PING, _ACK, 0, payload)
        elif kind == _RST_STREAM:
            self.ended = True
        elif kind in (_WINDOW_UPDATE, _SETTINGS, _PING, _PUSH_PROMISE):
            raise not_http2()

    def _write(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        self._output += _FRAME.pack(len(payload) << 8 | kind, flags, stream) + payload


def _unpadded(payload: bytes) -> bytes:
    if not payload or payload[0] >= len(payload):
        raise not_http2()
    return payload[1 : len(payload) - payload[0]]
