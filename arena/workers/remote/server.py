"""A worker's calls to its server. Each is safe to repeat, and is repeated for as long as the server is away."""

import hashlib
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import httpx

from arena.records.base import Record
from arena.records.errors import ArenaError, PlatformError
from arena.workers.remote.messages import (
    PREFIX,
    RELEASE_HEADER,
    Claim,
    Delivery,
    DeliveryReply,
    Events,
    EventsReply,
    Grant,
    Heartbeat,
    HeartbeatReply,
)

_Answer = TypeVar("_Answer")
_AWAY = (
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)
_RETRY_SECONDS = 1.0
_BRIEF_SECONDS = 10
_PATIENCE_SECONDS = 900

_log = logging.getLogger(__name__)


class ServerAwayError(PlatformError):
    """The server or its database does not answer just now."""


class DismissedError(ArenaError):
    """The server will not have this worker: its token is revoked, or its release is not the server's."""


class LeaseRefusedError(PlatformError):
    """The job is settled, or is another worker's."""


class Server:
    def __init__(self, url: str, token: str) -> None:
        self.url = _checked(url)
        if not (token.isascii() and token.isprintable()) or not token or " " in token:
            raise ArenaError("That is not a worker's token. Give the one line that `arena cluster issue` printed.")
        headers = {"Authorization": f"Bearer {token}", RELEASE_HEADER: version("president-arena")}
        limits = httpx.Limits(max_connections=None, keepalive_expiry=2)
        self._http = httpx.Client(base_url=self.url + PREFIX, headers=headers, timeout=120, limits=limits)
        self._give_up_at = float("inf")
        self._last_unheard = 0.0

    @property
    def in_the_clear(self) -> bool:
        url = self._http.base_url
        return url.scheme == "http" and url.host not in ("localhost", "127.0.0.1", "::1")

    def give_up_in(self, seconds: float) -> None:
        """From then on, wait no longer for a server that is away."""
        self._give_up_at = min(self._give_up_at, time.monotonic() + seconds)

    def close(self) -> None:
        self._http.close()

    def beat(self, worker: str, heartbeat: Heartbeat) -> HeartbeatReply:
        try:
            answer = self._once(lambda: self._send("PUT", f"/workers/{worker}", heartbeat, _BRIEF_SECONDS))
            return HeartbeatReply.model_validate_json(answer)
        except ServerAwayError:
            self._last_unheard = time.monotonic()
            raise
        except ValueError as error:
            raise PlatformError(f"{self.url} does not answer as an arena does.") from error

    def claim(self, lease: str, claim: Claim) -> Grant:
        return Grant.model_validate_json(self._patiently(lambda: self._send("PUT", f"/leases/{lease}", claim)))

    def show(self, lease: str, events: Events) -> EventsReply:
        answer = self._once(lambda: self._send("POST", f"/leases/{lease}/events", events, _BRIEF_SECONDS))
        return EventsReply.model_validate_json(answer)

    def deliver(self, lease: str, delivery: Delivery) -> DeliveryReply:
        answer = self._patiently(lambda: self._send("PUT", f"/leases/{lease}/outcome", delivery))
        return DeliveryReply.model_validate_json(answer)

    def download(self, lease: str, digest: str, destination: Path) -> None:
        def attempt() -> str:
            found = hashlib.sha256()
            with self._http.stream("GET", f"/leases/{lease}/files/{digest}") as answer, destination.open("wb") as file:
                self._require_success(answer)
                for chunk in answer.iter_bytes():
                    found.update(chunk)
                    file.write(chunk)
                file.flush()
                os.fsync(file.fileno())
            return found.hexdigest()

        if self._patiently(attempt) != digest:
            raise PlatformError(f"The server's file {digest} does not match its hash. Restore it from a backup.")

    def upload(self, lease: str, digest: str, source: Path) -> None:
        def attempt() -> None:
            with source.open("rb") as file:
                self._require_success(self._http.put(f"/leases/{lease}/files/{digest}", content=file))

        self._patiently(attempt)

    def _send(self, method: str, path: str, body: Record, seconds: float = 120) -> bytes:
        headers = {"Content-Type": "application/json"}
        answer = self._http.request(method, path, content=body.model_dump_json(), headers=headers, timeout=seconds)
        self._require_success(answer)
        return answer.content

    def _require_success(self, answer: httpx.Response) -> None:
        if answer.is_success:
            return
        answer.read()
        detail = f"status {answer.status_code}"
        if answer.is_redirect:
            detail = f"it has moved to {answer.headers.get('location', '').partition(PREFIX)[0]}"
        elif answer.headers.get("content-type", "").startswith("text/plain"):
            detail = answer.text[:500]
        with suppress(ValueError, KeyError, TypeError):
            detail = answer.json()["detail"]
        if answer.status_code in _AWAY:
            raise ServerAwayError(f"The server at {self.url} cannot serve just now: {detail}")
        if answer.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.CONFLICT):
            raise DismissedError(f"The server at {self.url} refuses this worker: {detail}")
        kind = LeaseRefusedError if answer.status_code == HTTPStatus.GONE else PlatformError
        raise kind(f"The server at {self.url} refused a request: {detail}")

    def _once(self, call: Callable[[], _Answer]) -> _Answer:
        try:
            return call()
        except httpx.RequestError as error:
            raise ServerAwayError(f"The server at {self.url} cannot be reached: {error}") from error

    def _patiently(self, call: Callable[[], _Answer]) -> _Answer:
        started = time.monotonic()
        while True:
            try:
                return self._once(call)
            except ServerAwayError as error:
                # If heartbeats get through all the while, the trouble is this request, and waiting will not cure it.
                hopeless_at = max(started, self._last_unheard) + _PATIENCE_SECONDS
                if time.monotonic() >= min(self._give_up_at, hopeless_at):
                    raise
                _log.debug("%s", error)
                time.sleep(_RETRY_SECONDS)


def _checked(url: str) -> str:
    with suppress(httpx.InvalidURL, ValueError):
        parts = httpx.URL(url.strip())
        if parts.scheme in ("http", "https") and parts.host and not parts.userinfo and (parts.port or 1) < 2**16:
            return str(parts.copy_with(query=None, fragment=None)).rstrip("/")
    raise ArenaError("The server's address must look like https://arena.example.org")
