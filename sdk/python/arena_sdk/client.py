"""A bot's end of the connection to the referee."""

import os
import sys
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import cast

from arena_sdk._deferred import deferring

# gRPC reads this as it loads. Its remarks would only clutter the bot's output.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

# gRPC and protobuf import these for features that a bot does not use, at a quarter of the cost of its start.
_UNUSED = (
    *("asyncio", "calendar", "pkgutil", "socket", "grpc.aio"),
    *("google.protobuf.internal.python_message", "google.protobuf.text_format"),
)

with deferring(*_UNUSED):
    import grpc

    from arena_sdk.generated import president_v1_pb2 as pb
    from arena_sdk.generated.president_v1_pb2_grpc import RefereeStub
    from arena_sdk.wire import PROTOCOL

_OPTIONS = (
    ("grpc.default_authority", "localhost"),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.http2.bdp_probe", 0),
    ("grpc.max_receive_message_length", -1),
)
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
    replies: SimpleQueue[pb.BotMessage | None] = SimpleQueue()
    replies.put(pb.BotMessage(hello=pb.Hello(protocol=PROTOCOL, token=os.environ.get("ARENA_SEAT_TOKEN", ""))))
    # The asyncio client is no quicker. The private layer of grpcio is a little quicker, but any release could change
    # it and so break every bot, all to save a thousandth of the time for a move.
    with grpc.insecure_channel(address, _OPTIONS) as channel:
        messages = RefereeStub(channel).PlayLeg(_until_none(replies))
        greeted = False
        try:
            for message in messages:
                greeted = True
                reply = answer(message)
                reply.id = message.id
                replies.put(reply)
        except grpc.RpcError as error:
            # A call that fails raises itself. Any other error is from the bot's own use of gRPC.
            if error is not cast(object, messages):
                raise
            # The referee ends a leg by hanging up.
            if not greeted:
                raise SystemExit(f"Cannot reach the referee at {address}: {error.details()}") from None
        finally:
            messages.cancel()
            replies.put(None)


def _until_none(replies: SimpleQueue[pb.BotMessage | None]) -> Iterator[pb.BotMessage]:
    while (reply := replies.get()) is not None:
        yield reply
