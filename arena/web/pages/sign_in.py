"""Signing up, in and out, and choosing a password from a link."""

from contextlib import nullcontext

from fastapi import APIRouter, Request, Response

from arena.service.accounts import credentials, invitations, signing_in
from arena.service.accounts.passwords import LONGEST, SHORTEST
from arena.web import cookies
from arena.web.dependencies import CurrentHome, home_of
from arena.web.guards.throttle import client_address, throttles
from arena.web.guards.throttled_actions import authenticate
from arena.web.pages.fields import OptionalText, Text
from arena.web.rendering import redirect, render

router = APIRouter()

PASSWORD_LENGTHS = (SHORTEST, LONGEST)


def signed_in(request: Request, name: str, path: str, notice: str | None = None) -> Response:
    """Go to `path` in a new session, which takes the place of any old one."""
    if old := cookies.session_secret(request):
        credentials.revoke_secret(home_of(request), old)
    response = redirect(request, path, notice)
    cookies.set_session(request, response, credentials.open_session(home_of(request), name))
    return response


@router.get("/login")
def login_page(request: Request, home: CurrentHome, next: str = "") -> Response:
    provider = home.settings.sign_in
    return render(request, "site/login.html", next=own_path(next), provider=provider.issuer and provider.label)


@router.post("/login")
def log_in(request: Request, name: Text = "", password: Text = "", next: Text = "") -> Response:
    return signed_in(request, authenticate(request, name, password).name, own_path(next))


@router.post("/logout")
def log_out(request: Request, home: CurrentHome) -> Response:
    if secret := cookies.session_secret(request):
        credentials.revoke_secret(home, secret)
    response = redirect(request, "/", "You are signed out.")
    cookies.set_session(request, response, None)
    return response


@router.get("/signup")
def signup_page(request: Request, home: CurrentHome, invitation: str = "") -> Response:
    founding = bool(invitation) and invitations.get_invitation(home, invitation).founding
    return render(request, "site/signup.html", invitation=invitation, founding=founding, lengths=PASSWORD_LENGTHS)


@router.post("/signup")
def sign_up(
    request: Request, home: CurrentHome, name: Text = "", password: Text = "", invitation: OptionalText = None
) -> Response:
    # An invitation has a limit of its own, so a large class behind one address can all come in.
    with nullcontext() if invitation else throttles(request).signups.unless_refused(client_address(request)):
        actor = signing_in.sign_up(home, name, password, invitation)
    return signed_in(request, name, "/organiser" if actor.organiser else "/start", f"Welcome, {actor.name}.")


@router.get("/reset")
def reset_page(request: Request, home: CurrentHome, secret: str = "") -> Response:
    name = signing_in.reset_holder(home, secret)
    return render(request, "site/reset.html", secret=secret, name=name, lengths=PASSWORD_LENGTHS)


@router.post("/reset")
def reset(request: Request, home: CurrentHome, secret: Text = "", password: Text = "") -> Response:
    return signed_in(request, signing_in.finish_reset(home, secret, password), "/account", "Your password is set.")


def own_path(path: str) -> str:
    """Browsers take `//host` and `/\\host` for other sites, and drop tabs and newlines first."""
    return path if path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable() else "/"
