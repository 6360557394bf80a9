"""The cookies: the session, a sign-in under way, a notice for the next page, and the last announcement read."""

from urllib.parse import quote, unquote

from fastapi import Request, Response

_SESSION, _NOTICE = "arena_session", "arena_notice"
_NOTICE_SECONDS = 30


def is_secure(request: Request) -> bool:
    public_url = request.app.state.home.site.url or ""
    return request.scope["scheme"] == "https" or public_url.startswith("https:")


def session_secret(request: Request) -> str | None:
    return request.cookies.get(_name(request, _SESSION))


def set_session(request: Request, response: Response, secret: str | None) -> None:
    """None signs the browser out."""
    days = request.app.state.home.site.session_days
    _set(request, response, _SESSION, secret or "", days * 86_400 if secret else 0)


def notice(request: Request) -> str:
    return unquote(request.cookies.get(_name(request, _NOTICE), ""))


def set_notice(request: Request, response: Response, text: str | None) -> None:
    # Browsers drop a cookie of more than 4 KB.
    _set(request, response, _NOTICE, quote((text or "")[:300], safe=""), _NOTICE_SECONDS if text else 0)


def passing(request: Request, name: str) -> str:
    """What was kept for a sign-in that leads through another site."""
    return unquote(request.cookies.get(_name(request, f"arena_passing_{name}"), ""))


def set_passing(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    _set(request, response, f"arena_passing_{name}", quote(value, safe=""), seconds)


def read_until(request: Request) -> int:
    """When the newest announcement that this browser has read was made, in milliseconds. news.js sets it."""
    stamp = request.cookies.get("arena_read", "")
    return int(stamp) if stamp.isdecimal() and len(stamp) < 20 else 0


def _name(request: Request, name: str) -> str:
    # A browser lets no other subdomain, and no page without TLS, set a cookie with this prefix.
    return f"__Host-{name}" if is_secure(request) else name


def _set(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    response.set_cookie(_name(request, name), value, seconds, secure=is_secure(request), httponly=True, samesite="lax")
