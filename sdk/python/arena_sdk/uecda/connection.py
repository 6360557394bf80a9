"""The client as a child process, and the socket to it. Every value on it is a 32-bit big-endian integer."""

import errno
import shlex
import socket
import struct
import subprocess
import sys
import time
from typing import NoReturn, Self

from arena_sdk.bridge.failures import exit_status, fail, report_exit, start
from arena_sdk.uecda.tables import CELLS, Table

DEFAULT_PORT = 42485
VERSION = 20070

_HOST = "127.0.0.1"
_PORT_MARK = "{port}"
_TEXT_VERSION = 20140
_POLL_SECONDS = 0.02
_BUSY_PORT_SECONDS = 8.0
# The competition's server waits 2 seconds, which a busy host could take from a sound client.
_SILENCE_SECONDS = 5.0
# Clients take a table in a single read, so the kernel must not join messages and then cut them elsewhere.
_KEEP_WHOLE = socket.MSG_EOR if sys.platform == "linux" else 0


class Connection:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._name = shlex.join(command)
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket | None = None
        self._when = "before it connected"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        # Killed first, as some clients spin or complain once their server has gone.
        if self._process:
            self._process.kill()
            self._process.wait()
        if self._socket:
            self._socket.close()

    def open(self) -> None:
        """Start the client, and wait for its greeting."""
        with _listen(0 if any(_PORT_MARK in word for word in self._command) else DEFAULT_PORT) as listener:
            port = str(listener.getsockname()[1])
            # After a refused move, a client may wait for a key to be pressed.
            self._process = start([word.replace(_PORT_MARK, port) for word in self._command], stdin=subprocess.DEVNULL)
            while self._socket is None:
                try:
                    self._socket = listener.accept()[0]
                except TimeoutError:
                    if self._process.poll() is not None:
                        self._report_loss(f"It must connect to {_HOST}, port {port}.")
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._when = "before it greeted the server"
        self._socket.settimeout(_SILENCE_SECONDS)
        self._check_greeting()
        self._socket.settimeout(None)
        self._when = "in the middle of a game"

    def send(self, *values: int) -> None:
        assert self._socket
        try:
            self._socket.sendall(struct.pack(f">{len(values)}i", *values), _KEEP_WHOLE)
        except ConnectionError:
            self._report_loss()

    def receive(self, count: int = CELLS) -> Table:
        assert self._socket
        data = b""
        while len(data) < 4 * count:
            try:
                data += self._socket.recv(4 * count - len(data)) or self._report_loss()
            except ConnectionError:
                self._report_loss()
        return list(struct.unpack(f">{count}i", data))

    def _check_greeting(self) -> None:
        try:
            (version,) = self.receive(1)
            if version == VERSION:
                self.receive(CELLS - 1)
                return
            problem = f"speaks {'the text protocol' if version == _TEXT_VERSION else 'an unknown protocol'} ({version})"
        except TimeoutError:
            problem = "sent no greeting, like a client of the 2006 protocol"
        fail(f"{self._name} {problem}. Only protocol {VERSION} is supported.")

    def _report_loss(
        self, advice: str = "It must play on until the server says that the last game is over."
    ) -> NoReturn:
        assert self._process
        status = exit_status(self._process)
        if status is None:
            fail(f"{self._name} closed its connection {self._when}.")
        report_exit(self._name, status, self._when, advice)


def _listen(port: int) -> socket.socket:
    """Without a sandbox, several bridges may want the default port. Each holds it only until its client connects."""
    deadline = time.monotonic() + _BUSY_PORT_SECONDS
    while True:
        try:
            listener = socket.create_server((_HOST, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                fail(f"cannot listen on {_HOST}: {error.strerror}.")
            if time.monotonic() > deadline:
                fail(f"port {port} is in use. Put {_PORT_MARK} in the command, where the client takes its port.")
            time.sleep(_POLL_SECONDS)
        else:
            listener.settimeout(_POLL_SECONDS)
            return listener
