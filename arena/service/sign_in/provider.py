"""The OpenID Connect code flow. The browser keeps one secret, from which its state, nonce and verifier all follow."""

import hmac
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.requests_client import OAuth2Session
from joserfc.errors import JoseError

from arena.service.course.identity import Identity
from arena.service.sign_in.arrivals import Arrival, SignInError, UnreachableError
from arena.service.sign_in.settings import SignInSettings, safe_address

_TIMEOUT_SECONDS = 15
_FRESH_SECONDS = 300
_LONGEST_CLAIM = 255

_log = logging.getLogger(__name__)


class _Client(OAuth2Mixin[Any], OpenIDMixin, BaseApp[Any]):
    client_cls = OAuth2Session


def derived(secret: str, purpose: str) -> str:
    return hmac.new(secret.encode(errors="replace"), purpose.encode(), "sha256").hexdigest()


def authorization_url(settings: SignInSettings, return_to: str, secret: str, *, afresh: bool = False) -> str:
    """With `afresh`, the provider asks who they are even if it remembers them."""
    ours = {"state": derived(secret, "state"), "nonce": derived(secret, "nonce")}
    ours |= {"code_verifier": derived(secret, "verifier")} | ({"prompt": "login", "max_age": "0"} if afresh else {})
    with _explained():
        url: str = _client(settings).create_authorization_url(return_to, **ours)["url"]
        return url


def finish(settings: SignInSettings, return_to: str, secret: str, code: str, *, afresh: bool = False) -> Arrival:
    with _explained():
        client = _client(settings)
        token = client.fetch_access_token(return_to, code=code, code_verifier=derived(secret, "verifier"))
        audience: Any = {"aud": {"essential": True, "value": settings.client_id}}
        if (claims := client.parse_id_token(token, derived(secret, "nonce"), audience)) is None:
            raise SignInError("The provider sent no ID token.")
        if afresh and claims.get("auth_time", 0) < time.time() - _FRESH_SECONDS:
            raise SignInError("The provider did not ask again who you are. Sign out there, and try again.")
        # Some providers tell of a person only here.
        has_more = "userinfo_endpoint" in client.server_metadata
        more = client.userinfo(token={**token, "userinfo": claims}) if has_more else {}
    # Whether an address is verified holds only for the address beside which it is said.
    about_email = claims if claims.get("email") else more
    return _arrival(settings, {**more, **claims}, about_email)


def text_of(claims: Mapping[str, Any], name: str | None) -> str:
    """Empty unless the claim is one short text or number."""
    value = claims.get(name or "")
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    text = str(value).strip() if type(value) in (str, int) else ""
    return text if len(text) <= _LONGEST_CLAIM and text.isprintable() else ""


def email_of(claims: Mapping[str, Any]) -> str:
    """Ids are compared without case, by which some other letters would pass for Latin ones."""
    email = text_of(claims, "email")
    return email if email.isascii() and "@" in email else ""


def _arrival(settings: SignInSettings, claims: Mapping[str, Any], about_email: Mapping[str, Any]) -> Arrival:
    if not (subject := text_of(claims, "sub")):
        raise SignInError("The provider did not say who you are.")
    email = email_of(about_email)
    is_verified = about_email.get("email_verified", settings.trust_email) in (True, "true")
    trusted = Identity(
        student_id=text_of(claims, settings.student_id_claim),
        login=text_of(claims, settings.login_claim),
        email=email if is_verified else "",
    )
    said = Identity(name=text_of(claims, "name"), login=text_of(claims, "preferred_username"), email=email)
    return Arrival(claims["iss"], subject, trusted, said)


def _client(settings: SignInSettings) -> _Client:
    """It reads the provider's addresses and keys anew, so that a change there needs no restart here."""
    issuer = (settings.issuer or "").rstrip("/")
    answer = requests.get(f"{issuer}/.well-known/openid-configuration", timeout=_TIMEOUT_SECONDS, allow_redirects=False)
    answer.raise_for_status()
    metadata = answer.json()
    if metadata["issuer"].rstrip("/") != issuer:
        raise SignInError(f"The provider calls itself {metadata['issuer']}, but the arena's settings say {issuer}.")
    names = ["authorization_endpoint", "token_endpoint", "jwks_uri", *({"userinfo_endpoint"} & metadata.keys())]
    try:
        known: dict[str, Any] = {name: safe_address(metadata[name]) for name in names}
    except ValueError as error:
        raise SignInError(f"The provider names an address that is not safe: {error}.") from error
    known |= {name: metadata.get(name) for name in ("issuer", "id_token_signing_alg_values_supported")}
    takes_basic = "client_secret_basic" in metadata.get(
        "token_endpoint_auth_methods_supported", ["client_secret_basic"]
    )
    options = {
        "scope": settings.scopes,
        "code_challenge_method": "S256",
        "default_timeout": _TIMEOUT_SECONDS,
        "token_endpoint_auth_method": "client_secret_basic" if takes_basic else "client_secret_post",
    }
    framework = FrameworkIntegration("provider")
    return _Client(
        framework, None, None, None, settings.client_id, settings.client_secret, client_kwargs=options, **known
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (AuthlibBaseError, JoseError) as error:
        cause = ": ".join(filter(None, [error.error, error.description]))
        raise SignInError(f"The provider's answer was refused ({cause}).") from error
    except (requests.RequestException, ValueError, LookupError, TypeError, AttributeError) as error:
        _log.warning("The sign-in provider failed: %r", error)
        raise UnreachableError("The provider is down, or does not answer as one should. Try again later.") from error
