"""Shows one replay in the user's own browser, with no site and no account."""

import json
import os
import secrets
import socketserver
from collections.abc import Callable, Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from arena.records.errors import ArenaError, NotFoundError
from arena.records.replay import Replay
from arena.records.review import Review
from arena.web.viewer.replay import Notes
from arena.web.viewer.review import ReviewedTimeline
from arena.web.viewer.standalone import standalone_page

_HOST = "127.0.0.1"


def watch(
    replay: Replay, notes: Notes, *, reviews: Sequence[Review] = (), port: int = 0, ready: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C. `ready` is given the page's URL once it can be opened."""
    with ReplayServer(replay, notes, port, reviews) as server, suppress(KeyboardInterrupt):
        ready(server.url)
        server.serve_forever()


class ReplayServer(socketserver.ThreadingTCPServer):
    """The page's path is a secret, which keeps private notes from other sites and other users of this machine."""

    daemon_threads = True
    allow_reuse_address = os.name == "posix"

    def __init__(self, replay: Replay, notes: Notes, port: int, reviews: Sequence[Review] = ()) -> None:
        self._timeline = ReviewedTimeline(replay, notes, reviews)
        self._root = f"/{secrets.token_urlsafe(12)}/"
        self._page = standalone_page(replay, source=f"{self._root}match")
        try:
            super().__init__((_HOST, port), _Handler)
        except (OSError, OverflowError) as error:
            reason = getattr(error, "strerror", None) or "a port is from 0 to 65535"
            raise ArenaError(f"Cannot listen on port {port}: {reason}. Choose another, or leave it out.") from error

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self.server_address[1]}{self._root}"

    def content(self, path: str) -> tuple[str, str]:
        """The media type and text at `path`."""
        match path.removeprefix(self._root).split("/") if path.startswith(self._root) else None:
            case [""]:
                return "text/html", self._page
            case ["match"]:
                return "application/json", json.dumps(self._timeline.outline())
            case ["match", index] if index.isascii() and index.isdigit() and len(index) < 10:
                return "application/json", json.dumps(self._timeline.deal(int(index)))
        raise NotFoundError("Nothing is here. Open the whole address that the command printed.")


class _Handler(BaseHTTPRequestHandler):
    server: ReplayServer

    def do_GET(self) -> None:
        try:
            status, (media_type, text) = HTTPStatus.OK, self.server.content(self.path.partition("?")[0])
        except ArenaError as error:
            status = HTTPStatus.NOT_FOUND if isinstance(error, NotFoundError) else HTTPStatus.BAD_REQUEST
            media_type, text = "application/json", json.dumps({"detail": str(error)})
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal shows only the address."""
