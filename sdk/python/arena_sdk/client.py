"""A bot's end of the connection to the referee."""

import os
import socket
import sys
from collections import deque
from collections.abc import Callable, Iterator

from arena_sdk import http2
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.wire import PROTOCOL

_REQUEST = {
    ":method": "POST",
    ":scheme": "http",
    ":path": http2.METHOD,
    ":authority": "localhost",
    "content-type": "application/grpc",
    "te": "trailers",
}
_NO_REFEREE = """\
This is a President bot: a referee starts it and gives it $ARENA_ADDRESS. To see it play, run

    arena play {bot} lowest greedy thrifty --sandbox none"""


def serve(answer: Callable[[pb.RefereeMessage], pb.BotMessage]) -> None:
    """Connect to the referee and answer its messages, on the calling thread, until the leg is over.

    `answer` need not set the reply's `id`.
    """
    address = os.environ.get("ARENA_ADDRESS")
    if not address:
        raise SystemExit(_NO_REFEREE.format(bot=sys.argv[0] or "BOT"))
    arrived: deque[bytes] = deque()
    call = http2.Call(arrived.append)
    call.open(1, _REQUEST)
    hello = pb.Hello(protocol=PROTOCOL, token=os.environ.get("ARENA_SEAT_TOKEN", ""))
    call.send(pb.BotMessage(hello=hello).SerializeToString())
    with _dial(address) as line:
        for data in _incoming(line, call):
            call.feed(data)
            while arrived:
                message = pb.RefereeMessage.FromString(arrived.popleft())
                reply = answer(message)
                reply.id = message.id
                call.send(reply.SerializeToString())


def _dial(address: str) -> socket.socket:
    by_file = address.startswith("unix:")
    line = socket.socket(socket.AF_UNIX if by_file else socket.AF_INET)
    try:
        if by_file:
            line.connect(address.removeprefix("unix:"))
        else:
            host, _, port = address.rpartition(":")
            line.connect((host, int(port)))
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # The bot may have set a default timeout, and a turn can be long in coming.
        line.settimeout(None)
        line.sendall(http2.PREFACE)
    except (OSError, ValueError, OverflowError) as error:
        line.close()
        raise SystemExit(f"Cannot reach the referee at {address}: {error}") from None
    return line


def _incoming(line: socket.socket, call: http2.Call) -> Iterator[bytes]:
    """Write what is due and wait for more, until the referee hangs up."""
    try:
        while not call.ended:
            if output := call.take_output():
                line.sendall(output)
            if not (data := line.recv(http2.MAX_FRAME)):
                return
            yield data
    except ConnectionError:
        return
