import os
import sys

from arena_sdk.bridge.child import Child
from arena_sdk.bridge.failures import BridgeError
from arena_sdk.client import serve

_USAGE = """\
Usage: python -m arena_sdk.bridge COMMAND [ARGUMENT...]

Plays one leg for a program that reads and writes JSON lines. A referee starts the bridge and gives it $ARENA_ADDRESS.
Put this line in the bot.toml of your bot's folder:

    command = ["python", "-m", "arena_sdk.bridge", "./bot"]

and run

    arena play FOLDER lowest greedy thrifty --sandbox none"""


def main(command: list[str]) -> int:
    if command in (["-h"], ["--help"]):
        print(_USAGE)
        return 0
    if not command or not os.environ.get("ARENA_ADDRESS"):
        print(_USAGE, file=sys.stderr)
        return 2
    try:
        with Child(command) as child:
            serve(child.answer)
    except BridgeError as error:
        return error.status
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
