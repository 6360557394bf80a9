"""Times and logs each request, by its route. The path itself may hold a secret, as an invitation's does."""

import logging
import time

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_SECONDS = Histogram(
    "arena_http_request_seconds",
    "Time to answer a request",
    ("method", "route", "status"),
    buckets=(0.01, 0.03, 0.1, 0.3, 1, 3, 10),
)

_log = logging.getLogger(__name__)


class RequestLog:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 500

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_noting_status)
        finally:
            seconds = time.perf_counter() - started
            # A stranger must not be able to make up labels, each of which is kept for ever.
            method = scope["method"] if scope["method"] in _METHODS else "other"
            route = getattr(scope.get("route"), "path", "other")
            _SECONDS.labels(method, route, status).observe(seconds)
            client = (scope.get("client") or ("",))[0]
            about = {"method": method, "route": route, "status": status, "ms": round(seconds * 1_000, 1)}
            _log.info("request", extra={**about, "client": client})
