"""The command line of a bot that plays by running another program."""

import os
import sys
from collections.abc import Callable

from arena_sdk.bridge.failures import BridgeError


def exit_status(command: list[str], usage: str, play: Callable[[list[str]], None]) -> int:
    if command in (["-h"], ["--help"]):
        print(usage)
        return 0
    if not command or not os.environ.get("ARENA_ADDRESS"):
        print(usage, file=sys.stderr)
        return 2
    try:
        play(command)
    except BridgeError as error:
        return error.status
    return 0
