"""A user's own page: their bots, tokens and password."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from arena.service.access import Scope
from arena.service.accounts import credentials, signing_in, users
from arena.service.accounts.views import NewToken
from arena.service.reports.bots import list_bots
from arena.service.sign_in.arrivals import has_provider_login
from arena.web.dependencies import CurrentHome, Member, SignedIn, home_of
from arena.web.guards.throttled_actions import authenticate
from arena.web.pages.fields import Checkbox, OptionalNumber, Text
from arena.web.pages.outside.provider import account_check
from arena.web.pages.sign_in import PASSWORD_LENGTHS, signed_in
from arena.web.rendering import public_url, redirect, render

router = APIRouter(prefix="/account")


@router.get("")
def account_page(request: Request, member: SignedIn, after: int = 0) -> Response:
    return _page(request, member, after)


@router.post("/tokens")
def create_token(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    label: Text = "",
    scope: Annotated[Scope, Form()] = "all",
    days: OptionalNumber = None,
) -> Response:
    response = _page(request, member, new_token=credentials.new_token(home, member, label, scope, days))
    response.headers["Cache-Control"] = "no-store"
    return response


@router.post("/tokens/{token_id}/revoke")
def revoke_token(request: Request, home: CurrentHome, member: SignedIn, token_id: int) -> Response:
    credentials.revoke_token(home, member, token_id)
    return redirect(request, "/account", "The token is revoked.")


@router.post("/password")
def change_password(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    current: Text = "",
    password: Text = "",
    revoke_tokens: Checkbox = False,
) -> Response:
    authenticate(request, member.name, current)
    signing_in.change_password(home, member.name, password, revoke_tokens)
    return signed_in(request, member.name, "/account", "Your password is changed, and other browsers are signed out.")


def _page(request: Request, member: Member, after: int = 0, new_token: NewToken | None = None) -> Response:
    home = home_of(request)
    return render(
        request,
        "site/account.html",
        bots=list_bots(home, member, member.name, after),
        tokens=credentials.list_tokens(home, member),
        new_token=new_token,
        url=public_url(request),
        lengths=PASSWORD_LENGTHS,
        has_password=users.get_user(home, member.name).has_password,
        provider=home.settings.sign_in.issuer and home.settings.sign_in.label,
        connected=has_provider_login(home, member),
        check=account_check(request),
    )
