"""The limited actions that the pages and the API share."""

from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import asdict, replace
from typing import Any

from fastapi import Request

from arena.service.access import Actor
from arena.service.accounts.credentials import mark_proved
from arena.service.accounts.signing_in import check_password
from arena.service.actions import Action
from arena.service.names import name_key
from arena.web.cookies import session_secret
from arena.web.dependencies import Member, bearer_token, home_of
from arena.web.guards.throttle import Hourly, client_address, throttles


def authenticate(request: Request, name: str, password: str, *, to_connect: bool = False) -> Member:
    """Only failures count. Someone who guesses from one address cannot lock the account's owner out."""
    limits, address, account = throttles(request), client_address(request), hash(name_key(name))
    turns = [
        (limits.logins, (address, account)),
        (limits.logins_from_address, address),
        (limits.logins_to_account, account),
    ]
    with ExitStack() as taken:
        for limit, key in turns:
            taken.enter_context(limit.unless_refused(key))
    actor = check_password(home_of(request), name, password, to_connect=to_connect)
    for limit, key in turns:
        limit.give_back(key)
    return Member(**asdict(actor))


def prove(request: Request, member: Member, password: str) -> Member:
    """Check the password again, and note that on the request's session or token."""
    authenticate(request, member.name, password)
    mark_proved(home_of(request), bearer_token(request) or session_secret(request) or "")
    return replace(member, proved=True)


def turn_for(request: Request, actor: Actor, action: Action[..., Any]) -> AbstractContextManager[None]:
    if action.throttle is None or actor.organiser:
        return nullcontext()
    limit: Hourly = getattr(throttles(request), action.throttle)
    return limit.unless_refused(actor.owner)
