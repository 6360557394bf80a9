"""Refuses changes that another site makes a browser ask for."""

import hmac
from urllib.parse import urlsplit

from fastapi import Request

from arena.records.errors import NotAllowedError
from arena.web.cookies import session_secret
from arena.web.dependencies import bearer_token, home_of

FROM_COURSE_SITES = ("/lti/login", "/lti/launch")
"""These are posted from another site by design. They act on no session, and store nothing."""


def csrf_token(request: Request) -> str:
    """It derives from the session's secret, so the server keeps nothing for it."""
    secret = session_secret(request)
    return hmac.new(secret.encode(errors="replace"), b"csrf", "sha256").hexdigest() if secret else ""


async def check_csrf(request: Request) -> None:
    """The origin's check covers the forms that come before a session, such as signing in."""
    if request.method in ("GET", "HEAD", "OPTIONS") or bearer_token(request) is not None:
        return
    if request.scope["path"] in FROM_COURSE_SITES:
        return
    if _from_another_site(request):
        raise NotAllowedError("This request came from another site, so it was refused.")
    if expected := csrf_token(request):
        sent = request.headers.get("x-csrf-token")
        if sent is None and "form" in request.headers.get("content-type", ""):
            sent = str((await request.form()).get("csrf"))
        if not hmac.compare_digest((sent or "").encode(errors="replace"), expected.encode()):
            raise NotAllowedError("This page is out of date. Reload it and try again.")


def _from_another_site(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    if origin is None or origin == home_of(request).site.url:
        return False
    try:
        return urlsplit(origin).netloc != request.headers.get("host")
    except ValueError:
        return True
