"""A bot with no gRPC library, which abuses the protocol in the way that its first argument names."""

import contextlib
import gzip
import os
import socket
import struct
import sys
import threading
import time
from itertools import chain, count

from arena_sdk.generated import president_v1_pb2 as pb

DATA, HEADERS, SETTINGS, PING, WINDOW_UPDATE, CONTINUATION, UNKNOWN = 0, 1, 4, 6, 8, 9, 0xEE
END_STREAM, ACK, END_HEADERS = 1, 1, 4
MAX_FRAME = 16384


def dial():
    address = os.environ["ARENA_ADDRESS"]
    if not address.startswith("unix:"):
        return socket.create_connection(address.split(":"))
    line = socket.socket(socket.AF_UNIX)
    line.connect(address.removeprefix("unix:"))
    return line


def frame(kind, payload=b"", flags=0, stream=0):
    return struct.pack(">IBBI", len(payload), kind, flags, stream)[1:] + payload


def headers(stream=1, encoding="identity"):
    fields = {":method": "POST", ":scheme": "http", ":path": "/president.v1.Referee/PlayLeg", ":authority": "localhost"}
    fields |= {"content-type": "application/grpc", "te": "trailers", "grpc-encoding": encoding}
    block = b"".join(b"\0%c%b%c%b" % (len(k), k.encode(), len(v), v.encode()) for k, v in fields.items())
    return frame(HEADERS, block, END_HEADERS, stream)


def data(body, compressed=False):
    whole = struct.pack(">BI", compressed, len(body)) + body
    return b"".join(frame(DATA, whole[at : at + MAX_FRAME], stream=1) for at in range(0, len(whole), MAX_FRAME))


def reply(**fields):
    return data(pb.BotMessage(**fields).SerializeToString())


def hello(protocol=1):
    return reply(hello=pb.Hello(protocol=protocol, token=os.environ.get("ARENA_SEAT_TOKEN", "")))


def messages(line):
    incoming, stream = b"", line.makefile("rb")
    while head := stream.read(9):
        payload = stream.read(int.from_bytes(head[:3], "big"))
        if head[3] in (SETTINGS, PING) and not head[4] & ACK:
            line.sendall(frame(head[3], payload * (head[3] == PING), ACK))
        if head[3] == DATA and payload:
            more = struct.pack(">I", len(payload))
            line.sendall(frame(WINDOW_UPDATE, more) + frame(WINDOW_UPDATE, more, stream=1))
            incoming += payload
            if len(incoming) == 5 + int.from_bytes(incoming[1:5], "big"):
                yield pb.RefereeMessage.FromString(incoming[5:])
                incoming = b""


def honest(asked, **extra):
    if asked.HasField("exchange"):
        return reply(id=asked.id, give=" ".join(asked.exchange.hand.split()[: asked.exchange.count]), **extra)
    return reply(id=asked.id, move=asked.turn.legal_moves[0], **extra)


def forever(chunk):
    while True:
        yield chunk


def dribbled(whole, pause=0.0002):
    for at in range(len(whole)):
        time.sleep(pause)
        yield whole[at : at + 1]


def late(asked):
    time.sleep(3)
    yield honest(asked)


def dial_forever():
    while True:
        with contextlib.suppress(OSError):
            dial().close()
        time.sleep(0.0005)


BOMB = gzip.compress(bytes(60_000_000)) if "bomb" in sys.argv[1] else b""

OPENINGS = {
    "speaks_http_1": lambda: b"GET / HTTP/1.1\r\n\r\n",
    "sends_a_compression_bomb": lambda: PREFACE + headers(encoding="gzip") + hello(),
    "skips_hello": lambda: PREFACE + headers() + reply(id=1, ready=pb.Ready()),
    "wants_protocol_2": lambda: PREFACE + headers() + hello(2),
    "never_ends_its_headers": lambda: (
        PREFACE + frame(HEADERS, b"\x82", stream=1) + frame(CONTINUATION, bytes(MAX_FRAME), stream=1) * 1000
    ),
}
PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(SETTINGS)

# What is sent in answer to each request, chunk by chunk.
ANSWERS = {
    "behaves": lambda asked: [honest(asked)],
    "floods_with_connections": lambda asked: [honest(asked)],
    "dribbles": lambda asked: dribbled(honest(asked)),
    "writes_long_notes": lambda asked: [honest(asked, note="n" * 30_000)],
    "sends_a_huge_reply": lambda asked: [honest(asked, note="n" * 70_000)],
    "sends_a_gigabyte": lambda asked: chain(
        [frame(DATA, struct.pack(">BI", 0, 1 << 30), stream=1)], forever(frame(DATA, bytes(MAX_FRAME), stream=1))
    ),
    "trickles_for_ever": lambda asked: dribbled(frame(UNKNOWN, bytes(MAX_FRAME)), pause=0.03),
    "promises_a_huge_frame": lambda asked: [b"\xff\xff\xff\0\0\0\0\0\1"],
    "sends_junk_as_a_message": lambda asked: [data(b"\xff" * 20)],
    "sends_junk_as_frames": lambda asked: [frame(WINDOW_UPDATE, b"x")],
    "sends_a_compression_bomb": lambda asked: [data(BOMB, compressed=True)],
    "uses_a_stale_id": lambda asked: [reply(id=asked.id - 1, move="pass")],
    "declines_its_turn": lambda asked: [reply(id=asked.id, decline=pb.Decline())],
    "answers_nothing": lambda asked: [reply(id=asked.id)],
    "plays_prose": lambda asked: [reply(id=asked.id, move="\x1b[2Jsecret")],
    "plays_a_thousand_cards": lambda asked: [reply(id=asked.id, move="3S " * 1000)],
    "answers_twice": lambda asked: [honest(asked) * 2],
    "answers_late": late,
    "floods_with_calls": lambda asked: (headers(stream) for stream in count(3, 2)),
    "hangs_up": lambda asked: [frame(DATA, flags=END_STREAM, stream=1)],
    "floods_with_pings": lambda asked: forever(frame(PING, bytes(8)) * 1000),
    "floods_with_settings": lambda asked: forever(frame(SETTINGS) * 1000),
    "floods_with_empty_data": lambda asked: forever(frame(DATA, stream=1) * 1000),
    "floods_with_large_frames": lambda asked: forever(frame(UNKNOWN, bytes(MAX_FRAME))),
    "floods_in_others_turns": lambda asked: chain([honest(asked)], forever(frame(PING, bytes(8)) * 1000)),
}


def main(line, way):
    line.sendall(OPENINGS.get(way, lambda: PREFACE + headers() + hello())())
    if way == "floods_with_connections":
        threading.Thread(target=dial_forever, daemon=True).start()
    for asked in messages(line):
        if asked.HasField("start"):
            no_room = frame(SETTINGS, struct.pack(">HI", 4, 0)) * (way == "leaves_no_room")
            line.sendall(no_room + reply(id=asked.id, ready=pb.Ready()))
            if way in ("never_reads", "leaves_no_room"):
                return
        else:
            for chunk in ANSWERS[way](asked):
                line.sendall(chunk)


if __name__ == "__main__":
    with dial() as connection:
        with contextlib.suppress(OSError):
            main(connection, sys.argv[1])
        time.sleep(3600)
