"""Signing in through an OpenID Connect provider."""

from dataclasses import replace
from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from arena.service.accounts.credentials import new_secret
from arena.service.sign_in import arrivals, provider
from arena.service.sign_in.arrivals import SignInError
from arena.service.sign_in.settings import SignInSettings
from arena.web.dependencies import CurrentActor, home_of
from arena.web.guards.csrf import csrf_token
from arena.web.pages.outside.arriving import arrived, begin, begun, explained, sign_ins
from arena.web.pages.sign_in import own_path, signed_in
from arena.web.rendering import public_url, redirect

router = APIRouter(prefix="/login/oidc")

Purpose = Literal["enter", "connect", "password"]


@router.get("")
def start(request: Request, next: str = "", purpose: Purpose = "enter", check: str = "") -> Response:
    """Besides entering, a member can `connect` their account, or show who they are so as to choose a `password`."""
    settings, secret = _settings(request), new_secret()

    def go() -> Response:
        if purpose != "enter" and not (check and check == account_check(request)):
            raise SignInError("Start this from your account's page.")
        url = provider.authorization_url(settings, _return_to(request), secret, afresh=purpose == "password")
        kept = f"{purpose} {check if purpose != 'enter' else own_path(next)[:1_000]}"
        return begin(request, RedirectResponse(url, 303), secret, kept)

    return explained(request, go)


@router.get("/callback")
def callback(
    request: Request, actor: CurrentActor, state: str = "", code: str = "", error: str = "", error_description: str = ""
) -> Response:
    settings, home = _settings(request), home_of(request)

    def come_back() -> Response:
        secret, kept = begun(request, state)
        purpose, _, detail = kept.partition(" ")
        if error or not code:
            raise SignInError(f"The provider refused: {(error_description or error or 'it sent no code')[:300]}")
        if purpose != "enter" and not (actor.name and detail == account_check(request)):
            raise SignInError("You have signed out since you started this.")
        if sign_ins(request).used.get(state) is not None:
            raise SignInError("This sign-in was used already. Start it again.")
        arrival = provider.finish(settings, _return_to(request), secret, code, afresh=purpose == "password")
        sign_ins(request).used.add(state, True)

        def finish(request: Request, holder_id: int | None) -> Response:
            if purpose == "password":
                return redirect(request, arrivals.password_link(home, actor, arrival))
            if purpose == "connect":
                arrivals.sign_in(home, replace(arrival, holder_id=actor.person_id))
                return redirect(request, "/account", f"You can now sign in through {settings.label}.")
            return signed_in(request, arrivals.sign_in(home, replace(arrival, holder_id=holder_id)), own_path(detail))

        return arrived(request, state, finish)

    return explained(request, come_back)


def account_check(request: Request) -> str:
    """It shows that a link came from this session's own page. A form cannot be used, as it may not leave the site."""
    return provider.derived(csrf_token(request), "provider")[:32] if csrf_token(request) else ""


def _settings(request: Request) -> SignInSettings:
    if (settings := home_of(request).settings.sign_in).issuer is None:
        raise HTTPException(404, "This arena has no sign-in provider.")
    return settings


def _return_to(request: Request) -> str:
    return f"{public_url(request)}/login/oidc/callback"
