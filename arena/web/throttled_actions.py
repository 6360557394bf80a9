"""The limited actions that the pages and the API share."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import asdict
from typing import Any

from fastapi import Request

from arena.service.access import Actor
from arena.service.accounts.signing_in import check_password
from arena.service.actions import Action
from arena.service.bots.challenges import challenge
from arena.service.names import name_key
from arena.web.dependencies import Member, home_of
from arena.web.throttle import Hourly, client_address, throttles


def authenticate(request: Request, name: str, password: str) -> Member:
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
    actor = check_password(home_of(request), name, password)
    for limit, key in turns:
        limit.give_back(key)
    return Member(**asdict(actor))


def turn_for(request: Request, actor: Actor, action: Action[..., Any]) -> AbstractContextManager[None]:
    if action.throttle is None or actor.organiser:
        return nullcontext()
    limit: Hourly = getattr(throttles(request), action.throttle)
    return limit.unless_refused(actor.owner)


def validation_turn(request: Request, actor: Actor) -> AbstractContextManager[None]:
    """Entering a stored version costs a validation match, as an upload does."""
    return nullcontext() if actor.organiser else throttles(request).uploads.unless_refused(actor.owner)


def queue_challenge(request: Request, member: Member, bots: Sequence[str], ladder: str | None) -> int:
    home = home_of(request)
    if member.organiser:
        return challenge(home, member, bots, ladder)
    with throttles(request).challenges.unless_refused(member.owner):
        return challenge(home, member, bots, ladder, home.settings.site.pending_challenges)
