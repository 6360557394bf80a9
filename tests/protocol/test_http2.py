"""Both ends of our HTTP/2, against grpcio and against bytes that no library would send."""

import asyncio
import random
import socket
import struct
import tempfile
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import grpc
import hpack
import pytest

from arena.referee.connection import MAX_MESSAGE, Connection
from arena.referee.listener import Listener
from arena_sdk import http2
from arena_sdk.client import serve
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.generated import president_v1_pb2_grpc as stubs

# Enough, both ways, to use up every window several times.
SIZES = [0, 1, 16_379, 16_380, 200_000, *[60_000] * 40]


@pytest.mark.parametrize("transport", ["unix", "tcp"])
def test_the_sdk_talks_to_grpcios_server(transport, monkeypatch):
    heard = []

    class Referee(stubs.RefereeServicer):
        def PlayLeg(self, replies, context):
            heard.append(next(replies))
            for number, size in enumerate(SIZES, start=1):
                yield pb.RefereeMessage(id=number, turn=pb.Choice(hand="h" * size))
                heard.append(next(replies))

    with tempfile.TemporaryDirectory(dir="/tmp") as folder, ThreadPoolExecutor(1) as threads:
        server = grpc.server(threads)
        stubs.add_RefereeServicer_to_server(Referee(), server)
        port = server.add_insecure_port(f"unix:{folder}/s" if transport == "unix" else "127.0.0.1:0")
        server.start()
        monkeypatch.setenv("ARENA_ADDRESS", f"unix:{folder}/s" if transport == "unix" else f"127.0.0.1:{port}")
        monkeypatch.setenv("ARENA_SEAT_TOKEN", "token")
        try:
            serve(lambda asked: pb.BotMessage(move=asked.turn.hand))
        finally:
            server.stop(None).wait()
    assert heard[0] == pb.BotMessage(hello=pb.Hello(protocol=1, token="token"))
    assert [(reply.id, len(reply.move)) for reply in heard[1:]] == list(enumerate(SIZES, start=1))


def test_grpcios_client_talks_to_the_referee():
    sizes = [min(size, MAX_MESSAGE) for size in SIZES]

    def call(address):
        outbox = SimpleQueue()
        with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            echoes = channel.stream_stream(http2.METHOD)(iter(outbox.get, None))
            lengths = [outbox.put(bytes(size)) or len(next(echoes)) for size in sizes]
            outbox.put(None)
            return lengths

    async def echo():
        ended = asyncio.Queue()
        listener = Listener(
            None,
            lambda caller: Connection(
                caller, lambda line, data: line.send(data * 3), lambda _, why: ended.put_nowait(why)
            ),
        )
        try:
            return await asyncio.to_thread(call, listener.address), await ended.get()
        finally:
            await listener.close()

    assert asyncio.run(echo()) == ([3 * size for size in sizes], None)


def frame(kind, payload=b"", flags=0, stream=0):
    return struct.pack(">IBI", len(payload) << 8 | kind, flags, stream) + payload


def message(body):
    return struct.pack(">BI", 0, len(body)) + body


BLOCK = hpack.Encoder().encode({":method": "POST", ":path": http2.METHOD})
# Padding, priority, split headers, an unknown frame and a message in two frames: rare, but all allowed.
UNUSUAL = b"".join(
    [
        http2.PREFACE,
        frame(4, struct.pack(">HIHI", 1, 0, 4, 7)),
        frame(2, bytes(5), stream=5),
        frame(1, b"\2" + bytes(5) + BLOCK[:4] + bytes(2), flags=0x28, stream=5),
        frame(9, BLOCK[4:], flags=4, stream=5),
        frame(0xEE, b"?"),
        frame(6, b"pingpong"),
        frame(0, b"\3" + message(b"one")[:6] + bytes(3), flags=8, stream=5),
        frame(0, message(b"one")[6:] + message(b"two"), stream=5),
    ]
)


async def converse(chunks, on_message=lambda line, data: None):
    """The messages that the referee took, how the call ended, and the bytes that it sent back."""
    heard, ends = [], []
    ours, theirs = socket.socketpair()
    line = Connection(ours, lambda *got: (heard.append(got[1]), on_message(*got)), lambda _, why: ends.append(why))
    await asyncio.get_running_loop().connect_accepted_socket(lambda: line, ours)
    for chunk in chunks:
        if not ends:
            line.get_buffer(0)[: len(chunk)] = chunk
            line.buffer_updated(len(chunk))
    with theirs:
        said = theirs.recv(1 << 16)
    line.close()
    await asyncio.sleep(0)
    return heard, ends, said


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_unusual_frames_are_understood_however_they_are_cut(size):
    heard, ends, said = asyncio.run(converse(UNUSUAL[at : at + size] for at in range(0, len(UNUSUAL), size)))
    assert (heard, ends) == ([b"one", b"two"], [])
    assert frame(4, flags=1) in said and frame(6, b"pingpong", flags=1) in said


def test_the_referee_sends_no_more_than_there_is_room_for():
    def reply(line, data):
        line.send(data.upper())

    assert asyncio.run(converse([UNUSUAL], reply))[2].endswith(frame(0, message(b"ONE")[:7], stream=5))
    more = frame(8, struct.pack(">I", 3), stream=5)
    assert asyncio.run(converse([UNUSUAL, more], reply))[2].endswith(frame(0, b"E\0\0", stream=5))


def test_a_bot_that_answers_without_reading_cannot_make_the_referee_hoard():
    blind = [UNUSUAL, *[frame(0, message(b"pass"), stream=5)] * 5_000]
    heard, ends, _ = asyncio.run(converse(blind, lambda line, data: line.send(bytes(1_000))))
    assert ends == ["did not read what it was sent"] and len(heard) < 1_100


def test_no_bytes_make_the_referee_raise():
    async def fuzz():
        luck, endings = random.Random(0), set()
        for _ in range(3_000):
            garbled = bytearray(UNUSUAL)
            for _ in range(luck.randint(1, 3)):
                garbled[luck.randrange(24, len(garbled))] = luck.choice([0, 1, 4, 9, 255, luck.randrange(256)])
            _, ends, _ = await converse([bytes(garbled)])
            assert len(ends) <= 1
            endings |= set(ends)
        return endings

    assert len(asyncio.run(fuzz())) >= 6


@pytest.mark.parametrize("address", ["", "unix:{}/nobody", "no port"])
def test_a_bot_with_no_referee_says_so(address, monkeypatch, tmp_path):
    monkeypatch.setenv("ARENA_ADDRESS", address.format(tmp_path))
    with pytest.raises(SystemExit, match="Cannot reach the referee" if address else "arena play"):
        serve(print)
