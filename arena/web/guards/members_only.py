"""Keeps strangers out of a site with `members_only` set."""

from fastapi import HTTPException, Request

from arena.web.dependencies import current_actor, home_of

# What it takes to get in, and the wheel, which pip fetches with no account.
_WAYS_IN = ("/login", "/logout", "/signup", "/reset", "/api/v1/about", "/api/v1/tokens")


async def require_membership(request: Request) -> None:
    path = request.scope["path"]
    is_open = (
        path in _WAYS_IN
        or path.startswith(("/login/", "/lti/", "/api/v1/approvals"))
        or (path.startswith("/start/") and path.endswith(".whl"))
    )
    if home_of(request).site.members_only and not is_open and (await current_actor(request)).name is None:
        raise HTTPException(401, "This site is for its members. Sign in first.")
