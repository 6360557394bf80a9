"""Finds the engine as the `docker` command does, and reaches it: by unix socket, TCP, TLS, ssh or named pipe."""

import os
import sys
from typing import Any

from docker import APIClient
from docker.context import ContextAPI
from docker.errors import DockerException
from docker.utils import kwargs_from_env

from arena.sandbox.containers.ssh import SshAdapter

if sys.platform == "win32":
    from pywintypes import error as _pipe_error

    PIPE_ERRORS: tuple[type[Exception], ...] = (_pipe_error,)
else:
    PIPE_ERRORS: tuple[type[Exception], ...] = ()

# docker-py needs some address, though the adapter makes every connection.
_BEHIND_SSH = "http://engine:2375"


class EngineConnection:
    """The address is settled once, so a later `docker context use` cannot split a match between two engines."""

    def __init__(self) -> None:
        self._options: dict[str, Any] = dict(kwargs_from_env())
        if "base_url" not in self._options:
            self._options = ContextAPI.kwargs_from_context() | self._options
            if (context := os.environ.get("DOCKER_CONTEXT")) and "base_url" not in self._options:
                raise DockerException(f"DOCKER_CONTEXT names {context}, and there is no such context")
        self.address = str(self._options.get("base_url", ""))
        self._ssh = SshAdapter(self.address) if self.address.startswith("ssh://") else None

    def client(self, version: str, timeout: int, *, fresh: bool = False) -> Any:
        """An `APIClient` for one thread. Only ssh, which is slow to connect, reuses connections, unless `fresh`."""
        options = {"base_url": _BEHIND_SSH} if self._ssh else self._options
        api = APIClient(version=version, timeout=timeout, **options)
        api.trust_env = False  # Or the environment's proxy and certificates would replace the engine's own.
        if self._ssh:
            api.mount("http://", SshAdapter(self.address) if fresh else self._ssh.lend())
        return api

    def close(self) -> None:
        """Hang up the connections that are kept. It may still be used afterwards."""
        if self._ssh:
            self._ssh.close()
