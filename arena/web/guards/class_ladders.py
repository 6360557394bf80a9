"""Keeps a class's practice ladder from everyone else, on whichever route its name is given."""

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from arena.service.ladders.ladders import require_visible_ladder
from arena.web.dependencies import current_actor, home_of


async def hide_class_ladders(request: Request) -> None:
    """A ladder that is named in a request's body is for its use case to check."""
    names = request.query_params.getlist("ladder")
    if request.scope["path"].removeprefix("/api/v1").startswith("/ladders/"):
        names.append(request.path_params.get("name", ""))
    for name in filter(None, names):
        await run_in_threadpool(require_visible_ladder, home_of(request), await current_actor(request), name)
