"""Reaches an engine through the user's own `ssh`, with their keys and settings, as the `docker` command does.

docker-py's own way needs paramiko, and cannot carry a container's streams.
"""

import shlex
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from copy import copy
from http.client import HTTPException, HTTPResponse
from typing import IO, Any, Self
from urllib.parse import unquote, urlsplit

from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from urllib3 import PoolManager
from urllib3.connection import HTTPConnection
from urllib3.connectionpool import HTTPConnectionPool

# Nobody is there to type a password, and a server that has vanished must not be waited on for ever.
_OPTIONS = ("-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=30")
_KEPT_CONNECTIONS = 16
_CHUNK = 256 * 1024
_LOGIN_SECONDS = 120
# sshd turns callers away while too many are logging in, as when several tables start at once.
_TURNED_AWAY = "exchange_identification"
_PAUSES = (0, 0.5, 1, 2, 4)


class SshAdapter(HTTPAdapter):
    def __init__(self, url: str) -> None:
        super().__init__()
        command = ssh_command(url)

        class OverSsh(HTTPConnection):
            def _new_conn(self) -> socket.socket:
                return _dial(command)

        class Kept(HTTPConnectionPool):
            ConnectionCls = OverSsh

        self.poolmanager = PoolManager(maxsize=_KEPT_CONNECTIONS)
        self.poolmanager.pool_classes_by_scheme = {"http": Kept}
        self._lent = False

    def lend(self) -> Self:
        """An adapter with the same connections, which closing it leaves open."""
        lent = copy(self)
        lent.poolmanager, lent._lent = self.poolmanager, True
        return lent

    def request_url(self, request: PreparedRequest, proxies: Any) -> str:
        return request.path_url

    def close(self) -> None:
        if not self._lent:
            pools = self.poolmanager.pools
            for key in pools.keys():  # noqa: SIM118
                pools[key].close()
            self.poolmanager.clear()


def ssh_command(url: str) -> list[str]:
    """For `ssh://[USER@]HOST[:PORT][/SOCKET]`."""
    parts = urlsplit(url)
    user = ["-l", unquote(parts.username)] if parts.username else []
    port = ["-p", str(parts.port)] if parts.port else []
    engine = ["--host", f"unix://{parts.path}"] if parts.path.strip("/") else []
    dial = shlex.join(["docker", *engine, "system", "dial-stdio"])
    return ["ssh", *_OPTIONS, *user, *port, "--", parts.hostname or "", dial]


def _dial(command: list[str]) -> socket.socket:
    """A socket whose other end is the engine's. Raises `ConnectionError` with what ssh said."""
    for pause in _PAUSES:
        time.sleep(pause)
        with tempfile.TemporaryFile() as complaints:
            ours = _spawn(command, complaints)
            if _answers(ours):
                return ours
            ours.close()
            complaints.seek(0)
            said = complaints.read().decode(errors="replace").strip()
        if _TURNED_AWAY not in said:
            break
    raise ConnectionError(f"ssh failed: {said.splitlines()[-1]}" if said else "ssh got no answer")


def _spawn(command: list[str], complaints: IO[bytes]) -> socket.socket:
    try:
        ssh = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            start_new_session=True,  # Ctrl-C must leave it to us, for the clean-up.
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except OSError as error:
        raise ConnectionError(f"ssh could not be run ({error.strerror})") from None
    ours, theirs = socket.socketpair()
    threading.Thread(target=_carry, args=(ssh, theirs), daemon=True).start()
    return ours


def _answers(connection: socket.socket) -> bool:
    connection.settimeout(_LOGIN_SECONDS)
    try:
        connection.sendall(b"GET /_ping HTTP/1.1\r\nHost: engine\r\n\r\n")
        with HTTPResponse(connection) as response:
            response.begin()
            response.read()
    except (OSError, HTTPException):
        return False
    return True


def _carry(ssh: subprocess.Popen[bytes], end: socket.socket) -> None:
    """Copy both ways until either side hangs up. Windows cannot give a program a socket as its streams."""

    def carry_answers() -> None:
        assert ssh.stdout is not None
        with suppress(OSError):
            while data := ssh.stdout.read(_CHUNK):
                end.sendall(data)
        with suppress(subprocess.TimeoutExpired):
            ssh.wait(1)  # It may not have said why yet.
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)

    answers = threading.Thread(target=carry_answers, daemon=True)
    answers.start()
    with end, suppress(OSError), ssh:
        assert ssh.stdin is not None
        with suppress(OSError):
            while unsent := memoryview(end.recv(_CHUNK)):
                while unsent:
                    unsent = unsent[ssh.stdin.write(unsent) :]
        ssh.terminate()
        answers.join()
