import os
from queue import SimpleQueue

import grpc

from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.generated.president_v1_pb2_grpc import RefereeStub

replies = SimpleQueue()
replies.put(pb.BotMessage(hello=pb.Hello(protocol=1, token=os.environ.get("ARENA_SEAT_TOKEN", ""))))
channel = grpc.insecure_channel(os.environ["ARENA_ADDRESS"], [("grpc.default_authority", "localhost")])

for asked in RefereeStub(channel).PlayLeg(iter(replies.get, None)):
    reply = pb.BotMessage(id=asked.id)
    match asked.WhichOneof("kind"):
        case "start":
            reply.ready.SetInParent()
        case "turn":
            reply.move = asked.turn.legal_moves[0]
        case "offer":
            reply.decline.SetInParent()
        case "exchange":
            reply.give = " ".join(asked.exchange.hand.split()[: asked.exchange.count])
    replies.put(reply)
