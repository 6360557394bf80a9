"""A socket in front of the Docker engine, so that a test can see it stop or fail while the real one runs on."""

import json
import os
import re
import socket
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import docker


class EngineProxy:
    """Use it in a `with` block, and set DOCKER_HOST to `url`. `requests` lists each `METHOD /path` seen."""

    def __init__(self):
        self._engine = docker.from_env(version="1.41").api._custom_adapter.socket_path
        self._folder = tempfile.TemporaryDirectory(prefix="engine-")
        self._path = Path(self._folder.name, "socket")
        self.url = f"unix://{self._path}"
        self.requests = []
        self._answers, self._edits, self._sockets = {}, {}, []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        self._folder.cleanup()

    def start(self):
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(os.fspath(self._path))
        self._listener.listen()
        threading.Thread(target=self._accept, args=[self._listener], daemon=True).start()

    def stop_listening(self):
        """The first thing that an engine does as it shuts down."""
        self._path.unlink(missing_ok=True)
        _hang_up(self._listener)
        self._listener.close()

    def stop(self):
        self.stop_listening()
        while self._sockets:
            _hang_up(self._sockets.pop())

    def answer(self, pattern, status, message):
        """Keep from the engine each request whose `METHOD /path` matches, and give this error instead."""
        self._answers[pattern] = (status, [{"message": message}])

    def reply(self, pattern, *values):
        """Keep from the engine each request that matches, and give these JSON values as a success."""
        self._answers[pattern] = (200, values)

    def edit(self, pattern, change):
        """Let `change` alter the JSON body of each request that matches."""
        self._edits[pattern] = change

    def mend(self):
        self._answers, self._edits = {}, {}

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[listener.accept()[0]], daemon=True).start()

    def _serve(self, client):
        with client, socket.socket(socket.AF_UNIX) as engine, client.makefile("rb") as reader, suppress(OSError):
            self._sockets += [client, engine]
            engine.connect(self._engine)
            threading.Thread(target=_relay, args=[engine, client], daemon=True).start()
            try:
                while line := reader.readline():
                    self._pass_on(line, *_read_request(reader), client, engine)
                    while b"/attach?" in line and (data := reader.read1()):  # The rest is a container's input.
                        engine.sendall(data)
            finally:
                _hang_up(engine)

    def _pass_on(self, line, headers, body, client, engine):
        method, path, _ = line.decode().split()
        request = f"{method} {re.sub(r'^/v[0-9.]+', '', path)}"
        self.requests.append(request)
        for pattern, (status, values) in self._answers.items():
            if re.search(pattern, request):
                lines = [*(json.dumps(value).encode() + b"\n" for value in values), b""]
                chunks = b"".join(b"%x\r\n%s\r\n" % (len(each), each) for each in lines)
                client.sendall(b"HTTP/1.1 %d Answer\r\nTransfer-Encoding: chunked\r\n\r\n%s" % (status, chunks))
                return
        for pattern, change in self._edits.items():
            if re.search(pattern, request):
                value = json.loads(body)
                change(value)
                body = json.dumps(value).encode()
        engine.sendall(line + b"".join(headers) + b"Content-Length: %d\r\n\r\n" % len(body) + body)


def _read_request(reader):
    """The headers, but for those that give the body's length, and the body."""
    headers, length, chunked = [], 0, False
    while (header := reader.readline()).strip():
        name, _, value = header.lower().partition(b":")
        if name == b"content-length":
            length = int(value)
        elif name == b"transfer-encoding":
            chunked = True
        else:
            headers.append(header)
    parts = [reader.read(length)]
    while chunked:
        chunked = int(reader.readline().strip() or b"0", 16)
        parts.append(reader.read(chunked))
        reader.readline()
    return headers, b"".join(parts)


def _relay(source, destination):
    with suppress(OSError):
        while data := source.recv(65536):
            destination.sendall(data)
    _hang_up(destination)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
