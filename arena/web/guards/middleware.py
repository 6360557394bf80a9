"""What holds for every request and response: a known host, a bounded body, and the security headers."""

import socket
import time
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.records.errors import PlatformError
from arena.service.home import Home
from arena.web.threads import on_reserved_thread

_SETTINGS_SECONDS = 0.25
_BODY_BYTES = 256 * 1024
_BODY_LIMIT = "arena.body_limit"
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_UNKNOWN_HOST = (
    "This arena listens on loopback, and answers only to localhost. "
    "To reach it by another name or through a proxy, run: arena settings url=https://NAME"
)


def allow_body(request: Request, most_bytes: int) -> None:
    """Change the limit on this request's body. Raise it only once the sender is known."""
    request.scope[_BODY_LIMIT][0] = most_bytes


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, home: Home) -> None:
        self._app = app
        self._home = home
        self._names = {"localhost", socket.gethostname().lower()}
        self._read_at = time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        await self._read_settings()
        headers = Headers(scope=scope)
        limit = scope[_BODY_LIMIT] = [_BODY_BYTES]
        declared, received = int(headers.get("content-length", 0)), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if max(declared, received) <= limit[0]:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit[0]:
                    return message
            size = f"{limit[0] / 2**20:,.0f} MB" if limit[0] >= 2**20 else f"{limit[0] // 1024} KB"
            raise HTTPException(413, f"This is too large: the most that can be sent here is {size}.")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in SECURITY_HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        app = self._app if self._is_own_host(scope, headers) else PlainTextResponse(_UNKNOWN_HOST, 421)
        await app(scope, receive_within_limit, send_with_headers)

    async def _read_settings(self) -> None:
        """Another process may have changed them. While the database is down, the last ones hold."""
        if time.monotonic() - self._read_at > _SETTINGS_SECONDS:
            self._read_at = time.monotonic()
            with suppress(PlatformError):
                await on_reserved_thread(self._home.read_site)

    def _is_own_host(self, scope: Scope, headers: Headers) -> bool:
        """Any web page could otherwise reach a private arena, by pointing a name of its own at 127.0.0.1."""
        try:
            host = urlsplit(f"//{headers.get('host', 'localhost')}").hostname or ""
        except ValueError:
            return False
        site = self._home.site
        if host in {*self._names, urlsplit(site.url or "").hostname} or _is_address(host) or site.trusted_proxies:
            return True
        listening = (scope.get("server") or ("",))[0]
        return not (_is_address(listening) and ip_address(listening).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
