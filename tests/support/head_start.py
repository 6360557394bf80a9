"""Runs `python -m arena` in the fork of a process that has already imported the slow libraries.

Those imports are half of what a short command costs, and the tests run hundreds. Nothing of the store, the service
or the commands is imported ahead, so a command that forgets to import a table or an action still fails.
"""

import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from importlib import import_module
from tempfile import TemporaryFile

_LIBRARIES = (
    "alembic.command",
    "arena.records.jobs",
    "arena.records.replay_file",
    "arena.sandbox.bundles",
    "asyncio",
    "docker",
    "filelock",
    "httpx",
    "packaging.requirements",
    "psutil",
    "pydantic.main",
    "pydantic.type_adapter",
    "rich.progress",
    "sqlalchemy.dialects.sqlite",
    "sqlalchemy.orm",
    "typer",
    "yaml",
)
_LONGEST_MESSAGE = 2**20


def _read_at_start(environment):
    return {name: value for name, value in environment.items() if name.startswith(("PYTHON", "LANG", "LC_", "TZ"))}


class HeadStart:
    def __init__(self):
        self._started_with = _read_at_start(os.environ)
        self._requests, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            command = [sys.executable, "-P", __file__, str(theirs.fileno())]
            quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
            self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()], **quiet)

    def close(self):
        self._requests.close()
        self._process.kill()
        self._process.wait()

    def suits(self, environment):
        return _read_at_start(environment) == self._started_with

    def run(self, words, stdin, environment, cwd):
        with ExitStack() as stack:
            streams = [stack.enter_context(TemporaryFile("w+", encoding="utf-8")) for _ in range(3)]
            streams[0].write(stdin or "")
            streams[0].seek(0)
            ours, theirs = map(stack.enter_context, socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            request = json.dumps([words, environment, os.path.realpath(cwd or ".")], default=os.fspath).encode()
            socket.send_fds(self._requests, [request], [each.fileno() for each in (theirs, *streams)])
            theirs.close()
            child = int(ours.recv(32))
            try:
                status = int(ours.recv(32))
            except BaseException:
                os.kill(child, signal.SIGKILL)
                raise
            for stream in streams:
                stream.seek(0)
            return subprocess.CompletedProcess(words, status, streams[1].read(), streams[2].read())


def _become_a_command(requests):
    """Returns only in a fork, which is then set up as its request asks."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        request, files, _, _ = socket.recv_fds(requests, _LONGEST_MESSAGE, 4)
        if not request:
            sys.exit()
        if not os.fork():
            break
        for file in files:
            os.close(file)
    # This first fork only waits for the second, so that several commands can run at once.
    requests.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if child := os.fork():
        try:
            os.write(files[0], b"%d" % child)
            os.write(files[0], b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        finally:
            os._exit(0)
    for number, file in enumerate(files[1:]):
        os.dup2(file, number)
    for file in files:
        os.close(file)
    sys.argv[1:], environment, cwd = json.loads(request)
    sys.orig_argv = [sys.executable, "-m", "arena", *sys.argv[1:]]
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    sys.path.insert(0, cwd)


if __name__ == "__main__":
    for library in _LIBRARIES:
        import_module(library)
    gc.freeze()
    _become_a_command(socket.socket(fileno=int(sys.argv[1])))
    runpy.run_module("arena", run_name="__main__", alter_sys=True)
