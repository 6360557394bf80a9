import sys

from arena_sdk import _given
from arena_sdk.bridge.child import Child
from arena_sdk.bridge.command_line import exit_status
from arena_sdk.client import serve

_USAGE = """\
Usage: python -m arena_sdk.bridge COMMAND [ARGUMENT...]

Plays one leg for a program that reads and writes JSON lines. A referee starts the bridge and gives it $ARENA_ADDRESS.
Put this line in the bot.toml of your bot's folder:

    command = ["python", "-m", "arena_sdk.bridge", "./bot"]

and run

    arena play FOLDER lowest greedy thrifty --sandbox none"""


def _play(command: list[str]) -> None:
    with Child(command, _given.take()) as child:
        serve(child.answer)


if __name__ == "__main__":
    sys.exit(exit_status(sys.argv[1:], _USAGE, _play))
