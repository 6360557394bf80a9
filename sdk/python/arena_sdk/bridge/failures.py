"""Starting an author's program, and explaining on standard error what went wrong with it. Both bridges use this."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

_EXIT_SECONDS = 2.0


class BridgeError(Exception):
    """The program has failed, and its author has been told how. `status` is for the bridge to exit with."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


def tell(text: str) -> None:
    print(f"bridge: {text}", file=sys.stderr, flush=True)


def fail(text: str, status: int = 1) -> NoReturn:
    # Told at once: when the connection closes, the referee may stop this process before it can say more.
    tell(text)
    raise BridgeError(status)


def start(command: list[str], **streams: Any) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(command, **streams)
    except OSError as error:
        fail(f"cannot start {shlex.join(command)}: {_why_not(command[0], error)}", 127)


def exit_status(process: "subprocess.Popen[bytes]") -> int | None:
    """None if the program is still running after a short wait."""
    try:
        return process.wait(_EXIT_SECONDS)
    except subprocess.TimeoutExpired:
        return None


def report_exit(name: str, status: int, when: str, advice: str) -> NoReturn:
    """`advice` is for a program that ended of its own accord."""
    if status < 0:
        fail(f"{name} was killed by signal {-status} ({signal.strsignal(-status)}) {when}.", 128 - status)
    if status == 0:
        fail(f"{name} ended {when}. {advice}")
    fail(f"{name} exited with status {status} {when}.", status)


def _why_not(program: str, error: OSError) -> str:
    if isinstance(error, FileNotFoundError) and Path(program).is_file():
        if os.sep not in program:
            return f"it is not on the PATH. For the file in the bot's folder, write .{os.sep}{program}"
        return "the interpreter or loader that it names is missing. Link an executable statically."
    return error.strerror or str(error)
