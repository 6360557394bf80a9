"""Every request that the arena sends to a course site. None goes anywhere but to that site's registered addresses."""

import json
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import httpx

from arena.service.lti.sites import Registration
from arena.service.sign_in.arrivals import UnreachableError

if TYPE_CHECKING:
    from joserfc.jwk import RSAKey

_TIMEOUT_SECONDS = 20
_LONGEST_ANSWER_SECONDS = 60
_MOST_BYTES = 20 * 2**20
_MOST_PAGES = 1_000
_ASSERTION_SECONDS = 240


class RefusedError(UnreachableError):
    """The site works, but will not do this one thing."""


@dataclass(frozen=True)
class Answer:
    body: Any
    next_page: str | None


class SiteClient:
    def __init__(self, site: Registration, key: "RSAKey | None" = None) -> None:
        self._site, self._key = site, key
        self._tokens: dict[str, str] = {}
        self._origins = {_origin(url) for url in (site.address, site.token_url, site.keys_url)}
        # Some sites turn away a request that names no program.
        agent = f"PresidentArena/{version('president-arena')}"
        is_local = site.address.startswith("http:")
        self._http = httpx.Client(timeout=_TIMEOUT_SECONDS, headers={"User-Agent": agent}, trust_env=not is_local)

    def close(self) -> None:
        self._http.close()

    def keys(self) -> Any:
        return self._send("GET", self._site.keys_url).body

    def pages(self, url: str, scope: str, media_type: str) -> Iterator[Any]:
        following: str | None = url
        for _ in range(_MOST_PAGES):
            if following is None:
                return
            answer = self._send("GET", following, headers={"Accept": media_type, **self._authorised(scope)})
            yield answer.body
            following = answer.next_page
        raise UnreachableError(f"The course site's list goes on for more than {_MOST_PAGES:,} pages.")

    def post(self, url: str, scope: str, media_type: str, body: Any) -> None:
        headers = {"Content-Type": media_type, **self._authorised(scope)}
        self._send("POST", url, headers=headers, content=json.dumps(body), needs_json=False)

    def _authorised(self, scope: str) -> dict[str, str]:
        if scope not in self._tokens:
            self._tokens[scope] = self._new_token(scope)
        return {"Authorization": f"Bearer {self._tokens[scope]}"}

    def _new_token(self, scope: str) -> str:
        from joserfc import jwt

        assert self._key is not None
        site, moment = self._site, int(time.time())
        claims = {"iss": site.client_id, "sub": site.client_id, "aud": site.token_url, "jti": secrets.token_hex(16)}
        times = {"iat": moment, "exp": moment + _ASSERTION_SECONDS}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": jwt.encode({"alg": "RS256", "kid": self._key.kid}, claims | times, self._key),
            "scope": scope,
        }
        try:
            body = self._send("POST", site.token_url, data=form).body
        except RefusedError as error:
            raise UnreachableError(f"The course site gave the arena no access. {error}") from error
        token = body.get("access_token") if isinstance(body, dict) else None
        if not (isinstance(token, str) and token.isascii() and token.isprintable()):
            raise UnreachableError("The course site answered with no access token.")
        # Moodle leaves out what it does not allow, and says nothing of that.
        if scope not in str(body.get("scope", scope)).split():
            raise UnreachableError(f"The course site does not allow the arena {scope}. Turn that service on there.")
        return token

    def _send(self, method: str, url: str, needs_json: bool = True, **options: Any) -> Answer:
        try:
            if _origin(url) not in self._origins:
                raise UnreachableError(f"The course site points to {url[:200]}, which is not at a registered address.")
            with self._http.stream(method, url, **options) as response:
                data = _whole(response)
            if not response.is_success:
                is_about_this_request = response.status_code in (400, 404, 409, 422)
                refusal = f"The course site answered {response.status_code}. {data[:200].decode(errors='replace')}"
                raise (RefusedError if is_about_this_request else UnreachableError)(refusal.strip())
            following = response.links.get("next", {}).get("url")
            return Answer(json.loads(data) if needs_json else None, following and str(response.url.join(following)))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnreachableError(f"The course site cannot be reached: {error or type(error).__name__}") from error
        except (ValueError, RecursionError) as error:
            raise UnreachableError("The course site's answer cannot be read.") from error


def _whole(response: httpx.Response) -> bytes:
    data, ends = bytearray(), time.monotonic() + _LONGEST_ANSWER_SECONDS
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > _MOST_BYTES or time.monotonic() > ends:
            raise UnreachableError("The course site's answer is too long.")
    return bytes(data)


def _origin(url: str) -> tuple[str, str, int | None]:
    """As the library that sends the request reads it."""
    parsed = httpx.URL(url)
    return parsed.scheme, parsed.host, parsed.port
