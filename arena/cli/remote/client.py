"""Speaks to a server's API, and turns whatever goes wrong into an error for a person."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from time import sleep
from typing import Any, BinaryIO, TypeVar
from urllib.parse import quote

import httpx
from packaging.version import Version
from pydantic import TypeAdapter, ValidationError

from arena.cli.display.output import command
from arena.cli.questions import ask
from arena.cli.remote.saved_login import Login, is_this_machine
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError, PlatformError
from arena.service.views import Page

_Answer = TypeVar("_Answer")

_MOST_ON_A_PAGE = 500
# Checking a large upload takes the server a while.
_TIMEOUT = httpx.Timeout(300, connect=15)
_MOST_WAITS = 5
_MOST_PROOFS = 3
_USUAL_WAIT_SECONDS = 5
_LONGEST_WAIT_SECONDS = 60
# How a server refuses a route, a method or a field that it does not have.
_NOT_UNDERSTOOD = re.compile("There is nothing at this address|Method Not Allowed|Extra inputs|There is no field named")


def path(*segments: object) -> str:
    """A name such as `..` or `a/b` would otherwise lead to another route."""
    for segment in map(str, segments):
        if not segment.strip(".") or "/" in segment:
            raise NotFoundError(f"Nothing can be named {segment!r}.")
    return "/" + "/".join(quote(str(segment), safe="", errors="replace") for segment in segments)


class Client:
    def __init__(self, login: Login) -> None:
        self.url = login.url
        self._password, self._proofs_left = "", _MOST_PROOFS
        if login.token and not (login.token.isascii() and login.token.isprintable()):
            raise ArenaError("That is not a token. Copy it again from your account's page.")
        try:
            self._http = httpx.Client(
                base_url=f"{login.url}/api/v1",
                headers={"Authorization": f"Bearer {login.token}"} if login.token else {},
                timeout=_TIMEOUT,
                # A transport of our own keeps HTTP_PROXY away from a server on this machine.
                transport=httpx.HTTPTransport() if is_this_machine(login.url) else None,
            )
        except httpx.InvalidURL as error:
            raise ArenaError(f"{login.url} is not a site's address: {error}") from error

    def get(self, kind: type[_Answer], route: str, **query: Any) -> _Answer:
        return self.read(kind, self.send("GET", route, query))

    def post(self, kind: type[_Answer], route: str, **body: Any) -> _Answer:
        return self.read(kind, self.send("POST", route, json=body))

    def pages(
        self, kind: type[Page[_Answer]], route: str, limit: int = _MOST_ON_A_PAGE, **query: Any
    ) -> Iterator[_Answer]:
        page = self.get(kind, route, limit=limit, **query)
        yield from page.items
        while page.next is not None:
            page = self.get(kind, route, limit=limit, cursor=page.next, **query)
            yield from page.items

    def send(self, method: str, route: str, query: dict[str, Any] | None = None, **body: Any) -> httpx.Response:
        given = {key: value for key, value in (query or {}).items() if value is not None}
        with self._reaching():
            response = self._http.request(method, route, params=given, **body)
            # A question is safe to ask again, so a server or a proxy that says to slow down is obeyed.
            for _ in range(_MOST_WAITS if method == "GET" else 0):
                if (seconds := _seconds_to_wait(response)) is None:
                    break
                sleep(seconds)
                response = self._http.request(method, route, params=given, **body)
        if self._proved_again(response):
            return self.send(method, route, query, **body)
        if not response.is_success:
            raise self._refusal(response)
        return response

    def download(self, route: str, file: BinaryIO) -> None:
        """For a file that may be too large for memory."""
        with self._reaching(), self._http.stream("GET", route) as response:
            if not response.is_success:
                response.read()
                if self._proved_again(response):
                    return self.download(route, file)
                raise self._refusal(response)
            file.writelines(response.iter_bytes())
        return None

    def _proved_again(self, response: httpx.Response) -> bool:
        """Give the password, if that is what the server asks for. Long work may outlast the first proof."""
        if response.headers.get("x-arena-needs") != "proof" or self._proofs_left == 0:
            return False
        self._password = self._password or ask("Password", secret=True, advice="This needs it again, so pipe it in.")
        self._proofs_left -= 1
        self.send("POST", "/me/proof", json={"password": self._password})
        return True

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPError as error:
            hint = (
                f"To use the arena on this machine: {command('logout')}"
                if "Authorization" in self._http.headers
                else ""
            )
            raise PlatformError(
                f"Cannot reach {self.url}: {str(error) or type(error).__name__}\n{hint}".strip()
            ) from error
        except UnicodeError as error:
            raise ArenaError(f"That cannot be sent, as it is not valid text: {error}") from error

    def read(self, kind: type[_Answer], response: httpx.Response) -> _Answer:
        try:
            return TypeAdapter(kind).validate_json(response.content, extra="ignore")
        except ValidationError as error:
            advice = self.upgrade_advice() or f"If it is an arena, upgrade to its own version from {self.url}/start"
            raise ArenaError(f"{self.url} does not answer as this command expects. {advice}") from error

    def upgrade_advice(self) -> str | None:
        """None unless the server is known to run another version."""
        with suppress(httpx.HTTPError, ValueError, KeyError, TypeError):
            theirs, ours = Version(self._http.get("/about").json()["version"]), Version(version("president-arena"))
            install = f"pip install {self.url}/start/president_arena-{theirs}-py3-none-any.whl"
            versions = f"The server runs version {theirs}, and this command is {ours}."
            if theirs > ours:
                return f"{versions} Upgrade it with: {install}"
            if theirs < ours:
                return f"{versions} Ask the organiser to upgrade the server, or go back to its version with: {install}"
        return None

    def _refusal(self, response: httpx.Response) -> ArenaError:
        status = response.status_code
        if response.has_redirect_location:
            return ArenaError(f"{self.url} redirects to {response.headers['location']}. Log in at that site's address.")
        try:
            detail = str(response.json()["detail"])
        except (ValueError, KeyError, TypeError):
            said = response.text[:300] if response.headers.get("content-type", "").startswith("text/plain") else ""
            detail = f"{self.url} answered {status} {response.reason_phrase}. {said or 'Is it an arena, and running?'}"
        if status == httpx.codes.UNAUTHORIZED:
            return NotAllowedError(f"{detail} Run: {command('login', self.url)}")
        if _NOT_UNDERSTOOD.search(detail) and (advice := self.upgrade_advice()):
            return ArenaError(f"The server does not understand this command. {advice}")
        kinds = {403: NotAllowedError, 404: NotFoundError}
        return PlatformError(detail) if response.is_server_error else kinds.get(status, ArenaError)(detail)


@cache
def client_for(login: Login) -> Client:
    return Client(login)


def _seconds_to_wait(response: httpx.Response) -> int | None:
    """None unless it asks for a pause that is short enough to sit through."""
    asked = response.headers.get("retry-after", "")
    if response.status_code in (429, 503) and re.fullmatch(r"[0-9]{1,9}", asked):
        return int(asked) if int(asked) <= _LONGEST_WAIT_SECONDS else None
    return _USUAL_WAIT_SECONDS if response.status_code == httpx.codes.TOO_MANY_REQUESTS else None
