import sys

from arena_sdk.bridge.command_line import exit_status
from arena_sdk.client import serve
from arena_sdk.uecda.connection import DEFAULT_PORT, Connection
from arena_sdk.uecda.server import CompetitionServer

_USAGE = f"""\
Usage: python -m arena_sdk.uecda COMMAND [ARGUMENT...]

Plays one leg for a client of the UEC Computer Daihinmin Competition (protocol 20070), by being its server on 127.0.0.1.
{{port}} in the command stands for the port. Without it, the port is {DEFAULT_PORT}.
A referee starts this and gives it $ARENA_ADDRESS. Put this line in the bot.toml of the client's folder:

    command = ["python", "-m", "arena_sdk.uecda", "./client", "-p", "{{port}}"]

and run

    arena play FOLDER thrifty thrifty thrifty thrifty --rules uecda --sandbox none"""


def _play(command: list[str]) -> None:
    with Connection(command) as connection:
        serve(CompetitionServer(connection).answer)


if __name__ == "__main__":
    sys.exit(exit_status(sys.argv[1:], _USAGE, _play))
