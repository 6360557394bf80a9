import subprocess
import sys

CHECK = """
import gc, sys
import arena_sdk.client, arena_sdk.responder
assert not {"asyncio", "grpc.aio", "google.protobuf.text_format"} & set(sys.modules)
assert gc.isenabled()

import asyncio, grpc
from google.protobuf import text_format
from arena_sdk.generated import president_v1_pb2 as pb

async def own_server():
    server = grpc.aio.server()
    await server.start()
    await server.stop(None)

asyncio.run(own_server())
print(text_format.MessageToString(pb.BotMessage(move="3S")), end="")
"""


def test_a_bot_starts_without_the_parts_of_grpc_that_it_does_not_use_and_can_still_use_them():
    done = subprocess.run([sys.executable, "-c", CHECK], capture_output=True, text=True, check=False)
    assert (done.stderr, done.stdout) == ("", 'move: "3S"\n')
