"""The three steps from a link on a course site to a session here.

A browser sends no cookie of ours with the site's POST. So that step only checks the token, and the next, which is a
plain visit, checks that this browser began the sign-in.
"""

from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from arena.service.accounts.credentials import new_secret
from arena.service.lti import launches
from arena.service.lti.claims import read_launch
from arena.service.lti.keys import public_keys
from arena.service.names import split_id
from arena.service.sign_in.arrivals import SignInError
from arena.service.sign_in.provider import derived
from arena.web.dependencies import CurrentHome
from arena.web.filters import link
from arena.web.pages.outside.arriving import arrived, begin, begun, explained, in_any_frame, sign_ins
from arena.web.pages.sign_in import signed_in
from arena.web.rendering import public_url

router = APIRouter(prefix="/lti")

_HINTS = ("login_hint", "lti_message_hint")
_FOR_INSTRUCTORS = "The arena has noted this link. Its organiser can now tie it to an assignment."


async def _sent(request: Request) -> dict[str, str]:
    values = await request.form() if request.method == "POST" else request.query_params
    return {key: value for key, value in values.items() if isinstance(value, str)}


Sent = Annotated[dict[str, str], Depends(_sent)]


@router.get("/keys")
def keys(home: CurrentHome) -> dict[str, Any]:
    return public_keys(home)


@router.api_route("/login", methods=["GET", "POST"])
def login(request: Request, home: CurrentHome, sent: Sent) -> Response:
    def go() -> Response:
        site_id, site = launches.site_for(
            home, sent.get("iss", ""), sent.get("client_id"), sent.get("lti_deployment_id")
        )
        if request.headers.get("sec-fetch-dest") in ("iframe", "frame", "embed", "object"):
            again = ("Open it in a new window", f"/lti/login?{urlencode(sent)}")
            return in_any_frame(request, 200, home.site.name, "It needs a window of its own to sign you in.", again)
        secret = new_secret()
        state = f"{derived(secret, 'state')}.site:{site_id}"
        asked = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
        asked |= {"client_id": site.client_id, "redirect_uri": f"{public_url(request)}/lti/launch", "state": state}
        asked |= {"nonce": derived(state, "nonce")} | {key: sent[key] for key in _HINTS if key in sent}
        url = site.auth_url + ("&" if "?" in site.auth_url else "?") + urlencode(asked)
        return begin(request, RedirectResponse(url, 303), secret)

    return explained(request, go)


@router.post("/launch")
def launch(request: Request, home: CurrentHome, sent: Sent) -> Response:
    def check() -> Response:
        if "error" in sent:
            raise SignInError(f"The course site refused: {(sent.get('error_description') or sent['error'])[:300]}")
        state = sent.get("state", "")
        own, _, site = state.partition(".")
        if (site_id := split_id("site", site)) is None or "id_token" not in sent:
            raise SignInError("This is not an LTI 1.3 launch that the arena began. Follow the link in your course.")
        found = read_launch(launches.registration(home, site_id), sent["id_token"], derived(state, "nonce"))
        if not sign_ins(request).used.add(state, True):
            raise SignInError("This token was used already. Follow the link in your course again.")
        # Only the browser that brought the token learns the ticket, and only the one that began has the cookie.
        sign_ins(request).launches.add(ticket := new_secret(), (own, site_id, found))
        return RedirectResponse(f"/lti/arrive?ticket={ticket}", 303)

    return explained(request, check)


@router.get("/arrive")
def arrive(request: Request, home: CurrentHome, ticket: str = "") -> Response:
    def enter() -> Response:
        if (waiting := sign_ins(request).launches.take(ticket)) is None:
            raise SignInError("This sign-in was used already, or took too long. Follow the link in your course again.")
        state, site_id, found = waiting
        begun(request, state)

        def finish(request: Request, holder_id: int | None) -> Response:
            landing = launches.land(home, site_id, found, holder_id)
            path = link("assignments", landing.assignment) if landing.assignment else "/organiser/sites"
            if landing.account:
                return signed_in(request, landing.account, path)
            message = (
                f"Students who follow it arrive at {landing.assignment}." if landing.assignment else _FOR_INSTRUCTORS
            )
            return in_any_frame(request, 200, "The link works", message, ("Go on as the organiser", path))

        return arrived(request, state, finish)

    return explained(request, enter)
