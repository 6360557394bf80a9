"""Who you are, and your tokens."""

from fastapi import APIRouter, Request
from pydantic import Field

from arena.records.base import Record
from arena.records.errors import ArenaError
from arena.service.accounts import credentials, users
from arena.service.accounts.views import NewToken, TokenView, UserView
from arena.service.views import Page
from arena.web.api.conventions import DEFAULT_LIMIT, NEEDS_TOKEN, Cursor, Limit, page_of
from arena.web.dependencies import CurrentHome, SignedIn, bearer_token
from arena.web.throttled_actions import authenticate

router = APIRouter(tags=["Account"])


class TokenRequest(Record):
    name: str
    password: str
    label: str = Field(default="", description="A reminder of where it is used")


@router.get("/me", dependencies=NEEDS_TOKEN)
def get_me(home: CurrentHome, member: SignedIn) -> UserView:
    """The account that the token stands for."""
    return users.get_user(home, member.name)


@router.post("/tokens", status_code=201)
def create_token(request: Request, home: CurrentHome, asked: TokenRequest) -> NewToken:
    """Exchange a name and a password for a new token."""
    return credentials.create_token(home, authenticate(request, asked.name, asked.password).name, asked.label)


@router.get("/tokens", dependencies=NEEDS_TOKEN)
def list_tokens(
    home: CurrentHome, member: SignedIn, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[TokenView]:
    """Your tokens, oldest first."""
    return page_of(credentials.list_tokens(home, member.name), cursor, limit)


@router.delete("/tokens/current", status_code=204, dependencies=NEEDS_TOKEN)
def revoke_current_token(request: Request, home: CurrentHome, _: SignedIn) -> None:
    """Revoke the token that this request carries."""
    if (token := bearer_token(request)) is None:
        raise ArenaError("This request carries no token.")
    credentials.revoke_secret(home, token)


@router.delete("/tokens/{token_id}", status_code=204, dependencies=NEEDS_TOKEN)
def revoke_token(home: CurrentHome, member: SignedIn, token_id: int) -> None:
    """Revoke one of your tokens."""
    credentials.revoke_token(home, member, token_id)
