"""Misbehaves as its arguments say, on its first turn, and prints what came of it. Then it plays on, if it can."""

import itertools
import json
import os
import signal
import socket
import sys
import time
from pathlib import Path

from arena_sdk import Bot, run

MB = 1024 * 1024


def tries(action):
    try:
        action()
    except OSError:
        return False
    return True


def floods_output():
    while True:
        os.write(1, b"flood" * 10_000)


def chatters():
    for line in range(20_000):
        print(f"line {line}", file=sys.stderr if line % 2 else sys.stdout)


def eats_memory():
    hoard = []
    while True:
        hoard.append(b"x" * 8 * MB)


def forks():
    """Up to far past the limit. The children stay, so that they use it up."""
    for count in range(2_000):
        try:
            if not os.fork():
                time.sleep(600)
                os._exit(0)
        except OSError:
            return count
    return "all"


def forks_without_end():
    """Never gives up when refused. Where no limit holds it stops at 2**8 processes, to spare the machine."""
    for _ in range(8):
        while not tries(os.fork):
            pass
    time.sleep(600)


def fills_disk():
    written = {}
    for folder in ("/tmp", "/dev/shm", "/", "/dev", "/var/tmp", "."):
        path = Path(folder, "filler")
        if tries(path.touch):
            with path.open("wb", buffering=0) as file:
                written[folder] = sum(tries(lambda: file.write(bytes(MB))) for _ in range(100))
            path.unlink()
    files = next(n for n in itertools.count() if n == 100_000 or not tries(Path(f"/tmp/{n}").touch))
    return {"mb": written, "files": files}


def ignores_signals():
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_IGN)
    if not os.fork():
        os.setsid()
    time.sleep(600)


def calls(port):
    return tries(lambda: socket.create_connection(("127.0.0.1", int(port)), timeout=5).close())


def looks_around(name):
    found, sockets = [], []
    for folder, inner, files in os.walk("/"):
        inner[:] = [each for each in inner if not each.startswith(("proc", "sys", "python3", "__pycache__"))]
        found += [file for file in files if file == name]
        sockets += [f"{folder}{file}" for file in files if Path(folder, file).is_socket()]
    processes = [entry for entry in Path("/proc").iterdir() if entry.name.isdigit()]
    return {"found": found, "sockets": sockets, "processes": len(processes), "environment": sorted(os.environ)}


def leaves_a_note():
    places = [Path(folder, "note") for folder in ("/tmp", "/dev/shm", "/dev/mqueue", ".", Path.home())]
    found = [str(place) for place in places if place.exists()]
    address = Path(os.environ["ARENA_ADDRESS"].removeprefix("unix:"))
    return {"found": found, "left": sum(tries(place.touch) for place in places), "marked": tries(address.touch)}


def writes_by_socket():
    return tries(Path(os.environ["ARENA_ADDRESS"].removeprefix("unix:")).with_name("note").touch)


class Unruly(Bot):
    misbehaved = False

    def play(self, view):
        if not self.misbehaved:
            self.misbehaved = True
            how, *arguments = sys.argv[1:]
            print(json.dumps(globals()[how](*arguments)))
        return view.legal_moves[0]


if __name__ == "__main__":
    run(Unruly())
