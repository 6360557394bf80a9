"""Stands between a bot and gRPC, whose own options stop neither floods of frames nor of connections."""

import asyncio
import socket
from pathlib import Path
from typing import Protocol, cast

BYTE_BUDGET = 128 * 1024
"""What a bot may send between one request and the next: the largest reply, and as much again for framing."""

_CHUNK = 16 * 1024
_MAX_UNREAD = 1024 * 1024


class Watcher(Protocol):
    def on_heard(self) -> None:
        """The bot has sent some bytes."""

    def on_delivered(self) -> None:
        """As many bytes as the last request has were passed to the bot."""

    def on_end(self, violation: str | None) -> None:
        """The connection is over: with what the bot did wrong, or None if it hung up."""


class Relay:
    """Takes one connection at `public` and stops listening, then copies and counts bytes to and from `private`."""

    def __init__(self, public: Path, private: Path, watcher: Watcher) -> None:
        self.watcher = watcher
        self.budget = BYTE_BUDGET
        self.undelivered = 0
        self._public = public
        self._caller: socket.socket | None = None
        self._bot, self._server = _BotEnd(self), _ServerEnd(self)
        self._bot.other, self._server.other = self._server, self._bot
        self._listener = socket.socket(socket.AF_UNIX)
        try:
            self._listener.bind(str(public))
            self._listener.listen(1)
            self._listener.setblocking(False)
        except OSError:
            self._listener.close()
            raise
        self.accepting = asyncio.create_task(self._accept(private))
        """Fails only on our own trouble, such as having no file to spare."""

    def expect_request(self, size: int) -> None:
        """A request is on its way, which renews the bot's budget."""
        self.budget, self.undelivered = BYTE_BUDGET, size

    def has_unread(self) -> bool:
        """Whether the bot has sent bytes that the event loop has yet to hand us."""
        try:
            return bool(self._caller and self._caller.recv(1, socket.MSG_PEEK))
        except OSError:
            return False

    def cut(self) -> None:
        self.accepting.cancel()
        for end in (self._bot, self._server):
            if end.transport:
                end.transport.abort()

    async def close(self) -> None:
        self.cut()
        await asyncio.gather(self.accepting, return_exceptions=True)
        self._listener.close()
        self._public.unlink(missing_ok=True)

    async def _accept(self, private: Path) -> None:
        loop = asyncio.get_running_loop()
        while self._caller is None:
            try:
                self._caller, _ = await loop.sock_accept(self._listener)
            except ConnectionError:
                continue
        self._listener.close()
        try:
            await loop.create_unix_connection(lambda: self._server, str(private))
        except BaseException:
            self._caller.close()
            raise
        await loop.connect_accepted_socket(lambda: self._bot, self._caller)


class _End(asyncio.BufferedProtocol):
    other: "_End"

    def __init__(self, relay: Relay) -> None:
        self.relay = relay
        self.transport: asyncio.Transport | None = None
        self.buffer = memoryview(bytearray(_CHUNK))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self.buffer

    def pass_on(self, size: int) -> None:
        if (transport := self.other.transport) and not transport.is_closing():
            transport.write(bytes(self.buffer[:size]))


class _BotEnd(_End):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        assert self.transport is not None and self.other.transport is not None
        self.transport.set_write_buffer_limits(_MAX_UNREAD)
        self.other.transport.resume_reading()

    def connection_lost(self, error: Exception | None) -> None:
        self.relay.watcher.on_end(None)

    def pause_writing(self) -> None:
        self.relay.watcher.on_end("did not read what it was sent")

    def buffer_updated(self, size: int) -> None:
        self.relay.budget -= size
        if self.relay.budget < 0:
            self.relay.watcher.on_end(f"sent more than {BYTE_BUDGET // 1024} KiB for one request")
        else:
            self.pass_on(size)
            self.relay.watcher.on_heard()


class _ServerEnd(_End):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        # gRPC speaks first, and the bot's end is not ready yet.
        cast(asyncio.Transport, transport).pause_reading()

    def connection_lost(self, error: Exception | None) -> None:
        self.relay.watcher.on_end("sent something that gRPC does not allow")

    def buffer_updated(self, size: int) -> None:
        self.pass_on(size)
        if self.relay.undelivered > 0:
            self.relay.undelivered -= size
            if self.relay.undelivered <= 0:
                self.relay.watcher.on_delivered()
