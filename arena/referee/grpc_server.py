"""One seat's own gRPC server, and the one call that its bot makes."""

import asyncio
import hmac
import logging
import os
import secrets
import sys
from contextlib import suppress
from functools import cache
from typing import Any, Protocol

# gRPC reads these as it loads. It would log what hostile bots send, and we fork only to start another program.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

import grpc
from google.protobuf.message import DecodeError

from arena.records.errors import PlatformError
from arena.referee.relay import BYTE_BUDGET, Relay, Watcher
from arena.sandbox import Launcher
from arena_sdk.generated import president_v1_pb2 as pb

UNIX_SOCKETS = sys.platform != "win32"
MAX_MESSAGE = 64 * 1024

_SERVICE = pb.DESCRIPTOR.services_by_name["Referee"].full_name
_NO_COMPRESSION = 1
_OPTIONS = (
    ("grpc.max_concurrent_streams", 1),
    ("grpc.http2.bdp_probe", 0),
    # gRPC would end the call of a bot that outran a smaller window, before we could tell it what it did wrong.
    ("grpc.http2.lookahead_bytes", 2 * BYTE_BUDGET),
    ("grpc.compression_enabled_algorithms_bitset", _NO_COMPRESSION),
    ("grpc.enable_channelz", 0),
    ("grpc.so_reuseport", 0),
    # A bot's keepalive settings are its own affair: the relay bounds what it can send.
    ("grpc.http2.max_ping_strikes", 0),
)

# gRPC warns if a call ends just after its server has stopped, which is how any leg may end.
logging.getLogger("grpc._cython.cygrpc").addFilter(lambda record: "due to server stop" not in str(record.msg))

# Or else gRPC would be shut down whenever the collector frees the last server, and started again for the next.
_keep_grpc_running = cache(grpc.aio.init_grpc_aio)


class Listener(Watcher, Protocol):
    def on_message(self, message: pb.BotMessage) -> None: ...

    def on_failure(self, error: BaseException) -> None:
        """Our own trouble in taking the bot's call."""


class GrpcServer:
    """With a `sandbox`, the bot dials a unix socket that is its alone, and a relay guards the server.

    With none, it dials a loopback port. Anything on the host can do so too, so the bot is the first to show `token`.
    """

    def __init__(self, sandbox: Launcher | None, listener: Listener) -> None:
        _keep_grpc_running()
        self._listener = listener
        self._handlers: set[asyncio.Task[Any]] = set()
        self._public = sandbox.seat_socket() if sandbox else None
        # The bot may see all of its socket's folder, so the server behind the relay listens elsewhere.
        self._private = sandbox.socket_folder() / f"{secrets.token_hex(4)}.grpc" if sandbox else None
        self.token = "" if sandbox else secrets.token_hex(16)
        self.relay: Relay | None = None
        self._call: Any = None
        self._stopping: asyncio.Task[None] | None = None
        handlers: dict[str, Any] = {"PlayLeg": grpc.stream_stream_rpc_method_handler(self._play_leg)}
        # Nor would gRPC say that a message was too long, so it sets a bound only where no relay does.
        longest = ("grpc.max_receive_message_length", -1 if sandbox else BYTE_BUDGET)
        self._server = grpc.aio.server(
            handlers=[grpc.method_handlers_generic_handler(_SERVICE, handlers)], options=(*_OPTIONS, longest)
        )

    async def open(self) -> str:
        """Start to listen, and give the address to dial: a path, or host:port."""
        private = self._private
        try:
            port = self._server.add_insecure_port(f"unix:{private}" if private else "127.0.0.1:0")
        except RuntimeError as error:
            raise PlatformError(f"The referee cannot listen for a bot on {private or 'a loopback port'}.") from error
        await self._server.start()
        if not (self._public and private):
            return f"127.0.0.1:{port}"
        self.relay = Relay(self._public, private, self._listener)
        self.relay.accepting.add_done_callback(self._on_accepted)
        return str(self._public)

    async def send(self, message: bytes) -> None:
        """It waits for as long as the bot makes no room for the message, or until `cut`."""
        if self.relay:
            self.relay.expect_request(len(message))
        # If the call is over, its reader says so.
        with suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
            await self._call.write(message)

    def cut(self) -> None:
        if self.relay:
            self.relay.cut()
        if self._stopping is None:
            self._stopping = asyncio.create_task(self._server.stop(None))

    async def close(self) -> None:
        self.cut()
        assert self._stopping is not None
        await self._stopping
        # gRPC's last word on a call must find this event loop still open.
        await asyncio.gather(*self._handlers, return_exceptions=True)
        if self.relay:
            await self.relay.close()
        if self._private:
            self._private.unlink(missing_ok=True)

    def _on_accepted(self, accepting: asyncio.Task[None]) -> None:
        if not accepting.cancelled() and (error := accepting.exception()):
            self._listener.on_failure(error)

    async def _play_leg(self, requests: object, call: Any) -> None:
        if handler := asyncio.current_task():
            self._handlers.add(handler)
            handler.add_done_callback(self._handlers.discard)
        violation = None
        try:
            while (data := await call.read()) is not grpc.aio.EOF:
                if len(data) > MAX_MESSAGE:
                    violation = f"sent a message of more than {MAX_MESSAGE // 1024} KiB"
                    break
                message = pb.BotMessage.FromString(data)
                if call is not self._call and not self._admit(call, message):
                    break
                self._listener.on_message(message)
                # The next bot is asked first, and thinks while we get ready to read from this one again.
                await asyncio.sleep(0)
        except DecodeError:
            violation = "sent bytes that are not a BotMessage"
        finally:
            # The bot does not answer for what strangers send to a port.
            if call is self._call or not self.token:
                self._listener.on_end(violation)

    def _admit(self, call: Any, first: pb.BotMessage) -> bool:
        if self._call is None and (
            not self.token or hmac.compare_digest(first.hello.token.encode(), self.token.encode())
        ):
            self._call = call
        return call is self._call
