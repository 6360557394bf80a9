"""Who you are, and your tokens."""

from fastapi import APIRouter, Request
from pydantic import Field

from arena.records.base import Record
from arena.records.errors import ArenaError
from arena.service.access import Scope
from arena.service.accounts import credentials, users
from arena.service.accounts.views import NewToken, UserView
from arena.service.sign_in.approvals import Approval, ApprovalState
from arena.web.api.conventions import NEEDS_TOKEN
from arena.web.dependencies import FOR_SUBMITTING, CurrentHome, SignedIn, bearer_token
from arena.web.guards.throttle import client_address, throttles
from arena.web.guards.throttled_actions import authenticate, prove
from arena.web.pages.outside.arriving import sign_ins
from arena.web.rendering import public_url

router = APIRouter(tags=["Tokens"])


class TokenRequest(Record):
    name: str
    password: str
    label: str = Field(default="", description="A reminder of where it is used")
    scope: Scope = "all"
    days: credentials.TokenDays = None


class ApprovalRequest(Record):
    label: str = Field(default="", description="A reminder of where it is used")


class ApprovalSecret(Record):
    secret: str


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


@router.post("/approvals", status_code=201)
def ask_for_approval(request: Request, asked: ApprovalRequest) -> Approval:
    """Start to get a token with no password. Its user approves it on the site."""
    throttles(request).approvals.take(client_address(request))
    return sign_ins(request).approvals.ask(asked.label, f"{public_url(request)}/approve")


@router.post("/approvals/token")
def collect_token(request: Request, asked: ApprovalSecret) -> ApprovalState:
    """Ask every few seconds, until the token is there."""
    return sign_ins(request).approvals.state(asked.secret)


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
