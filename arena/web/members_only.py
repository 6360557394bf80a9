"""Keeps strangers out of a site with `members_only` set."""

from fastapi import HTTPException, Request

from arena.web.dependencies import CurrentActor

# What it takes to get in, and the wheel, which pip fetches with no account.
_WAYS_IN = ("/login", "/logout", "/signup", "/reset", "/api/v1/about", "/api/v1/tokens")


async def require_membership(request: Request, actor: CurrentActor) -> None:
    path = request.scope["path"]
    if actor.name is None and path not in _WAYS_IN and not (path.startswith("/start/") and path.endswith(".whl")):
        raise HTTPException(401, "This site is for its members. Sign in first.")
