"""What a route can ask for: the arena, and who is asking."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from arena.records.errors import NotAllowedError
from arena.service.access import STRANGER, Actor
from arena.service.accounts.credentials import session_actor, token_actor
from arena.service.actions import Action
from arena.service.home import Home
from arena.web.cookies import session_secret
from arena.web.threads import on_reserved_thread

_SUBMITTING = "x-submitting"
FOR_SUBMITTING = {_SUBMITTING: True}
"""In a route's `openapi_extra`, it admits a token that is only for submitting."""


@dataclass(frozen=True)
class Member(Actor):
    """An actor with an account."""

    name: str = ""


def home_of(request: Request) -> Home:
    home: Home = request.app.state.home
    return home


def bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def actor_of(request: Request) -> Actor:
    """A request with a token is judged by that alone, and a bad token is an error where a stale cookie is not."""
    if not hasattr(request.state, "actor"):
        if (token := bearer_token(request)) is not None:
            if (found := token_actor(home_of(request), token)) is None:
                raise HTTPException(401, "The token is wrong, has expired or is revoked, or its account is disabled.")
        else:
            secret = session_secret(request)
            found = session_actor(home_of(request), secret) if secret else None
        request.state.actor = found or STRANGER
    actor: Actor = request.state.actor
    return actor


async def _home(request: Request) -> Home:
    return home_of(request)


async def current_actor(request: Request) -> Actor:
    # An upload is read only once its sender is known, so this must not wait for one of the request threads.
    if bearer_token(request) is None and not session_secret(request):
        return actor_of(request)
    actor = await on_reserved_thread(actor_of, request)
    if actor.scope == "submit" and not (getattr(request.scope["route"], "openapi_extra", None) or {}).get(_SUBMITTING):
        raise NotAllowedError("This token is only for submitting bots.")
    return actor


CurrentHome = Annotated[Home, Depends(_home)]
CurrentActor = Annotated[Actor, Depends(current_actor)]
"""Anyone, signed in or not."""


def may(action: Action[..., Any]) -> Any:
    """A dependency for a page that is only for those who may do `action`."""

    async def check(actor: CurrentActor) -> None:
        action.require(actor)

    return Depends(check)


async def _member(actor: CurrentActor) -> Member:
    if actor.name is None:
        raise HTTPException(401, "Sign in first.")
    return Member(**asdict(actor))


SignedIn = Annotated[Member, Depends(_member)]
"""A stranger gets status 401, or in a browser the page for signing in."""
