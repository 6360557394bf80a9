"""Who you are, and your tokens."""

from fastapi import APIRouter, Request
from pydantic import Field

from arena.records.base import Record
from arena.records.errors import ArenaError
from arena.service.access import Scope
from arena.service.accounts import credentials, users
from arena.service.accounts.views import NewToken, UserView
from arena.web.api.conventions import NEEDS_TOKEN
from arena.web.dependencies import FOR_SUBMITTING, CurrentHome, SignedIn, bearer_token
from arena.web.throttled_actions import authenticate, prove

router = APIRouter(tags=["Tokens"])


class TokenRequest(Record):
    name: str
    password: str
    label: str = Field(default="", description="A reminder of where it is used")
    scope: Scope = "all"
    days: credentials.TokenDays = None


class Proof(Record):
    password: str


@router.get("/me", dependencies=NEEDS_TOKEN, openapi_extra=FOR_SUBMITTING)
def get_me(home: CurrentHome, member: SignedIn) -> UserView:
    """The account that the token stands for."""
    return users.get_user(home, member.name)


@router.post("/tokens", status_code=201)
def create_token(request: Request, home: CurrentHome, asked: TokenRequest) -> NewToken:
    """Exchange a name and a password for a new token."""
    return credentials.new_token(
        home, authenticate(request, asked.name, asked.password), asked.label, asked.scope, asked.days
    )


@router.post("/me/proof", status_code=204, dependencies=NEEDS_TOKEN)
def give_proof(request: Request, member: SignedIn, proof: Proof) -> None:
    """Give your password again. For ten minutes, this token can then make a backup or another token."""
    prove(request, member, proof.password)


@router.delete("/tokens/current", status_code=204, dependencies=NEEDS_TOKEN, openapi_extra=FOR_SUBMITTING)
def revoke_current_token(request: Request, home: CurrentHome, _: SignedIn) -> None:
    """Revoke the token that this request carries."""
    if (token := bearer_token(request)) is None:
        raise ArenaError("This request carries no token.")
    credentials.revoke_secret(home, token)
