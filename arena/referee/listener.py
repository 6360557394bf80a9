"""Where one seat's bot dials in."""

import asyncio
import secrets
import socket
import sys
from collections.abc import Callable
from pathlib import Path

from arena.referee.connection import Connection

UNIX_SOCKETS = sys.platform != "win32"

_MAX_CALLERS = 16


class Listener:
    """A unix socket in `folder`, or with no folder a loopback port.

    A unix socket is one bot's alone, so it takes one call and stops listening. Anything on the host can dial a port, so
    there the bot must show `token`, and calls are taken until `keep_only` names the one that did.
    """

    def __init__(self, folder: Path | None, greet: Callable[[socket.socket], Connection]) -> None:
        self._greet = greet
        self._callers: list[Connection] = []
        self._path = folder / secrets.token_hex(4) if folder else None
        self.token = "" if folder else secrets.token_hex(16)
        # asyncio turns off Nagle's delay only if the socket names its protocol.
        self._socket = socket.socket(socket.AF_UNIX) if folder else socket.socket(proto=socket.IPPROTO_TCP)
        try:
            if self._path:
                self._socket.bind(str(self._path))
                # The bot runs as another user. The folder is what keeps strangers out.
                self._path.chmod(0o666)
            else:
                self._socket.bind(("127.0.0.1", 0))
            self._socket.listen(1 if folder else _MAX_CALLERS)
            self._socket.setblocking(False)
        except OSError:
            self._free()
            raise
        self.address = str(self._path or f"127.0.0.1:{self._socket.getsockname()[1]}")
        self.accepting = asyncio.create_task(self._accept())
        """Fails only on our own trouble, such as having no file to spare."""

    def keep_only(self, connection: Connection) -> None:
        if self.token:
            self.accepting.cancel()
        for caller in self._callers:
            if caller is not connection:
                caller.close()

    async def close(self) -> None:
        self.accepting.cancel()
        await asyncio.gather(self.accepting, return_exceptions=True)
        for caller in self._callers:
            caller.close()
        self._free()

    def _free(self) -> None:
        self._socket.close()
        if self._path:
            self._path.unlink(missing_ok=True)

    async def _accept(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                caller, _ = await loop.sock_accept(self._socket)
            except ConnectionError:
                continue
            if not self.token:
                self._socket.close()
            if len(self._callers) == _MAX_CALLERS:
                self._callers.pop(0).close()
            self._callers.append(self._greet(caller))
            await loop.connect_accepted_socket(lambda: self._callers[-1], caller)
            if not self.token:
                return
